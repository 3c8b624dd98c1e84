// What every screen has: the bar, saving and undoing, and remedies that lead to their control.
const { frame } = data;
const TABS = { study: "Study", voices: "Voices", recordings: "Recordings", evaluation: "Evaluation", review: "Review", takeaway: "Take away" };
const LABELS = { speakers: "People in each", transcribe: "Transcribe", ratings: "Sheet", columns: "Which column is which" };
const labelOf = (option) => LABELS[option] ?? option[0].toUpperCase() + option.slice(1).replaceAll("_", " ");
const CLOSED = { problem: "The workbench has been closed.", remedy: "Everything was saved. Run `demeanor open` again, and use the address that it prints." };
const lastChange = h(".last", { role: "status" }), alarm = h(".alarm", { role: "alert" }), jobStrip = h(".job", { role: "status" });

/** Ask the server, or with `values` tell it. A refusal is shown, and gives null. */
async function call(address, values) {
  const sent = values && { method: "POST", body: JSON.stringify(values), headers: { "Content-Type": "application/json" }, keepalive: true };
  const response = await fetch(address, sent).catch(() => null);
  if (response?.ok) return response.json();
  const failed = { problem: "The workbench failed on that.", remedy: "Please report it as a bug, with what its window shows." };
  const fault = !response || response.status === 403 ? CLOSED : await response.json().catch(() => failed);
  const again = response?.status === 409 && h("button", { onclick: reload }, "Show it as it is now");
  fill(alarm, h(".notice", h("p", h("strong", fault.problem), " ", remedyOf(fault.remedy)), again || h("button", { onclick: () => fill(alarm) }, "Close")));
  return null;
}

let pending = Promise.resolve();
/** Changes wait their turn, as each must say what it replaces. */
const inTurn = (task) => (pending = pending.then(task, task));

/** Whether it was saved. */
async function change(address, values) {
  const status = await call(address, values);
  if (!status) return false;
  fill(alarm);
  showStatus(status);
  return true;
}

function reload() {
  extras.leaving?.();
  location.reload();
}

const undo = (number) => inTurn(async () => (await change("change/undo", { number })) && reload());

function showLastChange(last) {
  if (lastChange.number === last?.number) return;
  lastChange.number = last?.number;
  fill(lastChange, last && [h("span", { title: last.said }, h("b", "Saved: "), last.said), h("button", { onclick: () => undo(last.number) }, "Undo")]);
}

addEventListener("keydown", (event) => {
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || event.target.matches("input, textarea") || lastChange.number == null) return;
  event.preventDefault();
  undo(lastChange.number);
});

/** Remedies are written for the command line. Here an option or a command in one leads to its control. */
function remedyOf(text) {
  const commands = {
    "`demeanor roles`": () => h("a", { href: "voices" }, "the Voices screen"),
    "`demeanor check`": () => h("a", { href: "study" }, "The Study screen"),
    "--share": () => h("a", { href: "takeaway" }, "the copy to share"),
    "`demeanor download": () => jobButton("download", "Download the models"),
  };
  return text.replace("Run `demeanor download", "Press `demeanor download").split(/(`demeanor [^`]+`|--columns \w+=HEADER|--[a-z-]+)/).map((part) => {
    const option = part.match(/^--([a-z-]+)/)?.[1].replaceAll("-", "_");
    if (frame.settings.includes(option)) return h("a.option", { href: `study#${option}` }, `“${labelOf(option)}”`);
    return Object.entries(commands).find(([command]) => part.startsWith(command))?.[1]() ?? part;
  });
}

const here = frame.screen === "recording" ? "recordings" : frame.screen;
document.body.append(h("header.frame",
  h(".bar-row", h("p.place", { title: frame.study }, h("b", "demeanor"), frame.study),
    h("nav", Object.entries(TABS).map(([href, name]) => h("a", { href, "aria-current": href === here ? "page" : null }, name))), lastChange),
  jobStrip, alarm));
extras.remedy = remedyOf;
