// The sound, the picture, the playhead and the keyboard. With no sound, the playhead still moves.
const SKIP_SECONDS = 5, LENGTH_SLACK = 0.25;
const player = { recording: null, media: null, time: 0, until: Infinity, queue: [], watchers: new Map(), other: null };
const picture = h(".picture", { hidden: "", onclick: () => toggle() });
const trouble = h(".notice", { hidden: "", role: "alert" });

/** An element that plays `media`. It calls `fail` with a sentence, and stays silent, if the file is lost or is another. */
function mediaElement({ urls, lengths, picture }, fail) {
  const node = h(picture ? "video" : "audio", { preload: "metadata", playsinline: "" }, urls.map((src) => h("source", { src })));
  function refuse(reason) {
    node.refused = true;
    node.pause();
    fail(reason);
  }
  for (const failing of [node, node.lastChild]) {
    failing?.addEventListener("error", () => refuse("The recording has moved, or this browser cannot play it."));
  }
  node.addEventListener("loadedmetadata", () => {
    if (lengths.some((length) => Math.abs(length - node.duration) <= LENGTH_SLACK) || !isFinite(node.duration)) return;
    const [found, wanted] = [node.duration, lengths[0]].map((length) => `${clock(length)}.${Math.floor(length * 10) % 10}`);
    refuse(`This file lasts ${found}, but the one that was analysed lasts ${wanted}, so it is not played.`);
  });
  return node;
}

/** Take up a recording, which has `seconds` and `media`, in place of the last. */
function load(recording, urls = recording.media.urls) {
  const last = player.media;
  const media = mediaElement({ ...recording.media, urls }, (reason) => media === player.media && askForFile(reason));
  Object.assign(player, { recording, media });
  if (last) {
    // Emptied, so that it lets go of its file.
    fill(last).load();
    last.remove();
  }
  media.addEventListener("play", animate);
  // Animation frames stop in a hidden tab.
  media.addEventListener("timeupdate", follow);
  for (const event of ["play", "pause"]) media.addEventListener(event, () => moveTo(player.time));
  trouble.hidden = true;
  picture.hidden = !recording.media.picture && !recording.media.film;
  if (recording.media.picture) fill(picture, media);
  else fill(picture, recording.media.film && filmElement(media, recording.media.film));
  if (urls.length && !media.parentNode) document.body.append(media);
}

/** A picture that browsers cannot decode comes from the workbench as a stream of stills, which follows the sound. */
function filmElement(media, address) {
  const image = h("img", { alt: "" });
  const ask = () => media.seeking || (image.src = `${address}&at=${media.currentTime}${media.paused ? "" : "&playing=yes"}`);
  for (const event of ["loadeddata", "seeked", "playing", "pause"]) media.addEventListener(event, ask);
  media.addEventListener("emptied", () => (image.src = "data:,"));
  return image;
}

function askForFile(reason) {
  const chooser = h("input", { type: "file", onchange: () => {
    const [file] = chooser.files;
    load(player.recording, [URL.createObjectURL(file)]);
    seek(player.time);
    if (file.type === "audio/mpeg") fill(trouble, "A browser may play an MP3 some seconds from where you click.").hidden = false;
  } });
  fill(trouble, h("label", reason, " Find the right one: ", chooser)).hidden = false;
}

/** `watcher(time)` is called whenever the playhead moves, until `node` has left the page. */
function watch(node, watcher) {
  player.watchers.set(node, watcher);
}

function moveTo(time) {
  player.time = time;
  for (const [node, watcher] of player.watchers) {
    if (node.shown && !node.isConnected) player.watchers.delete(node);
    else watcher(time);
    node.shown = node.isConnected;
  }
}

function seek(time) {
  Object.assign(player, { until: Infinity, queue: [] });
  moveTo(clamp(time, 0, player.recording.seconds));
  player.media.currentTime = player.time;
}

// A play that is interrupted or has no sound is rejected, and the page already shows both.
const start = (media) => media.refused || !media.firstChild || media.play().catch(() => {});

/** Play from `time` to `until`, and then each [start, end] in `queue`. */
function play(time = player.time, until = Infinity, queue = []) {
  seek(time);
  Object.assign(player, { until, queue });
  player.other?.pause();
  start(player.media);
}

const toggle = () => (player.media.paused ? play(player.media.ended ? 0 : player.time) : player.media.pause());

function follow() {
  const { media, until, queue: [next, ...rest] } = player;
  if (media.paused) return;
  if (media.currentTime >= until && next) return play(...next, rest);
  if (media.currentTime >= until) media.pause();
  moveTo(media.currentTime);
}

function animate() {
  follow();
  if (!player.media.paused) requestAnimationFrame(animate);
}

function stepTurn(direction) {
  const starts = (player.recording.turns ?? []).map(([opens]) => opens);
  const next = direction > 0 ? starts.find((at) => at > player.time + 0.05) : starts.findLast((at) => at < player.time - 1);
  seek(next ?? (direction > 0 ? player.time : 0));
}

const KEYS = {
  " ": toggle,
  ArrowLeft: (event) => (event.shiftKey ? stepTurn(-1) : seek(player.time - SKIP_SECONDS)),
  ArrowRight: (event) => (event.shiftKey ? stepTurn(1) : seek(player.time + SKIP_SECONDS)),
};
const KEY_HELP = [["Space", "play"], ["← →", `${SKIP_SECONDS} s`], ["Shift ← →", "turn"], ["+ −", "zoom"]];

addEventListener("keydown", (event) => {
  const presses = event.key === " " && event.target.matches("button, summary");
  const types = event.target.matches("input:not([type=range]), textarea, select");
  if (presses || types || event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key] || !player.media) return;
  event.preventDefault();
  KEYS[event.key](event);
});
// Otherwise Space would press a clicked button again, and not pause.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());

function momentButton(onclick, ...label) {
  return h(player.recording?.media.urls.length === 0 ? "button.moment.silent" : "button.moment", { onclick }, label);
}

function playerBar(help = KEY_HELP) {
  const button = h("button.play", { onclick: toggle, "aria-label": "Play" });
  const time = h("output.time");
  const slider = h("input", { type: "range", step: "any", value: 0, "aria-label": "Position", oninput: () => seek(+slider.value) });
  const bar = h("footer.player", trouble, h("div", button, time, slider, keyHelp(help)));
  watch(bar, (now) => {
    button.setAttribute("aria-label", player.media.paused ? "Play" : "Pause");
    time.value = `${clock(now)} / ${clock(player.recording.seconds)}`;
    Object.assign(slider, { max: player.recording.seconds, value: now });
  });
  return bar;
}
