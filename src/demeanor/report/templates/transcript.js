// What was said, with the line at the playhead marked.

/** The place in `turns` of the one that is being spoken, or else of the last to begin. */
function turnAt(turns, time) {
  const begun = ([opens]) => opens <= time + 0.01;
  const open = turns.findLastIndex((turn) => begun(turn) && time < turn[1]);
  return open < 0 ? turns.findLastIndex(begun) : open;
}

function transcriptLine(recording, turn) {
  const [opens, , place, text] = turn;
  return h(`li.voice${place % 3}`, { onclick: () => getSelection().isCollapsed && play(opens) },
    h("time", clock(opens)), h("p", h("strong", recording.speakers[place].speaker), " ", text), labelsOf(recording, turn));
}

/** Its `redraw` shows the turns again, once they have changed. `lineOf` draws one. */
function transcript(recording, lineOf = transcriptLine) {
  const list = h("ol.transcript", { tabindex: 0, "aria-label": "Transcript" });
  let current;
  function mark(time) {
    const line = list.children[turnAt(recording.turns, time)];
    if (line === current) return;
    current?.classList.remove("now");
    (current = line)?.classList.add("now");
    // It never moves under someone who is pointing at it, or typing in it.
    if (!line || list.matches(":hover") || list.querySelector("input:focus, textarea:focus, select:focus")) return;
    const top = line.offsetTop - list.scrollTop;
    if (top < 0 || top + line.offsetHeight > list.clientHeight) list.scrollTop = line.offsetTop - list.clientHeight / 4;
  }
  list.redraw = () => {
    const { scrollTop } = list;
    fill(list, recording.turns.map((turn) => lineOf(recording, turn))).scrollTop = scrollTop;
    if (list.isConnected) mark(player.time);
  };
  list.redraw();
  watch(list, mark);
  return list;
}

const wordsHint = ({ recogniser }) => recogniser && [badge("automatic", "fair"), ` The recogniser “${recogniser}” wrote these words, so some are wrong.`];
