// Each code's score and interval, its course through the recording, and the moments that moved it.
const COURSE_HEIGHT = 64;

function scoreCard(scale) {
  const entries = data.codes.filter(({ code }) => code === scale.code);
  const hint = entries.some(({ course }) => course) && "Bars rise where the speech pushed the score up.";
  return card([scale.code, badge(scale.verdict)], hint, entries.map((entry) => scoreRow(entry, scale)));
}

function departures({ values }) {
  const mean = sum(values) / values.length;
  return values.map((value) => value - mean);
}

function scoreRow(entry, scale) {
  const digits = digitsOf(scale);
  const warning = !["ok", scale.verdict].includes(entry.status) && badge(entry.status);
  const who = h("h3", entry.speaker || "Whole recording");
  if (entry.score == null) return h(".score", h("div", who, h("p.figure", MISSING)), h("p", "No score: ", warning));
  const range = entry.stretches
    ? `mean of ${entry.stretches} ${entry.stretches === 1 ? "stretch" : "stretches"}`
    : `${fixed(entry.low, digits)} to ${fixed(entry.high, digits)} (90%)`;
  const figure = h("p.figure", fixed(entry.score, digits), h("small", range));
  const moments = ["raised", "lowered"].filter((kind) => entry[kind].length).map((kind) => momentList(kind, entry, digits));
  return h(".score",
    h("div", who, figure, gauge(entry, scale.limits), warning),
    h("div", moments.length ? [courseStrip(entry), moments] : h("p.hint", "No moment scored differently from the rest.")));
}

function gauge({ score, low, high }, [least, most]) {
  const at = (value) => clamp((100 * ((value ?? score) - least)) / (most - least || 1), 0, 100);
  const band = h("span.band", { style: `left:${at(low)}%;right:${100 - at(high)}%` });
  return h(".gauge", h("span", +least.toFixed(2)), h(".track", band, h("span.dot", { style: `left:${at(score)}%` })), h("span", +most.toFixed(2)));
}

function courseStrip({ course, raised, lowered, speaker, code }) {
  const view = { start: 0, end: data.seconds }, middle = COURSE_HEIGHT / 2;
  // Narrow columns would show the noise of single seconds in a long recording.
  const column = course.values.length > 200 ? 4 : 1;
  const draw = (pen, width) => {
    const heights = columns(course, departures(course), view, Math.floor(width / column));
    const tallest = heights.reduce((most, height) => Math.max(most, Math.abs(height) || 0), 1e-6);
    for (const [moments, colour] of [[raised, "raised"], [lowered, "lowered"]]) {
      pen.fillStyle = theme(colour);
      for (const moment of moments) {
        pen.globalAlpha = 0.12;
        fillSpan(pen, moment, view, width, colour === "raised" ? 0 : middle, middle, 8);
        pen.globalAlpha = 1;
        fillSpan(pen, moment, view, width, colour === "raised" ? 0 : COURSE_HEIGHT - 2, 2, 8);
      }
    }
    eachRun(heights, (height, left, length) => {
      pen.fillStyle = theme(height > 0 ? "raised" : "lowered");
      pen.fillRect(left * column, middle, Math.max(length * column - 1, 1), (-height / tallest) * (middle - 6));
    });
    pen.fillStyle = theme("muted");
    pen.fillRect(0, middle - 0.5, width, 1);
  };
  return strip({ view, height: COURSE_HEIGHT, label: `Course of ${code} for ${speaker}`, draw });
}

function momentList(kind, entry, digits) {
  const buttons = entry[kind].map(([opens, closes, effect]) => {
    const decimals = clamp(Math.ceil(-Math.log10(Math.abs(effect))), digits + 1, 5);
    const button = momentButton(() => play(opens, closes), clock(opens), h("small", signed(effect, decimals)));
    const said = data.turns.filter((turn) => turn[0] < closes && turn[1] > opens).map((turn) => turn[3]);
    button.title = said.join(" ").trim().slice(0, 300);
    watch(button, (time) => button.classList.toggle("now", time >= opens && time < closes));
    return button;
  });
  return h(`.moments.${kind}`, h("span", `${kind} it`), buttons);
}
