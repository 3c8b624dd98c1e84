// The report's page of a recording, with a transcript in which a turn's speaker and words can be corrected.
let words, offer;
const namedTurn = ([opens, closes, place, text]) => [opens, closes, data.speakers[place].speaker, text];

/** `edits` are [what, value] pairs, for the turn from `start` on. */
function correct(turn, edits, start = turn[0]) {
  const was = namedTurn(turn);
  return inTurn(async () => {
    for (const [what, value] of edits) {
      if (!(await change("change/correction", { recording: data.id, what, value, start: what === "words" ? was[0] : start, was }))) break;
      was[what === "words" ? 3 : 2] = value;
    }
    const { turns, speakers, turn_codes } = (await call(`recording.json?${new URLSearchParams({ id: data.id })}`)) ?? data;
    Object.assign(data, { turns, speakers, turn_codes });
    for (const each of [words, extras.timeline]) each.redraw();
    offer.outdate();
    for (const node of document.querySelectorAll("main > :is(.split, .across)")) node.classList.add("outdated");
  });
}

function editor(turn, line) {
  const [opens, closes, place, text] = turn, tidy = (typed) => typed.trim().split(/\s+/).join(" ");
  const middle = player.time > opens + 0.5 && player.time < closes - 0.5 && player.time;
  const box = h("textarea", { rows: 2, "aria-label": "Words", placeholder: "What was said" }, text);
  const part = h("input", { type: "checkbox" });
  let closed = false;

  function close(speaker, save = true) {
    if (closed) return;
    closed = true;
    const edits = [tidy(box.value) !== tidy(text) && ["words", tidy(box.value)], speaker != null && ["speaker", speaker]].filter(Boolean);
    if (save && edits.length) return correct(turn, edits, part.checked ? middle : opens);
    node.replaceWith(line);
  }
  const button = (name, label = name) => h("button", {
    "aria-pressed": name === data.speakers[place].speaker, onmousedown: (event) => event.preventDefault(),
    onclick: () => close(name === data.speakers[place].speaker ? null : name),
  }, label);
  const other = h("input", { type: "text", placeholder: "someone else", "aria-label": "Another speaker" });
  const node = h("li.editor", {
    tabindex: -1,
    onfocusout: (event) => node.contains(event.relatedTarget) || !document.hasFocus() || close(),
    onkeydown(event) {
      if (event.key === "Escape") close(null, false);
      else if (event.key !== "Enter" || event.isComposing || event.target.matches("button")) return;
      event.preventDefault();
      close(tidy(other.value) || null);
    },
  },
  h(".choices", momentButton(() => play(opens, closes), clock(opens)), data.speakers.map(({ speaker }) => button(speaker)), other, button("", "Nobody"),
    middle && h("label.hint", part, ` only from ${clock(middle)} on`)),
  box, keyHelp([["Enter", "save"], ["Esc", "leave as it was"]]));
  // The clock keeps the focus in the editor, which would otherwise close.
  node.querySelector(".moment").addEventListener("mousedown", (event) => event.preventDefault());
  line.replaceWith(node);
  box.focus();
  node.scrollIntoView({ block: "nearest" });
  player.until = player.media.paused ? player.until : closes;
}

function correctableLine(recording, turn) {
  const line = transcriptLine(recording, turn);
  line.edit = () => editor(turn, line);
  line.append(h("button.correct", { tabindex: -1, onclick: (event) => (event.stopPropagation(), line.edit()) }, "Correct"));
  return line;
}

extras.link = (id, _, media) => [`recording?${new URLSearchParams({ id })}`, { ...media, urls: [`sound?${new URLSearchParams({ id })}`] }];
extras.transcript = () => {
  words = transcript(data, correctableLine);
  extras.aside = offer = jobOffer("listen", LISTEN);
  extras.leaving = () => history.replaceState(null, "", `#t=${player.time.toFixed(2)}`);
  KEYS.e = () => words.children[Math.max(turnAt(data.turns, player.time), 0)].edit?.();
  for (let place = 0; place < 9; place++) {
    KEYS[place + 1] = () => {
      const turn = data.turns[turnAt(data.turns, player.time)], name = data.speakers[place]?.speaker;
      if (turn && name && turn[2] !== place) correct(turn, [["speaker", name]]);
    };
  }
  const keys = [["E", "correct this turn"], ...data.speakers.slice(0, 4).map(({ speaker }, place) => [place + 1, `it is ${speaker}`])];
  return card("Turns and words", [keyHelp(keys), wordsHint(data)], words);
};
