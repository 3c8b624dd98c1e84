// Each code's score and interval, its course through the recording, and the moments that moved it.
const COURSE_HEIGHT = 64, LONGEST_QUOTE = 240;

function scoreCard(scale) {
  const entries = data.codes.filter(({ code }) => code === scale.code);
  const hint = entries.some(({ course }) => course) &&
    h("p.hint", "Bars rise where the speech pushed the score up.", data.recogniser && " The words are automatic.");
  return card([scale.code, badge(scale.verdict)], scale.reason, entries.map((entry) => scoreRow(entry, scale)), hint);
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

/** A turn has no times for its words, so they are taken to be evenly spaced, with two more on either side. */
function wordsBehind([opens, closes], speaker) {
  const own = data.turns.filter((turn) => turn[3] && turn[0] < closes && turn[1] > opens && [data.speakers[turn[2]].speaker, ""].includes(speaker));
  const quote = own.map(([start, end, , text]) => {
    const words = text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]\s*|\S+\s*/gu), at = (time) => (words.length * (time - start)) / (end - start);
    const first = Math.max(Math.floor(at(opens)) - 2, 0), stop = Math.ceil(at(closes)) + 2;
    return `${first > 0 ? "…" : ""}${words.slice(first, stop).join("").trim()}${stop < words.length ? "…" : ""}`;
  }).join(" ");
  return quote.length > LONGEST_QUOTE ? `${quote.slice(0, LONGEST_QUOTE)}…` : quote;
}

function momentList(kind, entry, digits) {
  const moments = entry[kind].map(([opens, closes, effect]) => {
    const decimals = clamp(Math.ceil(-Math.log10(Math.abs(effect))), digits + 1, 5), said = wordsBehind([opens, closes], entry.speaker);
    const button = momentButton(() => play(opens, closes), clock(opens), h("small", signed(effect, decimals)));
    watch(button, (time) => button.classList.toggle("now", time >= opens && time < closes));
    return said ? h("p.quoted", button, h("q", said)) : button;
  });
  return h(`.moments.${kind}`, h("span", `${kind} it`), h("div", moments));
}
