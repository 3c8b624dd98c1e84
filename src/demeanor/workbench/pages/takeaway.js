// The tables, the figures, the methods paragraph and a copy that is fit to share.
const TABLES = {
  codes: "each score, with its interval", codes_by_recording: "the scores, a row for each recording", turn_codes: "each turn’s label",
  code_counts: "how often each label was given", speakers: "how each speaker sounded", turns: "who spoke when", pairs: "turn-taking and coupling",
  timeline: "each second of speech", evaluation: "the verdicts", predictions: "held-out scores beside the coders’",
  categories: "the verdict on each label", confusion: "what is taken for what", checking: "kappa after a coder’s corrections",
  confounds: "what else goes with the ratings", learning_curve: "agreement as more is rated", notes: "how things were read",
};
const fileLink = (path, label) => h("a", { href: `files/${path}`, download: "" }, label);
const stemOf = (path) => path.split("/").at(-1).replace(/\.\w+$/, "");
const ORDER = Object.keys(TABLES), rank = ([stem]) => (ORDER.includes(stem) ? ORDER.indexOf(stem) : ORDER.length);

function fileList(paths) {
  const byStem = [...Map.groupBy(paths, stemOf)].sort((a, b) => rank(a) - rank(b));
  return h("ul.files", byStem.map(([stem, own]) => h("li", h("span", stem.replaceAll("_", " "), h("small", TABLES[stem])),
    own.map((path) => fileLink(path, path.split(".").at(-1).toUpperCase())))));
}

/** A card for what a job makes, which offers that job if it has not run, or not since the last change. */
function resultCard(title, hint, job, labels, ...body) {
  const offer = frame.done[job] !== "current" && jobOffer(job, labels);
  return card(title, hint, frame.done[job] !== "none" && body, offer);
}

const copy = h("button", { onclick: () => navigator.clipboard.writeText(data.methods).then(() => fill(copy, "Copied")) }, "Copy");
const exports = h("input", { type: "checkbox", autocomplete: "off", checked: data.export || null, onchange: () => inTurn(async () =>
  (await change("change/setting", { name: "export", value: exports.checked ? "xlsx,sav" : "", was: data.export })) && reload()) });
const zip = (name, label) => h("a.button", { href: `${data.zips[name]}.zip`, download: "" }, label);
show(
  { title: "Take away", facts: [`All of this is also in ${data.place}`], aside: h("label", exports, " Tables for Excel and SPSS too") },
  h(".across.halves",
    h(".stack",
      resultCard("Scores and tables", "Keep these as private as the recordings.", "listen", LISTEN, fileList(data.tables.results)),
      resultCard("A copy to share", "The tables and pages, with no audio, words or file paths. Ids and speakers’ names remain.",
        "share", ["Make a copy to share", "Make it again"], h("p.controls", zip("share", "Download the copy"))),
      resultCard("The model", "It scores recordings like yours on any computer that has demeanor.", "train", TRAIN, h("p.controls", zip("model", "Download the model")))),
    h(".stack", resultCard("The evaluation", null, "evaluate", EVALUATE,
      data.figures.length > 0 && [h("h3", "Figures"), fileList(data.figures)], h("h3", "Tables"), fileList(data.tables.evaluation)))),
  data.methods && card(["Methods", frame.done.evaluate === "outdated" && badge("of an earlier state of the study", "fair")], copy, h("p.methods", data.methods)),
);
