// Going through what the model is least sure of, by keyboard, and giving one's own label or rating.
const { cases, codes } = data, WHO = ["recording", "speaker", "start", "end"], LEAD_IN = 2;
const keyOf = (row, code, coder) => JSON.stringify([...WHO.map((name) => `${row[name] ?? ""}`), code, coder]);
const given = new Map(data.given.map((row) => [keyOf(row, row.code, row.coder), row.value]));
const coder = h("input", { type: "text", list: "coders", placeholder: "your name", autocomplete: "off", onchange() {
  localStorage.setItem("coder", coder.value.trim());
  visit(at);
} });
coder.value = localStorage.getItem("coder") ?? "";
const valueOf = (item, code) => given.get(keyOf(item, code, coder.value.trim())) ?? "";
const isDone = (item) => item.answers.every(({ code }) => valueOf(item, code));
const bar = playerBar(KEY_HELP.slice(0, 2)), question = h("section.card.question"), context = h("div"), tally = h("span.hint"), offer = jobOffer("train", TRAIN);
let at = Math.max(cases.findIndex((item) => !isDone(item)), 0);

function answer(item, code, value, then) {
  const name = coder.value.trim(), was = valueOf(item, code);
  inTurn(async () => {
    // A key that is pressed twice must not answer for a case that has yet to be shown.
    if (item !== cases[at]) return;
    if (value !== was && !(await change("change/review", { case: Object.fromEntries(WHO.map((key) => [key, item[key]])), code, coder: name, value, was }))) return;
    given.set(keyOf(item, code, name), value && (codes[code].labels ? value : `${+value.replace(",", ".")}`));
    if (value !== was) offer.outdate();
    then();
  });
}

function answerRow(item, { code, label, probability, score, low, high }, place) {
  const scale = codes[code], { labels, limits } = scale, own = valueOf(item, code);
  const give = (value) => answer(item, code, value, () => (place + 1 < item.answers.length ? ask(place + 1) : visit(at + 1)));
  const digits = labels ? 0 : digitsOf(scale);
  const said = labels ? [h("strong", label), ` (${percent(probability)} sure)`] : [h("strong", fixed(score, digits)), ` (${fixed(low, digits)} to ${fixed(high, digits)})`];
  const control = labels
    ? h(".choices.labels", { tabindex: 0, role: "group", "aria-label": code }, labels.map((each, i) =>
      h(each === label ? "button.proposed" : "button", { tabindex: -1, "aria-pressed": each === own, onclick: () => give(each) }, i < 9 && h("kbd", i + 1), each)))
    : h("input", { type: "text", inputmode: "decimal", value: own, placeholder: `${limits[0]} to ${limits[1]}`, "aria-label": code, autocomplete: "off" });
  control.addEventListener("keydown", (event) => {
    const value = labels ? (event.key === "Enter" ? own || label : labels[event.key - 1]) : event.key === "Enter" ? control.value.trim() : undefined;
    const passed = !labels && (event.key === " " || /^Arrow(Up|Down)/.test(event.key) || (!control.value && event.key.startsWith("Arrow")));
    if (event.ctrlKey || event.metaKey || event.altKey || (value === undefined && !passed)) return;
    event.preventDefault();
    if (passed) KEYS[event.key](event);
    else if (!event.repeat) give(value);
  });
  return Object.assign(h(".answer", h("h3", code), control, h("p.hint", "The model says ", said)), { control });
}

function ask(place) {
  const item = cases[at], rows = item.answers.map((each, i) => answerRow(item, each, i));
  const who = [item.speaker, item.start != null && `at ${clock(item.start)}`].filter(Boolean).join(" ");
  const link = h("a", { href: `recording?${new URLSearchParams({ id: item.recording })}#t=${item.start ?? 0}` }, item.recording);
  const step = (by, label) => Object.assign(h("button", { onclick: () => visit(at + by) }, label), { disabled: !cases[at + by] });
  fill(question, h("header", h("h2", link, who && ` · ${who}`), badge(item.why, "plain"),
    h(".pager", step(-1, "Back"), h("span.hint", `${at + 1} of ${cases.length}`), step(1, "Skip"))), rows);
  fill(tally, `${cases.filter(isDone).length} done`);
  (coder.value.trim() ? rows[place].control : coder).focus({ preventScroll: true });
}

function hearCase() {
  const { speaker, start, end } = cases[at], { turns, speakers } = player.recording;
  if (!player.recording.media.urls.length) seek(start ?? 0);
  else if (start != null) play(Math.max(start - LEAD_IN, 0), end);
  else play(turns.find((turn) => speakers[turn[2]].speaker === speaker)?.[0] ?? 0);
}

async function visit(place, listening = true) {
  const item = cases[(at = clamp(place, 0, cases.length - 1))];
  ask(0);
  if (place !== at) return player.media?.pause();
  if (player.recording?.id !== item.recording) {
    const recording = await call(`recording.json?${new URLSearchParams({ id: item.recording })}`);
    if (!recording || item !== cases[at]) return;
    load(recording);
    if (recording.media.urls.length) document.body.append(bar);
    const spoken = recording.turns.some((turn) => turn[3]) && card("What was said", wordsHint(recording), (context.words = transcript(recording)));
    fill(context, h(".stage", spoken || timelineCard(recording), picture), spoken && timelineCard(recording));
  }
  context.querySelector(".asked")?.classList.remove("asked");
  const line = item.start != null && context.words?.children[player.recording.turns.findIndex(([opens]) => Math.abs(opens - item.start) < 0.02)];
  if (listening) hearCase();
  else seek(item.start ?? 0);
  if (!line) return;
  line.classList.add("asked");
  context.words.scrollTop = line.offsetTop - context.words.clientHeight / 2;
}

const labelled = Object.values(codes).some(({ labels }) => labels);
const keys = [...(labelled ? [["1–9", "label"], ["Enter", "agree"], ["R", "hear again"]] : [["Enter", "save, and go on"]]), ["↑ ↓", "back, skip"]];
show(
  { title: "Check the model", aside: offer, facts: [
    "Your answers teach the next model. They never count towards a verdict, since you have seen what the model says."] },
  cases.length ? [
    h(".toolbar", h("label", "Coder ", coder), h("datalist", { id: "coders" }, data.coders.map((name) => h("option", name))), tally, keyHelp(keys)),
    question, context,
  ] : h("section.card.empty", h("p", "There is nothing to check: every recording that could be scored has been rated.")),
);
if (cases.length) {
  Object.assign(KEYS, { ArrowDown: () => visit(at + 1), ArrowUp: () => visit(at - 1), r: hearCase });
  visit(at, false);
}
