// The report's evaluation, in which any case can be played.
const dockTitle = h("p"), dock = h(".dock", { hidden: "" }, picture, dockTitle);
let bar;

async function hear({ recording: id, speaker, start, end }) {
  const address = new URLSearchParams({ id }), recording = await call(`recording.json?${address}`);
  if (!recording) return;
  const opens = start ?? recording.turns.find((turn) => recording.speakers[turn[2]].speaker === speaker)?.[0] ?? 0;
  if (!recording.media.urls.length) return location.assign(`recording?${address}#t=${opens}`);
  if (!bar) document.body.append(dock, (bar = playerBar(KEY_HELP.slice(0, 3))));
  load(recording);
  fill(dockTitle, h("a", { href: `recording?${address}#t=${opens}` }, `Open ${id}`), speaker && ` · ${speaker}`);
  dock.hidden = false;
  play(opens, end ?? Infinity);
}

const mistakeLists = new Map();

/** The turns that the model labelled otherwise than the coders: of every kind, until a cell of the table is chosen. */
extras.mistakes = ({ code }, playable) => {
  const list = h(".mistakes");
  mistakeLists.set(code, (pair) => fill(list, table(["", "Coders", "Model"], data.mistakes
    .filter((each) => each.code === code && (!pair || (each.label === pair.label && each.predicted === pair.predicted)))
    .slice(0, 100).map((each) => [playable(each), each.label, each.predicted]))));
  mistakeLists.get(code)();
  return h("div", h("h3", "Where they disagree"), h("p.hint", "The model’s surest mistakes come first. Click an underlined number to list only that kind."), list);
};
extras.confusion = (pair) => (pair.label !== pair.predicted && pair.n >= 0.5
  ? h("button.link", { onclick: () => mistakeLists.get(pair.code)(pair) }, Math.round(pair.n)) : null);
extras.hear = hear;
extras.aside = jobOffer("evaluate", EVALUATE);
