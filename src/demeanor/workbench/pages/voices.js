// Naming the voices. Clips play from the recording itself, with its picture, and each name is saved at once.
const media = new Map(data.recordings.map((recording) => [recording.id, recording]));
const stateOf = (cards) => cards.map(({ stretches, role }) => [stretches, role]);
const saved = new Map([...Map.groupBy(data.cards, (card) => card.recording)].map(([id, cards]) => [id, stateOf(cards)]));
const caption = h("p.hint", "Play a clip to see who is speaking.");
let playing;

function listen(card, places) {
  if (player.recording?.id !== card.recording) load(media.get(card.recording));
  const [first, ...rest] = places.map((place) => card.clips[place]);
  playing = card;
  fill(caption, h("strong", card.speaker), ` in ${card.recording}`);
  if (first) play(...first, rest);
  else player.media.pause();
}

function save(cards) {
  const { recording } = cards[0], now = stateOf(cards);
  inTurn(async () => {
    const done = await change("change/names", { recording, roles: now.map(([, role]) => role), was: saved.get(recording) });
    if (done) saved.set(recording, now);
    // What was not saved must not look as if it were.
    else cards.forEach((card, place) => (card.role = saved.get(recording)[place][1]));
    if (done) cards.forEach((card) => (card.misfit = null));
    list.refresh();
  });
}

const onward = h("a.button.primary", { href: "evaluation" }, "Go on to evaluate");
const heading = (id) => h("a", { href: `recording?${new URLSearchParams({ id })}`, tabindex: -1 }, id);
const list = voiceList(data, { listen, onName: save, heading, last: onward });
const filmed = data.recordings.some((each) => each.media.picture || each.media.film);
show(
  { title: "Name the voices", facts: ["Give each voice the name that it has in your ratings. If one person was split in two, give both that name."], aside: onward },
  h(".toolbar", keyHelp(NAMING_KEYS), list.progress), trouble,
  h(".stage", h("section.card", list.sections), filmed && h(".viewer", picture, caption)),
);
watch(caption.isConnected ? caption : onward, (time) =>
  markClip(!player.media.paused && playing?.buttons[playing.clips.findIndex(([opens, closes]) => opens <= time + 0.01 && time < closes)] || null));
const { input, recording, clips } = list.first ?? data.cards[0];
load(media.get(recording));
seek(clips[0]?.[0] ?? 0);
list.first && input.focus();
