// What every page uses. Text reaches the page only through `append`, so it is never read as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const EMOTIONS = Object.keys(data.colours);
const MISSING = "–";
/** What the workbench adds to a page, before the page is drawn. */
const extras = {};

/** An element from "tag.class.class", then any attributes or "on" handlers, then its children. */
function h(spec, ...parts) {
  const [tag, ...classes] = spec.split(".");
  const drawn = ["svg", "g", "line", "path", "circle", "rect", "text", "title"].includes(tag);
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag || "div");
  if (classes.length) node.classList.add(...classes);
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  return fill(node, parts);
}

function fill(node, ...children) {
  if (node.firstChild) node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) node.append(child);
  return node;
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const distinct = (values) => [...new Set(values)];
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share) => (share == null ? MISSING : `${Math.round(share * 100)}%`);
const fixed = (value, digits = 2) =>
  value == null ? MISSING : value.toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
const signed = (value, digits = 2) => (+value?.toFixed(digits) > 0 ? "+" : "") + fixed(value, digits);
const digitsOf = ({ limits: [low, high] }) => (high - low < 3 ? 2 : 1);

function clock(seconds) {
  const whole = Math.floor(seconds), two = (n) => String(n % 60).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes}:${two(whole)}` : `${Math.floor(minutes / 60)}:${two(minutes)}:${two(whole)}`;
}

const duration = (seconds) => (seconds < 3600 ? `${Math.ceil(seconds / 60)} min` : `${fixed(seconds / 3600, 1)} hours`);

const card = (title, hint, ...body) =>
  h("section.card", h("header", h("h2", title), hint && h("p.hint", hint)), body);

const table = (heads, rows) =>
  h(".scrolls", h("table",
    h("thead", h("tr", heads.map((head) => h("th", { scope: "col" }, head)))),
    h("tbody", rows.map(([head, ...cells]) =>
      h("tr", h("th", { scope: "row" }, head), cells.map((cell) => h("td", cell)))))));

const TRAINED_ON = "trained on this recording";
const BADGES = { "as good as a coder": "good", "useful with checking": "fair", ok: "good", yes: "good", no: "plain", [TRAINED_ON]: "plain" };
const badge = (text, kind = BADGES[text] ?? "poor") => h(`span.badge.${kind}`, text);

const swatch = (colour) => h("i.swatch", { style: `background:${colour}` });
const colourKey = (entries, title) => entries.length > 0 && h("p.key", h("b", title), entries.map(([name, colour]) => h("span", swatch(colour), name)));
const keyHelp = (keys) => h("span.keys", keys.map(([key, meaning]) => h("span", h("kbd", key), ` ${meaning}`)));

/** A page says what its folder holds, and never what it lacks, as other files may have joined it since. */
function privacy() {
  if (data.shared) return h("p.privacy", "These pages and tables have no audio, words or file paths. Ids and speakers’ names remain.");
  const held = [data.holds?.audio && "audio", data.holds?.words && "the words that were said"].filter(Boolean);
  if (held.length) return h("p.privacy.private", `Keep private: this folder holds ${held.join(" and ")}.`);
  return data.holds && h("p.privacy", "This report links to the recordings where they lie. For a copy to pass on, use --share.");
}

function show({ back, title, facts, aside = extras.aside ?? privacy() }, ...body) {
  const trail = h("nav.trail", h("span.brand", "demeanor"), back && h("a", { href: back }, "All recordings"));
  const heading = h("div", trail, h("h1", title), h("p.facts", facts.filter(Boolean).join(" · ")));
  document.body.append(h("main", h("header.top", heading, aside), body));
}

/** The first few of some nodes, and the rest on request. */
function firstOf(nodes, most, noun) {
  const rest = nodes.slice(most);
  return [nodes.slice(0, most), rest.length > 0 && h("details.more", h("summary", count(rest.length, `more ${noun}`)), rest)];
}

const about = (recording, text) => (recording && !text.includes(recording) ? `${recording}: ${text}` : text);

/** Problems with one remedy are shown as one. */
function problemList(problems, most = 3) {
  const notices = [...Map.groupBy(problems, ({ remedy }) => remedy)].map(([remedy, [first, ...rest]]) =>
    h(".notice", h("p", h("strong", about(first.recording, first.problem)), " ", h("span.remedy", extras.remedy?.(remedy) ?? remedy)),
      rest.length > 0 && h("details", h("summary", `${rest.length.toLocaleString("en")} more like this`),
        rest.map(({ recording, problem }) => h("p", about(recording, problem))))));
  return firstOf(notices, most, "problem");
}

/** A note that many recordings have is shown once. */
function noteList(notes, most = 5) {
  const lines = [...Map.groupBy(notes, ({ note }) => note)].map(([note, same]) => {
    const ids = distinct(same.map(({ recording }) => recording)).filter(Boolean);
    const text = about(ids.length > 1 ? count(ids.length, "recording") : ids[0], note);
    return h("p.note.remedy", { title: ids.slice(0, 50).join(", ") }, extras.remedy?.(text) ?? text);
  });
  return firstOf(lines, most, "note");
}

const noteCard = (notes) => notes?.length > 0 && card("Notes", "How things were read, and what was passed over.", noteList(notes));

/** Going back to a page finds a control as it was left. A browser would restore it too late for the page to see. */
function lasting(name, control) {
  const property = control.type === "checkbox" ? "checked" : "value";
  control.autocomplete = "off";
  control[property] = history.state?.[name] ?? control[property];
  control.addEventListener("input", () => keep({ [name]: control[property] }));
  return control;
}

const keep = (state) => history.replaceState({ ...history.state, ...state }, "");
