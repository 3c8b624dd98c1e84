// The recordings in the manifold. Its colours run from light to dark, so they need no sense of hue.
const RAMP = ["#fde725", "#21918c", "#440154"];

function shade(share) {
  const [from, to] = share < 0.5 ? RAMP : RAMP.slice(1);
  return `color-mix(in oklab, ${to} ${Math.round(200 * (share < 0.5 ? share : share - 0.5))}%, ${from})`;
}

/** Returns the card, and a function that dims every recording but those in a set. */
function studyMap(placed) {
  const known = (values) => values.filter((value) => value != null);
  const measures = [
    ...data.scales.filter(({ limits }) => limits).map(({ code }) => [code, fixed, (each) => each.codes.filter((row) => row.code === code).map((row) => row.score)]),
    ["arousal", fixed, (each) => each.speakers.map((row) => row.arousal)],
    ...EMOTIONS.slice(0, -1).map((emotion, place) => [emotion, percent, (each) => each.speakers.map((row) => row.emotions?.[place])]),
  ];
  const [x, y] = [[20, 380], [280, 20]].map((range, axis) => linear(extent(placed.map(({ place }) => place[axis])), range));
  const readout = h("p.readout"), legend = h(".legend");
  const dots = placed.map(({ page, place, id }, i) => h("circle", {
    cx: x(place[0]), cy: y(place[1]), r: clamp(50 / Math.sqrt(placed.length), 3, 7),
    onclick: () => location.assign(page),
    onpointerenter: () => fill(readout, `${id} · ${dots[i].caption}`),
    onpointerleave: () => fill(readout),
  }));

  function colour() {
    const [name, format, valuesOf] = measures[choice.selectedIndex];
    const means = placed.map((each) => known(valuesOf(each))).map((v) => (v.length ? sum(v) / v.length : null));
    const range = known(means).length ? extent(known(means)) : [null, null], share = linear(range, [0, 1]);
    dots.forEach((dot, i) => {
      dot.style.fill = means[i] == null ? "var(--paper)" : shade(share(means[i]));
      dot.caption = `${name} ${format(means[i])}`;
    });
    fill(legend, format(range[0]), h("span", { style: `background:linear-gradient(to right in oklab,${RAMP})` }), format(range[1]));
  }
  const choice = lasting("colour", h("select", { onchange: colour }, measures.map(([name]) => h("option", name))));
  colour();
  const node = card("Map", "Recordings that sound alike lie close, whether for their behaviour, voices or room.",
    h("svg.map", { viewBox: "0 0 400 300", role: "img", "aria-label": "Map of the recordings" }, dots),
    readout, h(".controls", h("label", "Colour by ", choice), legend));
  return [node, (kept) => dots.forEach((dot, i) => dot.classList.toggle("dim", !kept.has(placed[i].id)))];
}
