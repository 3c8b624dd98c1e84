// The sound, the playhead and the keyboard. With no sound, the playhead still moves.
const SKIP_SECONDS = 5;
const audio = soundFrom(data.sound);
const player = { time: 0, until: Infinity, watchers: [], other: null };

function soundFrom(urls) {
  return h("audio", { preload: "metadata" }, urls.map((src) => h("source", { src })));
}

function watch(watcher) {
  player.watchers.push(watcher);
}

function moveTo(time) {
  player.time = time;
  for (const watcher of player.watchers) watcher(time);
}

function seek(time) {
  player.until = Infinity;
  moveTo(clamp(time, 0, data.seconds));
  audio.currentTime = player.time;
}

// A play that is interrupted or has no sound is rejected, and the bar already shows both.
const start = (sound) => sound.play().catch(() => {});

function play(time = player.time, until = Infinity) {
  seek(time);
  player.until = until;
  player.other?.pause();
  if (data.sound.length) start(audio);
}

const toggle = () => (audio.paused ? play(audio.ended ? 0 : player.time) : audio.pause());

function follow() {
  if (audio.paused) return;
  if (audio.currentTime >= player.until) audio.pause();
  moveTo(audio.currentTime);
}

function animate() {
  follow();
  if (!audio.paused) requestAnimationFrame(animate);
}

function stepTurn(direction) {
  const starts = data.turns.map(([opens]) => opens);
  const next = direction > 0 ? starts.find((at) => at > player.time + 0.05) : starts.findLast((at) => at < player.time - 1);
  seek(next ?? (direction > 0 ? player.time : 0));
}

const KEYS = {
  " ": toggle,
  ArrowLeft: (event) => (event.shiftKey ? stepTurn(-1) : seek(player.time - SKIP_SECONDS)),
  ArrowRight: (event) => (event.shiftKey ? stepTurn(1) : seek(player.time + SKIP_SECONDS)),
};

addEventListener("keydown", (event) => {
  const presses = event.key === " " && event.target.matches("button, summary, [type=file]");
  if (presses || event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key](event);
});
// Otherwise Space would press a clicked button again, and not pause.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());

function momentButton(onclick, ...label) {
  return h(data.sound.length ? "button.moment" : "button.moment.silent", { onclick }, label);
}

function playerBar() {
  const button = h("button.play", { onclick: toggle, "aria-label": "Play" });
  const time = h("output.time");
  const slider = h("input", {
    type: "range", max: data.seconds, step: "any", value: 0, "aria-label": "Position",
    oninput: () => seek(+slider.value),
  });
  const chooser = h("input", { type: "file", onchange: () => {
    audio.src = URL.createObjectURL(chooser.files[0]);
    lost.hidden = true;
  } });
  const lost = h("label.notice", { hidden: "" }, "The recording has moved, or this browser cannot play it. Find it: ", chooser);
  const showLost = () => { lost.hidden = false; audio.pause(); };
  for (const failing of [audio, audio.lastChild]) failing.addEventListener("error", showLost);
  for (const event of ["play", "pause"]) {
    audio.addEventListener(event, () => button.setAttribute("aria-label", audio.paused ? "Play" : "Pause"));
  }
  audio.addEventListener("play", animate);
  // Animation frames stop in a hidden tab.
  audio.addEventListener("timeupdate", follow);
  watch((now) => {
    time.value = `${clock(now)} / ${clock(data.seconds)}`;
    slider.value = now;
  });
  const keys = [["Space", "play"], ["← →", `${SKIP_SECONDS} s`], ["Shift ← →", "turn"], ["+ −", "zoom"]];
  const help = h("span.keys", keys.map(([key, meaning]) => h("span", h("kbd", key), ` ${meaning}`)));
  return h("footer.player", lost, h("div", button, time, slider, help), audio);
}
