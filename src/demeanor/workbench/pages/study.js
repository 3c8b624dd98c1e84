// The study: what is in the folder, how it was read, and what to do next.
const FIRST_RECORDINGS = 6, FIRST_CHANGES = 4;
const { recordings, sheet, found } = data, outdated = frame.done.listen === "outdated";
const problems = [...data.problems, ...found.filter(({ problem }) => !data.problems.some((each) => each.problem === problem))];

/** Many rows are drawn only on request. */
function growing(items, most, draw) {
  const node = h("div", draw(items.slice(0, most)));
  if (items.length > most) node.append(h("button.link", { onclick: () => fill(node, draw(items)) }, `Show all ${items.length.toLocaleString("en")}`));
  return node;
}

function recordingsCard() {
  const row = ({ id, files, seconds, found_by, voices, rated }) => [
    seconds ? h("a", { href: `recording?${new URLSearchParams({ id })}`, title: files.join(", ") }, id) : files.join(", ") || id,
    seconds ? clock(seconds) : MISSING, voices || MISSING, found_by ?? MISSING, rated ? "yes" : MISSING];
  const speakers = [["", "Let demeanor count"], ...[1, 2, 3, 4, 5, 6].map((n) => [`${n}`, `${n}`])];
  const words = [["", "No"], ["base", "Roughly (base)"], ["small", "Well (small)"], ["turbo", "Best, and slowly (turbo)"]];
  return card("Recordings", data.path,
    h(".fields", field("speakers", speakers), field("transcribe", words)),
    moreFields(data.groups.recordings),
    recordings.length > 0 && growing(recordings, FIRST_RECORDINGS, (some) => table(["", "Length", "Voices", "Found by", "Rated"], some.map(row))));
}

function sheetCard() {
  const chosen = settings.get("ratings").value, [first] = sheet.columns;
  const preview = first && table(sheet.columns.map(([header]) => header), first[1].map((_, row) => sheet.columns.map(([, cells]) => cells[row])));
  return card("Ratings", "Your sheet is only read, and never changed.",
    h(!chosen && data.sheets.length ? ".fields.unsettled" : ".fields", field("ratings", fileChoices("ratings"))),
    !chosen && h("p.hint", data.sheets.length ? "Choose the sheet that holds your coders’ ratings."
      : "Put your coders’ sheet (Excel, CSV or SPSS) in the study’s folder, and load this page again."),
    chosen && [first && [h(".preview", preview), h("h3", LABELS.columns), h(".fields", columnFields(sheet))],
      moreFields(data.groups.sheet), noteList(sheet.notes.map((note) => ({ note })))]);
}

function steps() {
  const heard = frame.done.listen !== "none" && recordings.some((each) => each.seconds);
  const all = [
    ["Analyze", "Find who speaks when", null, heard],
    ["Name the voices", data.unnamed ? `${count(data.unnamed, "voice")} to go` : "By ear, and by sight", "voices", heard && !data.unnamed],
    ["Evaluate", "Is it as good as a coder?", "evaluation", frame.done.evaluate === "current"],
    ["Train and score", "Rate the rest, and check it", "review", frame.done.train === "current"],
    ["Take away", "Tables, figures and methods", "takeaway", false],
  ];
  const next = all.findIndex((step) => !step[3]);
  return h("ol.steps", all.map(([name, detail, href, finished], place) =>
    h(finished ? "li.done" : place === next ? "li.next" : "li", h("a", { href }, h("b", name), h("small", detail)))));
}

const changeRow = ({ number, time, said }) => h("li", h("time", time), h("span", said), h("button", { onclick: () => undo(number) }, "Undo"));
const seconds = sum(recordings.map((each) => each.seconds ?? 0));
show(
  { title: frame.study, aside: recordings.length > 0 && jobOffer("listen", LISTEN), facts: [
    count(recordings.length, "recording"), seconds > 0 && duration(seconds),
    `${recordings.filter(({ rated }) => rated).length.toLocaleString("en")} rated`,
    problems.length ? count(problems.length, "problem") : frame.done.listen === "current" && "no problems"] },
  steps(),
  problems.length > 0 && card("Problems", outdated && found.length > 0 && "Some may be mended by now. Bring the study up to date to see.", problemList(problems, 6)),
  h(".across.halves", recordingsCard(), sheetCard()),
  !outdated && noteCard(data.notes.filter(({ note }) => !sheet.notes.includes(note) && !found.some(({ problem }) => problem === note))),
  data.changes.length > 0 && card("Changes", "Each was saved at once, in a plain file in the study’s folder.",
    growing(data.changes, FIRST_CHANGES, (some) => h("ul.changes", some.map(changeRow)))),
);
showSetting();
