// The index of a study: a row for each speaker, with whatever needs attention first.
const ROWS_AT_ONCE = 200;
const order = new Intl.Collator(undefined, { numeric: true }).compare;

const rows = data.recordings.flatMap((recording) =>
  (recording.speakers.length ? recording.speakers : [{}]).map((voice) => {
    const own = (speaker) => [voice.speaker, ""].includes(speaker);
    const scores = recording.codes.filter(({ speaker }) => own(speaker)), counts = recording.counts.filter(({ speaker }) => own(speaker));
    const statuses = [...scores.map(({ status }) => status), ...recording.statuses.filter(([speaker]) => own(speaker)).map(([, status]) => status)]
      .filter((status) => !data.scales.some((scale) => isVerdict(scale, status)));
    const warnings = distinct([voice.status, ...statuses]).filter((status) => status && status !== "ok");
    const concern = recording.page ? (recording.problems.length ? 2 : +warnings.some((status) => status !== TRAINED_ON)) : 3;
    const marks = [!concern && "ok", recording.problems.length && "problem", !recording.page && "not analysed", ...warnings].filter(Boolean);
    return { recording, voice, scores, counts, marks, concern, text: [recording.id, voice.speaker, ...marks].join(" ").toLowerCase() };
  }));
// A status is looked for among statuses alone, so that "ok" does not find "Brooke".
const matches = (row, term) => (["ok", "problem"].includes(term) ? row.marks : row.text).includes(term);

function statusCell({ recording, marks, concern }) {
  if (!concern) return h("span.hint", { title: marks.at(-1) }, marks.length > 1 ? "ok, trained on" : "ok");
  return h(".marks", { title: recording.problems[0]?.problem }, marks.map((text) => badge(text)));
}

/** A bar of each kind's share, beside the figure for the kind that is chosen. `partsOf(row)` has each one's [share, figure]. */
function mixColumn(title, kinds, colours, partsOf, format) {
  const choice = lasting(title, h("select", { "aria-label": `${title} to show`, onchange: () => sortBy(column, -1) }, kinds.map((kind) => h("option", kind))));
  const column = {
    name: () => `${title}: ${choice.value}`, key: (row) => partsOf(row)?.[choice.selectedIndex][1],
    control: h("label", `${title} `, choice), legend: colourKey(kinds.map((kind, i) => [kind, colours[i]]), title),
    cell(row) {
      const parts = partsOf(row);
      let edge = 0;
      const stops = parts?.map(([share], i) => `${colours[i]} ${edge}% ${(edge += share * 100)}%`);
      const all = parts?.map(([, figure], i) => `${kinds[i]} ${format(figure)}`).join(", ");
      return parts && [format(column.key(row)), h("span.mix", { title: all, style: `background-image:linear-gradient(to right,${stops},transparent 0)` })];
    },
  };
  return column;
}

function codeColumn(scale) {
  const { code, labels } = scale, name = () => code, countsOf = ({ counts }) => counts.filter((row) => row.code === code);
  const score = ({ scores }) => scores.find((row) => row.code === code)?.score;
  if (!labels) return { name, key: score, cell: (row) => h("strong", fixed(score(row), digitsOf(scale))) };
  const label = (row) => countsOf(row).toSorted((a, b) => b.count - a.count)[0]?.label;
  if (!isTimed(scale)) return { name, text: true, key: label, cell: (row) => h("strong", label(row) ?? MISSING) };
  const partsOf = (row) => (countsOf(row).length ? countsOf(row).map(({ share, count }) => [share, count]) : null);
  return mixColumn(code, labels, labels.map((each) => labelColour(data.scales, code, each)), partsOf, (count) => fixed(count, 1));
}

const voiceColumn = (name, figure, format) => ({ name: () => name, key: ({ voice }) => voice[figure], cell: ({ voice }) => voice[figure] != null && format(voice[figure]) });
const SHOWN_EMOTIONS = EMOTIONS.filter((name) => name !== "neutral");
const STATUS_COLUMN = { name: () => "Status", key: (row) => row.concern, cell: statusCell };
const COLUMNS = [
  { name: () => "Recording", text: true, key: ({ recording }) => recording.id,
    cell: ({ recording }) => (recording.page ? h("a", { href: recording.page }, recording.id) : recording.id) },
  { ...voiceColumn("Speaker", "speaker", String), text: true },
  ...data.scales.map(codeColumn),
  STATUS_COLUMN,
  voiceColumn("Arousal", "arousal", fixed),
  mixColumn("Emotion", SHOWN_EMOTIONS, SHOWN_EMOTIONS.map((name) => data.colours[name]), ({ voice }) => voice.emotions?.map((share) => [share, share]), percent),
  voiceColumn("Speech", "speech_seconds", clock),
  voiceColumn("Above noise", "snr_db", (decibels) => `${fixed(decibels, 0)} dB`),
].filter((column, place) => place < 2 || rows.some((row) => column.key(row) != null));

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
const emotional = rows.some(({ voice }) => voice.emotions);
const list = card("Speakers", emotional && "Arousal runs from 0 to 1. An emotion’s figure is the share of speech in which it stands out.",
  h(".controls", search, h("label", onlyConcerns, " Needs attention"), COLUMNS.map(({ control }) => control)),
  h(".under", COLUMNS.map(({ legend }) => legend)), h(".scrolls", h("table.index", h("thead", h("tr", heads)), body)), foot);
const verdicts = data.scales.length > 0 && card("How far to trust each code", null,
  h("ul.verdicts", data.scales.map((scale) => h("li", h("strong", scale.code), badge(scale.verdict), h("p.hint", scale.reason),
    failedLabels(scale).length > 0 && h("p", badge("do not use"), " ", failedLabels(scale).map((label) => `“${label}”`).join(", "))))));
refresh();
show(
  { title: count(data.recordings.length, "recording"), facts: [
    duration(seconds),
    problems.length ? count(problems.length, "problem") : "no problems"] },
  problemList(problems),
  // With many codes the table needs the whole width.
  h(data.scales.length > 2 ? ".overview" : ".overview.narrow", h(".beside", verdicts, mapCard), list),
  noteCard(notes),
);
