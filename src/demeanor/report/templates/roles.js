// The page of `demeanor roles`. It cannot write to the study, so the browser remembers the names and saves a file.
const COLUMNS = ["recording", "speaker", "role", "stretches"], DRAFT = `demeanor-roles-${data.draft}`;
const sound = h("audio"), warning = h("p.notice", { hidden: "", role: "alert" });
let unsaved = false;

function listen(card, [place, ...rest]) {
  sound.pause();
  markClip(card.buttons[place]);
  if (!card.sounds[place]) return;
  sound.src = card.sounds[place];
  sound.onended = () => listen(card, rest);
  // Moving on interrupts a clip, which is no error.
  sound.play().catch(() => {});
}

/** A browser may refuse a page on disk its storage. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    fill(warning, "This browser will not remember the names. Next time, start from the roles.csv that you save.").hidden = false;
  }
}

function remember() {
  unsaved = true;
  withStorage((storage) => storage.setItem(DRAFT, JSON.stringify(data.cards.map(({ role }) => role))));
}

function recall(roles) {
  roles?.forEach((role, place) => (data.cards[place].role = role));
  list.refresh();
}
const remembered = () => withStorage((storage) => JSON.parse(storage.getItem(DRAFT)));

// An apostrophe keeps a spreadsheet from running a cell as a formula.
const guarded = (text) => (new RegExp(`^(?:${data.formula})`).test(text) ? `'${text}` : text);

function save() {
  const rows = [COLUMNS, ...data.cards.map((card) => COLUMNS.map((column) => card[column])), ...data.kept];
  const lines = rows.map((row) => `${row.map((text) => `"${guarded(text).replaceAll('"', '""')}"`)}\r\n`);
  h("a", { href: URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" })), download: "roles.csv" }).click();
  unsaved = false;
}

async function resume({ target }) {
  const cells = (line) => [...line.matchAll(/(?:^|[,;])(?:"((?:[^"]|"")*)"|([^,;]*))/g)].map(([, inner, bare]) => bare ?? inner.replaceAll('""', '"'));
  const rows = (await target.files[0].text()).split(/\r?\n/).map(cells);
  const saved = new Map(rows.map(([recording, , role, stretches]) => [`${recording} ${stretches}`, role]));
  const found = data.cards.map((card) => saved.get(`${guarded(card.recording)} ${card.stretches}`));
  fill(warning, "That file names none of these voices. Choose a roles.csv that this page saved.").hidden = found.some(Boolean);
  recall(found.map((role, place) => (role && guarded(role.slice(1)) === role ? role.slice(1) : role) || data.cards[place].role));
  remember();
}

const saveButton = h("button.primary", { onclick: save }, "Save roles.csv");
const list = voiceList(data, { listen, onName: remember, last: saveButton });
recall(remembered());
// Another tab may be naming voices too.
addEventListener("storage", ({ key }) => key === DRAFT && recall(remembered()));
addEventListener("beforeunload", (event) => unsaved && !warning.hidden && event.preventDefault());
show(
  { title: "Name the voices", facts: ["Give each voice the name that it has in your ratings. Then save roles.csv, and put it in the folder of recordings."],
    aside: h("p.privacy.private", "Keep private: this page holds audio.") },
  problemList(data.problems), warning,
  h(".toolbar", keyHelp(NAMING_KEYS), list.progress,
    h("label.button", "Start from a saved file", h("input.unseen", { type: "file", accept: ".csv", onchange: resume })), saveButton),
  h("section.card", list.sections), sound,
);
data.cards.find(({ role }) => !role)?.input.focus({ preventScroll: true });
