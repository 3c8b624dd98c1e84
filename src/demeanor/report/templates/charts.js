// Small SVG charts, in a box of fixed units that the page scales.
const linear = ([low, high], [from, to]) => (value) => from + ((value - low) / (high - low || 1)) * (to - from);
const extent = (values) => values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);

function ticks([low, high]) {
  const rough = (high - low || 1) / 5, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough - 1e-9);
  const first = Math.ceil(low / step - 1e-9), last = Math.floor(high / step + 1e-9);
  return Array.from({ length: last - first + 1 }, (_, i) => +((first + i) * step).toPrecision(10));
}

/** Axes over the ranges `across` and `up`, around what `marks(x, y)` gives. */
function chart({ across, up, xLabel, yLabel }, marks) {
  const [left, right, top, bottom] = [46, 330, 10, 236];
  const x = linear(across, [left + 8, right - 8]), y = linear(up, [bottom - 8, top + 8]);
  const number = (value) => String(value).replace("-", "−");
  return h("svg.chart", { viewBox: "0 0 340 276", role: "img", "aria-label": `${yLabel} against ${xLabel}` },
    ticks(up).map((value) => [
      h("line.grid", { x1: left, x2: right, y1: y(value), y2: y(value) }),
      h("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, number(value))]),
    ticks(across).map((value) => h("text", { x: x(value), y: bottom + 14, "text-anchor": "middle" }, number(value))),
    h("text", { x: (left + right) / 2, y: 270, "text-anchor": "middle" }, xLabel),
    h("text", { transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" }, yLabel),
    marks(x, y));
}
