// The page of an evaluation: verdicts first, then the evidence for each code.
const FURTHEST = 5;
const severalRecipes = distinct(data.evaluation.map(({ recipe }) => recipe)).length > 1;
const codes = distinct(data.evaluation.map(({ code }) => code));
const byCode = codes.flatMap((code) => data.evaluation.filter((row) => row.code === code));
const nameOf = ({ code, recipe }) => (severalRecipes ? `${code} (${recipe})` : code);
const rowsOf = (rows, { code, recipe }) => rows.filter((row) => row.code === code && row.recipe === recipe);
const whoIs = (row) => [row.recording, row.speaker, row.start != null && clock(row.start)].filter(Boolean).join(", ");

const ADVICE = {
  "as good as a coder": "The model can stand in for one coder on recordings like these.",
  "useful with checking": "The model follows the coders, but is not shown to match one. Have a coder check a sample.",
  "cannot be automated yet": "The model is not shown to follow the coders well enough. Keep coding this by hand.",
};
const MORE_RATINGS = {
  probably: "Probably: agreement is still rising.",
  little: "Little: agreement has levelled off.",
  unknown: "Unknown: nothing is learned yet.",
};

function verdictRow(row) {
  const bars = [
    ["With the coders’ mean"],
    ["the model", row.correlation, "model", row.correlation_low, row.correlation_high],
    ["confounds alone", row.baseline, "baseline"],
    ...(row.coder_vs_rest == null ? [] : [
      ["With the other coders"], ["the model", row.model_vs_rest, "model"], ["one coder", row.coder_vs_rest, "coder"]]),
  ];
  const at = (value) => 100 * clamp(value ?? 0, 0, 1);
  const drawn = bars.map(([label, value, kind, low, high]) => !kind ? h("h4", label) : [
    h("span", label),
    h(`.bar.${kind}`, h("span", { style: `width:${at(value)}%` }),
      low != null && h("i", { title: `95% interval: ${fixed(low)} to ${fixed(high)}`, style: `left:${at(low)}%;right:${100 - at(high)}%` })),
    h("span", fixed(value))]);
  const confounded = row.verdict !== "cannot be automated yet" && row.over_baseline_low != null && row.over_baseline_low <= 0;
  return h(".verdict",
    h("div", h("h3", nameOf(row), badge(row.verdict)), h("p", ADVICE[row.verdict]), h("p.hint", inWords(row)),
      confounded && h("p.notice", "It is not shown to beat confounds such as talk time and loudness, so it may be measuring those.")),
    h(".bars", drawn));
}

function inWords(row) {
  if (rowsOf(data.predictions, row).every(({ rating }) => rating === 0 || rating === 1)) {
    return `The ${count(row.n, "case")} are in two classes, which the model told apart with a weighted accuracy of ` +
      `${percent(row.accuracy)}. If those are only the highest and lowest ratings, expect less on everyone.`;
  }
  const coders = row.difference == null
    ? "Too little was rated twice to compare the model with a coder."
    : `Its correlation with the other coders differs from one coder’s by ${signed(row.difference)} (95% interval ` +
      `${signed(row.difference_low)} to ${signed(row.difference_high)}). Among the coders, ` +
      `${row.coder_icc_form.split(":")[0]} = ${fixed(row.coder_icc)}.`;
  return `Over ${count(row.n, "rated case")}, its scores were ${fixed(row.mean_error)} points from the coders’ mean on ` +
    `average, and its 90% intervals held ${percent(row.coverage)} of the ratings. ${coders}`;
}

function scatter(cases) {
  const range = extent(cases.flatMap(({ rating, score }) => [rating, score]));
  return chart({ across: range, up: range, xLabel: "Coders’ mean", yLabel: "Model’s score" }, (x, y) => [
    h("line.guide", { x1: x(range[0]), y1: y(range[0]), x2: x(range[1]), y2: y(range[1]) }),
    cases.map((row) => h("circle.case", { cx: x(row.rating), cy: y(row.score), r: cases.length > 300 ? 2 : 3.5 }, h("title", whoIs(row))))]);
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
  const panel = (title, hint, body) => h("div", h("h3", title), h("p.hint", hint), body);
  return card([nameOf(row), badge(row.verdict)], null,
    h(".panels",
      panel("Model against coders", "Each dot is a case. On the line, the two agree.", scatter(cases)),
      points.length > 1 && panel("Would more ratings help?", MORE_RATINGS[row.more_would_help] ?? "There are too few to tell.", curve(points)),
      panel("Furthest apart", "Listen to these: the model or the coders may have erred.",
        table(["", "Coders", "Model"], furthest.map((each) => [whoIs(each), fixed(each.rating, 1), fixed(each.score, 1)])))),
    groups.length > 0 && panel("Does it work for everyone?", "Bias is above zero where the model rates a subgroup higher than the coders do.",
      table(["", "Cases", "Correlation", "Mean error", "Bias"], groups.map((group) => [
        `${group.attribute}: ${group.subgroup}`, group.n, fixed(group.correlation), fixed(group.mean_error), signed(group.bias)]))));
}

function paperCard() {
  const figures = data.figures.map((stem) => h("li", stem.split("/")[1].replaceAll("_", " "),
    ["pdf", "svg", "png"].map((suffix) => h("a", { href: `${stem}.${suffix}` }, suffix.toUpperCase()))));
  return card("For your paper", null, h("h3", "Figures"), h("ul.figures", figures), h("h3", "Methods"), h("p.methods", data.methods));
}

const recordings = distinct(data.predictions.map(({ recording }) => recording));
show(
  { title: "Can the model be trusted?", facts: [
    count(codes.length, "code"), count(recordings.length, "rated recording"),
    data.problems.length > 0 && count(data.problems.length, "problem")] },
  card("Verdicts", "Every score came from a model that had not heard that person’s group. Bars are correlations.",
    byCode.map(verdictRow)),
  problemList(data.problems),
  byCode.map(evidenceCard),
  paperCard(),
);
