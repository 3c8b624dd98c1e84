// The index of a study: a row for each speaker, with whatever needs attention first.
const ROWS_AT_ONCE = 200;
const order = new Intl.Collator(undefined, { numeric: true }).compare;

const rows = data.recordings.flatMap((recording) =>
  (recording.speakers.length ? recording.speakers : [{}]).map((voice) => {
    const scores = data.scales.map((scale) =>
      recording.codes.find((row) => row.code === scale.code && [voice.speaker, ""].includes(row.speaker)) ?? {});
    const statuses = [voice.status, ...scores.map((row, i) => row.status !== data.scales[i].verdict && row.status)];
    const warnings = distinct(statuses.filter((status) => status && status !== "ok"));
    const concern = recording.page ? (recording.problems.length ? 2 : Math.sign(warnings.length)) : 3;
    const marks = concern ? [recording.problems.length && "problem", !recording.page && "not analysed", ...warnings].filter(Boolean) : ["ok"];
    return { recording, voice, scores, marks, concern, text: [recording.id, voice.speaker, ...marks].join(" ").toLowerCase() };
  }));
// A status is looked for among statuses alone, so that "ok" does not find "Brooke".
const matches = (row, term) => (["ok", "problem"].includes(term) ? row.marks : row.text).includes(term);

function emotionBar(voice) {
  if (voice.neutral == null) return MISSING;
  let edge = 0;
  const stops = EMOTIONS.map((name) => `${data.colours[name]} ${edge}% ${(edge += voice[name] * 100)}%`);
  const title = EMOTIONS.map((name) => `${name} ${percent(voice[name])}`).join(", ");
  return h("span.mix", { title, style: `background:linear-gradient(to right,${stops})` });
}

function statusCell({ recording, marks, concern }) {
  return concern ? h(".marks", { title: recording.problems[0]?.problem }, marks.map((text) => badge(text))) : h("span.hint", "ok");
}

const emotionChoice = lasting("emotion", h("select", { "aria-label": "Emotion to show", onchange: () => sortBy(EMOTION_COLUMN, -1) },
  EMOTIONS.map((name) => h("option", name))));
const EMOTION_COLUMN = {
  name: () => emotionChoice.value, key: ({ voice }) => voice[emotionChoice.value],
  cell: ({ voice }) => voice.neutral != null && [percent(voice[emotionChoice.value]), emotionBar(voice)],
};
const STATUS_COLUMN = { name: () => "Status", key: (row) => row.concern, cell: statusCell };
const COLUMNS = [
  { name: () => "Recording", text: true, key: ({ recording }) => recording.id,
    cell: ({ recording }) => (recording.page ? h("a", { href: recording.page }, recording.id) : recording.id) },
  { name: () => "Speaker", text: true, key: ({ voice }) => voice.speaker, cell: ({ voice }) => voice.speaker },
  ...data.scales.map((scale, i) => ({
    name: () => scale.code, key: ({ scores }) => scores[i].score,
    cell: ({ scores }) => h("strong", fixed(scores[i].score, digitsOf(scale))),
  })),
  STATUS_COLUMN,
  { name: () => "Speech", key: ({ voice }) => voice.speech_seconds, cell: ({ voice }) => voice.speaker && clock(voice.speech_seconds) },
  { name: () => "Above noise", key: ({ voice }) => voice.snr_db, cell: ({ voice }) => voice.snr_db != null && `${fixed(voice.snr_db, 0)} dB` },
  EMOTION_COLUMN,
];

const state = { column: COLUMNS[history.state?.column] ?? STATUS_COLUMN, direction: history.state?.direction ?? -1, most: ROWS_AT_ONCE };
const search = lasting("filter", h("input", { type: "search", placeholder: "Filter by name or status", "aria-label": "Filter", oninput: refresh }));
const onlyConcerns = lasting("concerns", h("input", { type: "checkbox", onchange: refresh }));
const body = h("tbody"), foot = h("p.controls.hint", { role: "status" });
const heads = COLUMNS.map((column) => h("th", { scope: "col" }, h("button", {
  onclick: () => sortBy(column, column === state.column ? -state.direction : column.text ? 1 : -1),
})));
const placed = data.recordings.filter(({ place }) => place);
const [mapCard, dimAllBut] = placed.length ? studyMap(placed) : [];

function sortBy(column, direction) {
  Object.assign(state, { column, direction });
  keep({ column: COLUMNS.indexOf(column), direction });
  refresh();
}

function compare(first, second) {
  const [a, b] = [first, second].map(state.column.key);
  const difference = a == null || b == null ? (a == null) - (b == null) : state.direction * (state.column.text ? order(a, b) : a - b);
  return difference || order(first.recording.id, second.recording.id);
}

function refresh() {
  const terms = search.value.toLowerCase().split(/\s+/);
  const kept = rows.filter((row) => (row.concern || !onlyConcerns.checked) && terms.every((term) => matches(row, term)));
  const shown = kept.sort(compare).slice(0, state.most);
  COLUMNS.forEach((column, i) => {
    fill(heads[i].firstChild, column.name());
    heads[i].ariaSort = column !== state.column ? null : state.direction > 0 ? "ascending" : "descending";
  });
  fill(body, shown.map((row, i) => h(row.recording === shown[i - 1]?.recording ? "tr.same" : "tr",
    COLUMNS.map((column) => h("td", column.cell(row))))));
  const showAll = h("button", { onclick: () => { state.most = Infinity; refresh(); } }, "Show all");
  fill(foot, `${shown.length.toLocaleString("en")} of ${count(rows.length, "row")}`, shown.length < kept.length && showAll);
  dimAllBut?.(new Set(kept.map(({ recording }) => recording.id)));
}

const [problems, notes] = ["problems", "notes"].map((kind) =>
  data[kind].concat(data.recordings.flatMap((recording) => recording[kind].map((each) => ({ ...each, recording: recording.id })))));
const seconds = sum(data.recordings.map((recording) => recording.seconds));
const key = h("p.key", EMOTIONS.map((name) => h("span", h("i", { style: `background:${data.colours[name]}` }), name)));
const list = card("Speakers", null,
  h(".controls", search, h("label", onlyConcerns, " Needs attention"), h("label", "Show ", emotionChoice)),
  key, h(".scrolls", h("table.index", h("thead", h("tr", heads)), body)), foot);
const verdicts = data.scales.length > 0 && card("How far to trust each code", null,
  h("ul.verdicts", data.scales.map(({ code, verdict }) => h("li", h("span", code), badge(verdict)))));
refresh();
show(
  { title: count(data.recordings.length, "recording"), facts: [
    seconds < 3600 ? `${Math.round(seconds / 60)} min` : `${fixed(seconds / 3600, 1)} hours`,
    problems.length ? count(problems.length, "problem") : "no problems"] },
  problemList(problems),
  // With many codes the table needs the whole width.
  h(data.scales.length > 2 ? ".overview" : ".overview.narrow", h(".beside", verdicts, mapCard), list),
  noteCard(notes),
);
