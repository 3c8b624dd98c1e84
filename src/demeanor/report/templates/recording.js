// The page of one recording.
function pairCard() {
  const speakers = distinct(data.pairs.map(({ speaker }) => speaker));
  const own = speakers.map((name) => data.pairs.find(({ speaker }) => speaker === name));
  const seconds = (value) => (value == null ? MISSING : `${fixed(value, 1)} s`);
  const timing = [
    ["Talk time", (row) => `${clock(row.talk_seconds)} (${percent(row.talk_share)})`],
    ["Mean turn", (row) => seconds(row.mean_turn_seconds)],
    ["Interruptions a minute", (row) => fixed(row.interruptions_per_minute, 1)],
    ["Wait before replying", (row) => seconds(row.response_latency_seconds)],
  ].map(([name, cell]) => [name, ...own.map(cell)]);
  const tested = data.pairs.filter((row) => row.coupling_p != null);
  const following = tested.map((row) => [
    `${row.speaker} follows ${row.partner}`, badge(row.follows), fixed(row.coupling), fixed(row.coupling_p, 3)]);
  return card(speakers.length > 2 ? "The group" : "The pair", null,
    table(["", ...speakers], timing),
    h("h3", "Does one’s arousal follow the other’s?"),
    tested.length > 0 && table(["", "", "r", "p"], following),
    h("p.hint", tested.length
      ? "Each reply is compared with the turn before it, and with other turns. One unconnected pair in 20 gets a yes by chance."
      : "There is too little to tell. It takes 20 exchanges, in clean speech."));
}

function qualityCard() {
  const rows = data.speakers.map((row) => [
    row.speaker, clock(row.speech_seconds), row.snr_db == null ? MISSING : `${fixed(row.snr_db, 0)} dB`, badge(row.status)]);
  const advice = " The numbers are arbitrary: name the voices with `demeanor roles`.";
  const unnamed = !data.named && data.speakers.length > 1 && (extras.remedy?.(advice) ?? advice);
  return card("Sound quality", null,
    table(["", "Speech", "Above noise", "Status"], rows),
    h("p.hint", `Speakers found by: ${data.speakers[0].found_by}.`, unnamed));
}

load(data);
const scores = data.changed ? [] : data.scales.map((scale) => (scale.labels ? labelCard : scoreCard)(scale));
const correctable = extras.transcript?.();
const cards = [
  !correctable && data.turns.some((turn) => turn[3]) && card("What was said", wordsHint(data), transcript(data)),
  data.pairs.length > 0 && pairCard(),
  data.speakers[0]?.status && qualityCard(),
  data.samples && alikeCard(),
  noteCard(data.notes),
].filter(Boolean);
// Each code's card is about as tall as one of the others.
const besideScores = cards.splice(0, scores.length);
show(
  { back: data.index, title: data.id, facts: [clock(data.seconds), count(data.speakers.length, "speaker"), count(data.turns.length, "turn")] },
  problemList(data.problems),
  h(".stage", (extras.timeline = timelineCard(data)), picture),
  correctable,
  h(".split", h(".stack", scores), h(".stack", besideScores)),
  h(".across", cards),
);
if (data.media.urls.length) document.body.append(playerBar());
const goToLink = () => seek(+location.hash.replace("#t=", "") || 0);
addEventListener("hashchange", goToLink);
goToLink();
