// Codes whose values are labels: a colour for each, their row in a lane, and their counts.
const LABEL_COLOURS = ["#4477AA", "#EE6677", "#228833", "#CCBB44", "#66CCEE", "#AA3377", "#EE8866", "#44BB99", "#9988DD", "#997755"];
const NO_LABEL = "none";
const hasLabel = ({ label }) => label != null;
const isTimed = ({ unit }) => ["turn", "stretch"].includes(unit);

/** No two labels of a model share a colour, while the colours last. The absence of a behaviour has none. */
function labelColour(scales, code, label) {
  const all = scales.flatMap((scale) => (scale.labels ?? []).filter((each) => each !== NO_LABEL).map((each) => `${scale.code}\n${each}`));
  return label === NO_LABEL ? "transparent" : LABEL_COLOURS[all.indexOf(`${code}\n${label}`) % LABEL_COLOURS.length];
}

/** For `rowsFor`: a row for each code that labels this speaker's turns or stretches. */
function labelRows({ scales = [], turn_codes = [] }, speaker) {
  return scales.filter((scale) => scale.labels && isTimed(scale)).flatMap(({ code, labels }) => {
    const own = turn_codes.filter((row) => row.code === code && [speaker, ""].includes(row.speaker));
    const colours = new Map(labels.map((label) => [label, labelColour(scales, code, label)]));
    return !own.some(hasLabel) ? [] : {
      name: code, height: 18, key: [...colours].filter(([label]) => label !== NO_LABEL),
      draw(pen, { width, height, view }) {
        for (const { start, end, label } of own.filter(hasLabel)) {
          pen.fillStyle = colours.get(label);
          fillSpan(pen, [start, end], view, width, 4, height - 4);
        }
      },
      tells(_, time) {
        const row = own.findLast(({ start, end }) => start <= time && time < end);
        return row && (hasLabel(row) ? `${row.label} (${percent(row.probability)} sure)` : `no label: ${row.status}`);
      },
    };
  });
}

/** The model's labels of a turn, or why it has none, for its line in the transcript. */
function labelsOf(recording, [opens, , place]) {
  const keyOf = (speaker, start) => `${speaker} ${Math.round(start * 100)}`, rows = recording.turn_codes ?? [];
  rows.byTurn ??= Map.groupBy(rows.filter(({ label }) => label !== NO_LABEL), (row) => keyOf(row.speaker, row.start));
  return (rows.byTurn.get(keyOf(recording.speakers[place].speaker, opens)) ?? []).map(({ code, label, probability, status }) => label == null
    ? h("span.label", { title: `${code}: no label` }, h("i", status))
    : h("span.label", { title: `${code}: ${percent(probability)} sure` }, swatch(labelColour(recording.scales, code, label)), label));
}

/** Whether a status only repeats the verdict on a code, or on one of its labels. */
const isVerdict = ({ verdict, verdicts = [] }, status) => [verdict, ...verdicts].includes(status);
/** The labels that failed, of a code that passed. */
const failedLabels = ({ labels = [], verdict, verdicts }) => labels.filter((_, place) => BADGES[verdict] && !BADGES[verdicts[place]]);

function labelCard(scale) {
  const { code, labels, verdict, verdicts, reason } = scale;
  const rows = data.turn_codes.filter((row) => row.code === code), counts = data.code_counts.filter((row) => row.code === code);
  const speakers = distinct(rows.map(({ speaker }) => speaker)).sort(), nameOf = (speaker) => speaker || "Whole recording";
  const cell = (speaker, label) => {
    const row = counts.find((each) => each.speaker === speaker && each.label === label);
    return row ? [h("strong", fixed(row.count, 1)), h("small.share", percent(row.share))] : MISSING;
  };
  const timed = isTimed(scale), body = timed
    ? table(["", ...speakers.map(nameOf)], labels.map((label, place) => [
      [swatch(labelColour(data.scales, code, label)), label, " ", failedLabels(scale).includes(label) && badge(verdicts[place])],
      ...speakers.map((name) => cell(name, label))]))
    : table(["", "Label", "How sure"], rows.map((row) => [nameOf(row.speaker), h("strong", row.label ?? MISSING), percent(row.probability)]));
  const doubts = rows.filter(({ status }) => status !== "ok" && !(timed && isVerdict(scale, status)) && status !== verdict);
  const doubt = ([status, own]) => h("p.controls.hint", badge(status),
    timed && !own.some(hasLabel) ? `${own.length} of ${rows.length} ${scale.unit === "turn" ? "turns" : "stretches"} left unlabelled and uncounted`
      : distinct(own.map(({ speaker }) => speaker)).sort().join(", "));
  return card([code, badge(verdict)], reason, rows.length ? body : h("p.hint", "It was not coded for anyone here."),
    timed && counts.length > 0 && h("p.hint", "Counts add up the labels’ probabilities, so they are not whole numbers."),
    [...Map.groupBy(doubts, ({ status }) => status)].map(doubt));
}
