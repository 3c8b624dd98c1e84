// The page of an evaluation: verdicts first, then the evidence for each code.
const FURTHEST = 5;
const severalRecipes = distinct(data.evaluation.map(({ recipe }) => recipe)).length > 1;
const codes = distinct(data.evaluation.map(({ code }) => code));
const byCode = codes.flatMap((code) => data.evaluation.filter((row) => row.code === code));
const nameOf = ({ code, recipe }) => (severalRecipes ? `${code} (${recipe})` : code);
const rowsOf = (rows, { code, recipe }) => rows.filter((row) => row.code === code && row.recipe === recipe);
const whoIs = (row) => [row.recording, row.speaker, row.start != null && clock(row.start)].filter(Boolean).join(", ");
const playable = (row) => (extras.hear ? h("button.moment", { onclick: () => extras.hear(row) }, whoIs(row)) : whoIs(row));

const ADVICE = {
  "as good as a coder": "The model can stand in for one coder on recordings like these.",
  "useful with checking": "The model follows the coders, but is not shown to match one. Have a coder check a sample.",
  "cannot be automated yet": "The model is not shown to follow the coders well enough. Keep coding this by hand.",
  "coders disagree too much": "Revisit the coding manual, or add coders, before you train a model on this.",
};
const MORE_RATINGS = {
  probably: "Probably: agreement is still rising.",
  little: "Little: agreement has levelled off.",
  unknown: "Unknown: nothing is learned yet.",
};
const isCategorical = (row) => row.macro_f1 != null;
const interval = (row, name) => [row[name], row[`${name}_low`], row[`${name}_high`]];

function verdictRow(row) {
  const [coder, model] = isCategorical(row) ? [row.coder_kappa, row.coder_kappa + row.difference] : [row.coder_vs_rest, row.model_vs_rest];
  const bars = [
    [isCategorical(row) ? "Kappa with a coder" : "Correlation with the coders’ mean"],
    ["the model", "model", ...interval(row, isCategorical(row) ? "kappa" : "correlation")],
    ["after confounds", "model", ...interval(row, "adjusted")],
    ["confounds alone", "baseline", row.baseline],
    ...(coder == null ? [] : [["With the other coders"], ["the model", "model", model], ["one coder", "coder", coder]]),
  ];
  const at = (value) => 100 * clamp(value ?? 0, 0, 1);
  const drawn = bars.map(([label, kind, value, low, high]) => !kind ? h("h4", label) : [
    h("span", label),
    h(`.bar.${kind}`, h("span", { style: `width:${at(value)}%` }),
      low != null && h("i", { title: `95% interval: ${fixed(low)} to ${fixed(high)}`, style: `left:${at(low)}%;right:${100 - at(high)}%` })),
    h("span", fixed(value))]);
  return h(".verdict",
    h("div", h("h3", nameOf(row), badge(row.verdict)), h("p", ADVICE[row.verdict]), h("p", row.reason),
      h("p.hint", inWords(row), " ", onWords(row))),
    h(".bars", drawn));
}

function inWords(row) {
  if (isCategorical(row)) {
    return `Over ${count(row.n, "labelled case")}, its macro F1 was ${fixed(row.macro_f1)}. If a coder corrects the 20% ` +
      `that it is least sure of, kappa is ${fixed(row.kappa_after_checking)}.`;
  }
  if (row.kappa != null) {
    return `The ${count(row.n, "case")} are in two classes, which the model told apart with a weighted accuracy of ` +
      `${percent(row.accuracy)} (kappa ${fixed(row.kappa)}). If those are only the highest and lowest ratings, expect less on everyone.`;
  }
  const coders = row.coder_icc == null ? "" : ` Among the coders, ${row.coder_icc_form.split(":")[0]} = ${fixed(row.coder_icc)}, and ` +
    `${fixed(row.icc_with_model)} with the model as one more.`;
  const worth = row.coders_worth == null ? "" : ` The model is worth about ${fixed(row.coders_worth, 1)} coders.`;
  return `Over ${count(row.n, "rated case")}, its scores were ${fixed(row.mean_error)} points from the coders’ mean on ` +
    `average, and its 90% intervals held ${percent(row.coverage)} of the ratings.${coders}${worth}`;
}

const onWords = (row) => row.words_added == null ? `The words were ${row.words}.`
  : `Adding the words to the voice changed the agreement by ${signed(row.words_added)} (${signed(row.words_added_low)} to ${signed(row.words_added_high)}).`;

const panel = (title, hint, body) => h("div", h("h3", title), h("p.hint", hint), body);

function confoundPanel(row) {
  const strong = rowsOf(data.confounds, row).filter(({ explains }) => explains >= 0.05).toSorted((a, b) => b.explains - a.explains);
  const advice = " To have it allow for any of the rest, name that in --confounds.";
  return strong.length > 0 && panel("What else goes with the ratings?",
    ["The verdict allows for what cannot be behaviour.", strong.some(({ counted }) => !counted) && (extras.remedy?.(advice) ?? advice)],
    table(["", "Explains", "Allowed for"], strong.map((each) => [each.confound, percent(each.explains), each.counted ? "yes" : "no"])));
}

function categoryCard(row) {
  const labels = rowsOf(data.categories, row), pairs = rowsOf(data.confusion, row);
  return card([nameOf(row), badge(row.verdict)], null,
    panel("Each category", "The ICCs compare the model with the coders on how often each speaker got the label in a recording.",
      table(["", "Cases", "Model’s kappa", "Coders’ kappa", "F1", "ICC of counts", "ICC of shares", "Verdict"], labels.map((each) => [
        each.label, each.n, fixed(each.kappa), fixed(each.coder_kappa), fixed(each.f1), fixed(each.count_icc), fixed(each.share_icc),
        badge(each.verdict)]))),
    labels.map((each) => h("p.hint", `${each.label}: ${each.reason}`)),
    h(".panels",
      panel("What is taken for what", "The coders’ label is down the side, and the model’s across the top.",
        table(["", ...labels.map(({ label }) => label)], labels.map(({ label }) => [
          label, ...pairs.filter((pair) => pair.label === label).map((pair) => extras.confusion?.(pair) ?? Math.round(pair.n))]))),
      panel("How much can be left to the model?", "A coder corrects the cases that the model is least sure of.",
        table(["Checked", "Kappa"], rowsOf(data.checking, row).map(({ checked, kappa }) => [percent(checked), fixed(kappa)]))),
      extras.mistakes?.(row, playable)),
    confoundPanel(row));
}

function scatter(cases) {
  const range = extent(cases.flatMap(({ rating, score }) => [rating, score]));
  return chart({ across: range, up: range, xLabel: "Coders’ mean", yLabel: "Model’s score" }, (x, y) => [
    h("line.guide", { x1: x(range[0]), y1: y(range[0]), x2: x(range[1]), y2: y(range[1]) }),
    cases.map((row) => h("circle.case", { cx: x(row.rating), cy: y(row.score), r: cases.length > 300 ? 2 : 3.5, onclick: () => extras.hear?.(row) }, h("title", whoIs(row))))]);
}

function curve(points) {
  const up = [Math.min(0, ...points.map((point) => point.correlation_low)), 1];
  const path = (x, y, rows, column) => rows.map((row) => `${x(row.rated)},${y(row[column])}`).join("L");
  return chart({ across: [0, points.at(-1).rated], up, xLabel: "Number rated", yLabel: "Correlation" }, (x, y) => [
    h("path.interval", { d: `M${path(x, y, points, "correlation_low")}L${path(x, y, points.toReversed(), "correlation_high")}Z` }),
    h("path.curve", { d: `M${path(x, y, points, "correlation")}` }),
    points.map((point) => h("circle.point", { cx: x(point.rated), cy: y(point.correlation), r: 3.5 }))]);
}

function evidenceCard(row) {
  const cases = rowsOf(data.predictions, row).filter(({ score }) => score != null);
  const points = rowsOf(data.learning_curve, row).filter((point) => point.correlation != null && point.correlation_low != null);
  const groups = rowsOf(data.subgroups, row);
  const miss = ({ score, rating }) => Math.abs(score - rating);
  const furthest = cases.toSorted((a, b) => miss(b) - miss(a)).slice(0, FURTHEST);
  return card([nameOf(row), badge(row.verdict)], null,
    h(".panels",
      panel("Model against coders", "Each dot is a case. On the line, the two agree.", scatter(cases)),
      points.length > 1 && panel("Would more ratings help?", MORE_RATINGS[row.more_would_help] ?? "There are too few to tell.", curve(points)),
      panel("Furthest apart", "Listen to these: the model or the coders may have erred.",
        table(["", "Coders", "Model"], furthest.map((each) => [playable(each), fixed(each.rating, 1), fixed(each.score, 1)])))),
    confoundPanel(row),
    groups.length > 0 && panel("Does it work for everyone?", "Bias is above zero where the model rates a subgroup higher than the coders do.",
      table(["", "Cases", "Correlation", "Mean error", "Bias"], groups.map((group) => [
        `${group.attribute}: ${group.subgroup}`, group.n, fixed(group.correlation), fixed(group.mean_error), signed(group.bias)]))));
}

function paperCard() {
  const figures = data.figures.map((stem) => h("li", stem.split("/").at(-1).replaceAll("_", " "),
    ["pdf", "svg", "png"].map((suffix) => h("a", { href: `${stem}.${suffix}` }, suffix.toUpperCase()))));
  return card("For your paper", null, figures.length > 0 && [h("h3", "Figures"), h("ul.figures", figures)], h("h3", "Methods"), h("p.methods", data.methods));
}

show(
  { title: "Can the model be trusted?", facts: [
    count(codes.length, "code"), count(data.recordings, "rated recording"),
    data.problems.length > 0 && count(data.problems.length, "problem")] },
  card("Verdicts", "Each case was scored by a model trained without its recording, or any other of its group.",
    byCode.map(verdictRow)),
  problemList(data.problems),
  byCode.map((row) => (isCategorical(row) ? categoryCard : evidenceCard)(row)),
  noteCard(data.notes),
  paperCard(),
);
