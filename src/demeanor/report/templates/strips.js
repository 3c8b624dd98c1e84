// Canvases that run along the recording's clock, and play where they are clicked.
const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", () => redrawStrips(document));

function redrawStrips(within) {
  for (const node of within.querySelectorAll(".strip")) node.redraw();
}

/** `view` is the {start, end} on show. `draw(pen, width)` works in CSS pixels. */
function strip({ view, height, label, draw }) {
  const canvas = h("canvas", { style: `height:${height}px`, role: "img", "aria-label": label });
  const head = h(".head");
  const node = h(".strip", { onclick: (event) => play(node.timeAt(event)) }, canvas, head);
  const place = () => (head.style.left = `${100 * fraction(player.time, view)}%`);
  node.timeAt = (event) => {
    const box = canvas.getBoundingClientRect();
    return view.start + ((event.clientX - box.left) / box.width) * (view.end - view.start);
  };
  node.redraw = () => {
    const width = canvas.clientWidth, pen = canvas.getContext("2d");
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    if (width) draw(pen, width);
    place();
  };
  new ResizeObserver(node.redraw).observe(canvas);
  watch(node, place);
  return node;
}

const fraction = (time, view) => (time - view.start) / (view.end - view.start);

/** The mean of the rows that touch each of `n` columns, NaN where none does. Rows' times are in hundredths. */
function columns(rows, values, view, n) {
  const totals = new Float64Array(n), counts = new Float64Array(n);
  values.forEach((value, row) => {
    if (value == null) return;
    const first = Math.round(fraction(rows.start[row] / 100, view) * n);
    const stop = Math.max(Math.round(fraction(rows.end[row] / 100, view) * n), first + 1);
    for (let column = Math.max(first, 0); column < Math.min(stop, n); column++) {
      totals[column] += value;
      counts[column]++;
    }
  });
  return totals.map((total, column) => total / counts[column]);
}

/** Call `paint(value, first, length)` for each run of equal columns, so that no seams show inside a row. */
function eachRun(values, paint) {
  for (let first = 0, stop = 1; first < values.length; first = stop++) {
    while (values[stop] === values[first]) stop++;
    if (!Number.isNaN(values[first])) paint(values[first], first, stop - first);
  }
}

function fillSpan(pen, [opens, closes], view, width, top, height, narrowest = 1) {
  const length = Math.max(((closes - opens) / (view.end - view.start)) * width, narrowest);
  pen.fillRect(fraction((opens + closes) / 2, view) * width - length / 2, top, length, height);
}
