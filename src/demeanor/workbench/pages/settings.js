// The controls for a study's settings, and for the columns of its sheet.
const ROLE_NAMES = {
  recording: "Recording", speaker: "Who was rated", rater: "Coder", group: "Couple or group", person: "Person",
  start: "Start", end: "End", code: "Name of the code", value: "Rating",
};
const settings = new Map(data.settings.map((setting) => [setting.name, setting]));
const WITHOUT_FILE = { links: [["", "Let demeanor find them"], ["none", "Nobody recurs"]], roles: [["", "As on the Voices screen"]] };
const fileChoices = (setting) => [...(WITHOUT_FILE[setting] ?? [["", "None"]]), ...data.sheets.map((name) => [name, name])];

const set = (name, value) =>
  inTurn(async () => (await change("change/setting", { name, value, was: settings.get(name).value })) && reload());

function choice(attributes, options, value) {
  const known = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return Object.assign(h("select", { autocomplete: "off", ...attributes }, known.map(([each, label]) => h("option", { value: each }, label))), { value });
}

/** With `options` it is a choice among those. Otherwise it is as the command line takes it. */
function field(name, options) {
  const { value, help, example } = settings.get(name), id = name;
  const onchange = ({ target }) => set(name, target.type === "checkbox" ? (target.checked ? "yes" : "") : target.value);
  const control = options ? choice({ id, onchange }, options, value)
    : h("input", { id, onchange, autocomplete: "off", ...(example ? { type: "text", value, placeholder: example.includes(",") ? example.toLowerCase() : null } : { type: "checkbox", checked: value || null }) });
  return h(".field", h("label", { for: id }, labelOf(name)), control, !LABELS[name] && h("small", help.replace(`--${name}=`, "")));
}

function moreFields(names) {
  const rest = names.filter((name) => !LABELS[name]);
  const fields = rest.map((name) => field(name, settings.get(name).example === "FILE" && fileChoices(name)));
  return h("details", { open: rest.some((name) => settings.get(name).value) || null }, h("summary", "More settings"), h(".fields.long", fields));
}

function columnFields({ columns, roles }) {
  const pairs = settings.get("columns").value.split(",").filter((pair) => pair.includes("="));
  const chosen = new Map(pairs.map((pair) => pair.split("=").map((part) => part.trim())));
  // Commas and equals signs part the pairs, and a header is found without its punctuation.
  const headers = columns.map(([header]) => [`=${header.replace(/[,=]/g, " ").trim()}`, header]);
  return roles.map(([role, found]) => {
    const id = `column-${role}`, unsettled = data.problems.some(({ remedy }) => new RegExp(`--columns "?${role}=`).test(remedy));
    function onchange({ target: { value } }) {
      if (value) chosen.set(role, value.slice(1));
      else chosen.delete(role);
      set("columns", [...chosen].map((pair) => pair.join("=")).join(","));
    }
    const automatic = unsettled ? "Choose…" : chosen.has(role) || !roles[0][1] ? "Automatic" : found ?? MISSING;
    const control = choice({ id, onchange }, [["", automatic], ...headers, ["=", "No such column"]], chosen.has(role) ? `=${chosen.get(role)}` : "");
    return h(unsettled ? ".field.unsettled" : ".field", h("label", { for: id }, ROLE_NAMES[role] ?? role), control);
  });
}

/** A remedy links to a setting, which may be folded away. */
function showSetting() {
  const control = (location.hash === "#columns" && (document.querySelector(".field.unsettled select") ?? document.getElementById("column-recording"))) || document.getElementById(location.hash.slice(1));
  if (!control) return;
  Object.assign(control.closest("details") ?? {}, { open: true });
  control.focus();
  control.scrollIntoView({ block: "center" });
  history.replaceState(history.state, "", "study");
}
addEventListener("hashchange", showSetting);
