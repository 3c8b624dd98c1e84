// A lane for each speaker: their turns, and a row for each emotion.
const ROW = 16, SHORTEST_VIEW = 10;
const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];

function timelineCard() {
  const view = { start: 0, end: data.seconds };
  const readout = h("p.readout"), strips = [];
  const lanes = data.speakers.map((speaker, place) => {
    const lane = strip({
      view, height: ROW * (1 + EMOTIONS.length), label: `Turns and emotions of ${speaker.speaker}`,
      draw: (pen, width) => drawLane(pen, width, view, place),
    });
    lane.addEventListener("pointermove", (event) => fill(readout, describe(place, lane.timeAt(event))));
    lane.addEventListener("pointerleave", () => fill(readout));
    strips.push(lane);
    const names = EMOTIONS.map((emotion) => h("li", h("span", emotion), h("span", percent(speaker[emotion]))));
    return h(".lane", h("ul", h("li.who", { title: speaker.speaker }, speaker.speaker), names), lane);
  });
  const axis = strip({ view, height: 20, label: "Time", draw: (pen, width) => drawAxis(pen, width, view) });

  function look(length, before) {
    view.start = clamp(player.time - before * length, 0, data.seconds - length);
    view.end = view.start + length;
    for (const each of [axis, ...strips]) each.redraw();
  }
  const zoom = (factor) => look(clamp((view.end - view.start) * factor, SHORTEST_VIEW, data.seconds), 0.5);
  const closer = () => zoom(1 / 3), further = () => zoom(3);
  Object.assign(KEYS, { "+": closer, "=": closer, "-": further });
  watch(axis, (time) => (time < view.start || time > view.end + 0.1) && look(view.end - view.start, 0.1));

  const buttons = h(".zoom",
    h("button", { onclick: further, "aria-label": "Zoom out" }, "−"),
    h("button", { onclick: closer, "aria-label": "Zoom in" }, "+"));
  const hint = `Darker is more probable. It is how a voice sounds, not what was felt.${data.media.urls.length ? " Click to listen." : ""}`;
  return card("Who spoke, and how they sounded", hint, h(".lane.axis", buttons, axis), lanes, readout);
}

function drawLane(pen, width, view, place) {
  pen.fillStyle = theme("slate");
  for (const turn of data.turns) if (turn[2] === place) fillSpan(pen, turn, view, width, 5, ROW - 10);
  const rows = data.emotions[place], [faintest, darkest] = data.shaded;
  EMOTIONS.forEach((emotion, lane) => {
    pen.fillStyle = data.colours[emotion];
    eachRun(columns(rows, rows.values[lane], view, width), (share, left, length) => {
      pen.globalAlpha = Math.min(Math.max((share / 100 - faintest) / (darkest - faintest), 0.04), 1);
      pen.fillRect(left, ROW * (lane + 1), length, ROW - 1);
    });
  });
}

function drawAxis(pen, width, view) {
  const step = TICKS.find((seconds) => (seconds / (view.end - view.start)) * width > 64) ?? TICKS.at(-1);
  pen.font = `11px ${theme("font")}`;
  for (let time = Math.ceil(view.start / step) * step; time < view.end; time += step) {
    const left = Math.round(fraction(time, view) * width);
    pen.fillStyle = theme("line");
    pen.fillRect(left, 4, 1, 16);
    pen.fillStyle = theme("muted");
    if (left + 4 + pen.measureText(clock(time)).width < width) pen.fillText(clock(time), left + 4, 14);
  }
}

function describe(place, time) {
  const rows = data.emotions[place], row = rows.start.findLastIndex((opens) => opens <= time * 100);
  const heard = row < 0 || rows.end[row] < time * 100 ? [] : EMOTIONS.map((name, i) => [rows.values[i][row], name]);
  const leading = heard.sort(([a], [b]) => b - a).slice(0, 3).map(([share, name]) => `${name} ${share}%`);
  return [clock(Math.max(time, 0)), data.speakers[place].speaker, ...leading].join(" · ");
}
