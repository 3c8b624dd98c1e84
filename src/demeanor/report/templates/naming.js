// A row for each voice, in which a person listens to it and gives it a name.
const MOST_ROLES = 6;
const NAMING_KEYS = [["← →", "choose a name"], ["Enter", "accept, and hear the next"], ["↑ ↓", "move"], ["Space", "hear again"]];
const spelled = (name) => name.replace(/[\s_]+/g, " ").trim().toLowerCase();
const among = (names, name) => names.some((each) => spelled(each) === spelled(name));
const quoted = (names, word = "or") => names.map((name) => `“${name}”`).join(` ${word} `);

/** `listen(card, places)` plays some of a card's clips. `onName(cards)` is given a recording's, when one has changed. */
function voiceList({ cards, rated }, { listen, onName, heading = (id) => id, last }) {
  const inSheet = new Map(rated), recordings = Map.groupBy(cards, (card) => card.recording);
  const everyone = distinct([...inSheet.values()].flat()), progress = h("span.hint", { role: "status" });
  // A turn file's names count too, until they are replaced.
  const nameOf = (card) => card.role || (card.named && (among(everyone, card.speaker) || !everyone.length) ? card.speaker : "");
  const ratedIn = (id) => inSheet.get(id) ?? [];
  let usual;

  /** What a recording's voices may be called: the sheet's names for it, and roles such as "wife", which are few. */
  const choicesFor = (id) => distinct([...ratedIn(id), ...(usual.length <= MOST_ROLES ? usual : [])]);

  function proposalFor(card, own) {
    const others = own.filter((each) => each !== card).map(nameOf);
    const named = card.alike.map((place) => cards[place]).filter(nameOf);
    if (distinct(named.map(nameOf)).length === 1 && !among(others, nameOf(named[0]))) {
      return [nameOf(named[0]), `like a voice in ${named[0].recording}`];
    }
    const left = choicesFor(card.recording).filter((name) => !among(others, name));
    return left.length === 1 && others.length && others.every(Boolean) ? [left[0], "the only name left"] : [];
  }

  function warningsFor(id, own) {
    const given = own.map(nameOf).filter(Boolean), choices = choicesFor(id);
    const strange = everyone.length ? distinct(given).filter((name) => !among(choices.length ? choices : everyone, name)) : [];
    const doubled = distinct(given.filter((name, i) => among(given.slice(0, i), name)));
    const expected = ratedIn(id).length ? ratedIn(id) : everyone.length === 2 ? everyone : [];
    const missing = expected.filter((name) => !among(given, name));
    return [
      own[0].misfit,
      strange.length && `The sheet has no ${quoted(strange)}${ratedIn(id).length ? ` for ${id}, only ${quoted(ratedIn(id), "and")}` : ""}.`,
      doubled.length && `Two voices are called ${quoted(doubled)}, so they count as one person.`,
      missing.length > own.length - given.length && (given.length
        ? `No voice is called ${quoted(missing)}. A partner may be missing, or two people taken for one.`
        : `There are fewer voices than people (${quoted(missing, "and")}). Two may have been taken for one.`),
    ].filter(Boolean);
  }

  function visit(place) {
    (cards[place]?.input ?? last)?.focus();
    cards[place]?.input.select();
    if (cards[place]) listen(cards[place], [...cards[place].clips.keys()]);
  }

  function name(card, role) {
    card.input.value = role;
    if (role === card.role) return;
    card.role = role;
    // A voice that goes by this name already is then said to, as roles.csv requires.
    for (const other of recordings.get(card.recording)) if (other !== card && other.speaker === role) other.role ||= role;
    refresh();
    onName(recordings.get(card.recording));
  }

  // Whatever is typed is taken as it stands, so that no name or id can set off a shortcut.
  function press(event, card, place) {
    const { input } = card, untouched = input.selectionEnd - input.selectionStart === input.value.length;
    const choices = choicesFor(card.recording), step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    if (event.key === "Enter" || event.key === "ArrowDown" || event.key === "ArrowUp") {
      name(card, input.value.trim() || (event.key === "Enter" && card.proposal) || "");
      visit(event.key === "ArrowUp" ? Math.max(place - 1, 0) : place + 1);
    } else if (step && untouched && choices.length) {
      const at = choices.indexOf(input.value);
      input.value = choices.at(at < 0 ? Math.min(step, 0) : (at + step) % choices.length);
      input.select();
    } else if (event.key === " " && untouched) visit(place);
    else return;
    event.preventDefault();
  }

  const rows = new Map(cards.map((card, place) => {
    card.input = h("input", {
      type: "text", value: card.role, autocomplete: "off", "aria-label": `Name of ${card.speaker} in ${card.recording}`,
      onkeydown: (event) => press(event, card, place), onblur: () => name(card, card.input.value.trim()),
    });
    card.buttons = card.clips.map(([opens], i) => h("button.moment", { tabindex: -1, onclick: () => listen(card, [i]) }, clock(opens)));
    card.choices = h(".choices");
    return [card, h(".voice",
      h("p", h("strong", card.speaker), h("small", `${clock(card.seconds)} of speech`)),
      h(".clips", card.clips.length ? card.buttons : h("small", "Never heard alone")), card.input, card.choices)];
  }));
  const sections = [...recordings].map(([id, own]) => {
    own.warnings = h("div", { role: "status" });
    return h("section.voices", h("h3", heading(id)), own.map((card) => rows.get(card)), own.warnings);
  });

  /** Only what has changed is drawn again, as there may be thousands of rows. */
  function refresh() {
    const changed = (node, ...state) => node.state !== (node.state = JSON.stringify(state));
    usual = everyone.length ? everyone : distinct(cards.map(({ role }) => role).filter(Boolean));
    for (const [id, own] of recordings) {
      const warnings = warningsFor(id, own), choices = choicesFor(id);
      if (changed(own.warnings, warnings)) fill(own.warnings, warnings.map((text) => h("p.notice", text)));
      for (const card of own) {
        const [proposal, reason] = nameOf(card) ? [] : proposalFor(card, own);
        card.proposal = proposal;
        if (!changed(card.choices, card.role, choices, reason, proposal)) continue;
        if (card.input !== document.activeElement || card.drawn !== card.role) card.input.value = card.drawn = card.role;
        card.input.placeholder = proposal ?? (nameOf(card) || "name");
        const button = (role) => h(role === proposal ? "button.proposed" : "button",
          { tabindex: -1, "aria-pressed": role === nameOf(card), onclick: () => name(card, role) }, role);
        fill(card.choices, distinct([...choices, proposal]).filter(Boolean).map(button), reason && h("small", reason));
      }
    }
    fill(progress, `${cards.filter(nameOf).length.toLocaleString("en")} of ${count(cards.length, "voice")} named`);
  }
  refresh();
  return { sections, progress, refresh, first: cards.find((card) => !nameOf(card)) };
}

/** Mark the button of the clip that is playing, if one is. */
function markClip(button) {
  if (markClip.last !== button) markClip.last?.classList.remove("now");
  (markClip.last = button)?.classList.add("now");
}
