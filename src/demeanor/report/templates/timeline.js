// A lane for each speaker: their turns, their arousal, any emotion that stands out, their pitch, speech rate and labels.
const SHORTEST_VIEW = 10, TURN_ROW = 16, SEMITONES = 5, FASTEST = 8;
const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];

/** Each has a `name`, a `height`, a `figure` for a speaker, what it `tells` of a moment, and draws within its height. */
function rowsFor(recording, speaker) {
  const has = (column) => recording.sound?.[column]?.some((value) => value != null);
  return [
    has("arousal") && { name: "arousal", height: 60, figure: (row) => row.arousal != null && fixed(row.arousal), draw: bars("arousal", 100, "accent"),
      tells: ({ arousal }) => arousal != null && `arousal ${fixed(arousal / 100)}` },
    has("emotion") && { name: "emotion", height: 16, draw: drawEmotions, tells: ({ emotion }) => EMOTIONS[emotion],
      key: EMOTIONS.filter((_, place) => recording.sound.emotion.includes(place)).map((name) => [name, data.colours[name]]) },
    has("pitch") && { name: "pitch", height: 30, figure: (row) => row.pitch_hz != null && `${Math.round(row.pitch_hz)} Hz`, draw: drawPitch,
      tells: ({ pitch }) => pitch > 0 && `${pitch} Hz` },
    has("rate") && { name: "speech rate", height: 22, figure: (row) => row.speech_rate != null && `${fixed(row.speech_rate, 1)}/s`,
      draw: bars("rate", 10 * FASTEST, "faint"), tells: ({ rate }) => rate != null && `${fixed(rate / 10, 1)} syllables a second` },
    ...labelRows(recording, speaker),
  ].filter(Boolean);
}

/** The rows of `sound` that begin in a speaker's turns, so that they go with a turn that is corrected. */
function soundOf({ sound, turns }, place) {
  const own = turns.filter((turn) => turn[2] === place), rows = [];
  let next = 0, reach = -1;
  sound?.start.forEach((start, row) => {
    const time = (start + 3) / 100;
    for (; own[next]?.[0] <= time; next++) reach = Math.max(reach, own[next][1]);
    if (time < reach) rows.push(row);
  });
  return Object.fromEntries(Object.entries(sound ?? { start: [] }).map(([name, values]) => [name, rows.map((row) => values[row])]));
}

function timelineCard(recording) {
  const view = { start: 0, end: recording.seconds }, readout = h("p.readout"), lanes = h("div");
  const axis = strip({ view, height: 20, label: "Time", draw: (pen, width) => drawAxis(pen, width, view) });

  function lane(speaker, place) {
    const sound = soundOf(recording, place), rows = rowsFor(recording, speaker.speaker);
    const node = strip({
      view, height: TURN_ROW + sum(rows.map(({ height }) => height)), label: `Turns and voice of ${speaker.speaker}`,
      draw(pen, width) {
        pen.fillStyle = theme("slate");
        for (const turn of recording.turns) if (turn[2] === place) fillSpan(pen, turn, view, width, 6, 5);
        pen.translate(0, TURN_ROW);
        for (const { height, draw } of rows) {
          draw(pen, { width, height: height - 3, view }, sound);
          pen.translate(0, height);
        }
      },
    });
    node.addEventListener("pointermove", (event) => {
      const time = node.timeAt(event), row = sound.start.findLastIndex((start) => start <= time * 100);
      const heard = sound.end?.[row] >= time * 100 ? Object.fromEntries(Object.entries(sound).map(([name, values]) => [name, values[row]])) : {};
      fill(readout, [clock(Math.max(time, 0)), speaker.speaker, ...rows.map(({ tells }) => tells(heard, time))].filter(Boolean).join(" · "));
    });
    node.addEventListener("pointerleave", () => fill(readout));
    const names = rows.map(({ name, height, figure }) => h(name === "arousal" ? "li.chief" : "li", { style: `height:${height}px` }, h("span", { title: name }, name), figure?.(speaker)));
    return h(".lane", h("ul", h("li.who", { title: speaker.speaker }, speaker.speaker), names), node);
  }

  function look(length, before) {
    view.start = clamp(player.time - before * length, 0, recording.seconds - length);
    view.end = view.start + length;
    redrawStrips(node);
  }
  const zoom = (factor) => look(Math.min(Math.max((view.end - view.start) * factor, SHORTEST_VIEW), recording.seconds), 0.5);
  const closer = () => zoom(1 / 3), further = () => zoom(3);
  Object.assign(KEYS, { "+": closer, "=": closer, "-": further });
  watch(lanes, (time) => (time < view.start || time > view.end + 0.1) && look(view.end - view.start, 0.1));

  const buttons = h(".zoom",
    h("button", { onclick: further, "aria-label": "Zoom out" }, "−"),
    h("button", { onclick: closer, "aria-label": "Zoom in" }, "+"));
  const sounded = recording.sound?.start.length > 0;
  const keys = new Map(recording.speakers.flatMap(({ speaker }) => rowsFor(recording, speaker)).map(({ name, key }) => [name, key ?? []]));
  const key = [[...keys].map(([name, entries]) => colourKey(entries, name)), sounded && !keys.has("emotion") && h("p.key", "No emotion stands out.")];
  const hint = [sounded && "Arousal runs from 0, subdued, to 1, agitated. It is how a voice sounds, not what was felt.", recording.media.urls.length && "Click to listen."].filter(Boolean).join(" ");
  const node = card(sounded ? "Who spoke, and how they sounded" : "Who spoke", hint, h(".lane.axis", buttons, axis), lanes, h(".under", readout, key));
  node.redraw = () => fill(lanes, recording.speakers.map(lane));
  node.redraw();
  return node;
}

/** Bars on a fixed scale, which the band behind them spans, so that a calm recording looks calm. */
const bars = (column, most, colour) => (pen, { width, height, view }, sound) => {
  pen.fillStyle = theme("wash");
  pen.fillRect(0, 0, width, height);
  pen.fillStyle = theme(colour);
  eachRun(columns(sound, sound[column], view, width), (value, left, length) =>
    pen.fillRect(left, height, length - (length > 5), -Math.max(Math.min(value / most, 1) * height, 1)));
};

function drawEmotions(pen, { width, height, view }, sound) {
  sound.emotion.forEach((emotion, row) => {
    pen.fillStyle = data.colours[EMOTIONS[emotion]];
    if (emotion != null) fillSpan(pen, [sound.start[row] / 100, sound.end[row] / 100], view, width, 2, height - 2, 2);
  });
}

/** In semitones, about a line at the speaker's own median. */
function drawPitch(pen, { width, height, view }, sound) {
  const voiced = sound.pitch.filter(Boolean).sort((a, b) => a - b), median = voiced[voiced.length >> 1];
  pen.fillStyle = theme("line");
  pen.fillRect(0, Math.round(height / 2), width, 1);
  pen.fillStyle = theme("slate");
  eachRun(columns(sound, sound.pitch.map((hertz) => hertz && 12 * Math.log2(hertz / median)), view, width), (step, left, length) =>
    pen.fillRect(left, (height / 2) * (1 - clamp(step / SEMITONES, -1, 1)) - 0.5, length - (length > 5), 2));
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
