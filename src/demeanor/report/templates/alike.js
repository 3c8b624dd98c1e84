// The samples of other recordings that lie nearest, in the manifold, to the one at the playhead.
const MOST_ALIKE = 4, LONGEST_SAMPLE = 12;

function alikeCard() {
  const body = h(".alike", h("button", { onclick: search }, "Search the other recordings"));
  function search() {
    const onerror = () => fill(body, h("p.notice", `${data.samples} is no longer beside this page.`));
    document.head.append(h("script", { src: data.samples, onload: () => followAlike(body), onerror }));
  }
  return card("Moments that sound like this one", "Likeness of sound, which includes the voice and the room.", body);
}

function followAlike(body) {
  const { voices, axes, points } = window.samples;
  const bytes = atob(points), values = new Int8Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) values[i] = bytes.charCodeAt(i);
  const samples = voices.flatMap(([id, speaker, times]) => times.map(([opens, closes]) => ({ id, speaker, opens, closes })));
  samples.forEach((sample, row) => (sample.offset = row * axes));
  const own = samples.filter(({ id }) => id === data.id);

  function nearestTo(here) {
    const best = new Map();
    for (const sample of samples) {
      let distance = 0;
      for (let i = 0; i < axes; i++) distance += (values[here.offset + i] - values[sample.offset + i]) ** 2;
      if (sample.id !== data.id && !(best.get(sample.id)?.distance <= distance)) best.set(sample.id, { ...sample, distance });
    }
    return [...best.values()].sort((a, b) => a.distance - b.distance).slice(0, MOST_ALIKE);
  }

  let shown;
  function update(time) {
    const gap = ({ opens, closes }) => Math.max(opens - time, time - closes, 0) + Math.abs(opens - time) / 1000;
    const here = own.reduce((a, b) => (gap(b) < gap(a) ? b : a));
    if (here === shown) return;
    shown = here;
    const first = h("li", momentButton(() => play(here.opens, endOf(here)), clock(here.opens)), h("strong", "This one"), h("span", here.speaker));
    fill(body, h("ul", first, nearestTo(here).map(alikeItem)));
  }
  watch(body, update);
  update(player.time);
}

// Five seconds of one person's speech may straddle a long turn of another's.
const endOf = ({ opens, closes }) => Math.min(closes, opens + LONGEST_SAMPLE);

function alikeItem(sample) {
  const [page, media] = extras.link?.(sample.id, ...window.samples.links[sample.id]) ?? window.samples.links[sample.id];
  const state = h("div", { role: "alert" });
  function listen() {
    player.media.pause();
    player.other?.pause();
    const sound = (player.other = mediaElement({ ...media, picture: false }, (reason) => fill(state, h("p.notice", reason))));
    fill(state, sound);
    sound.currentTime = sample.opens;
    sound.addEventListener("timeupdate", () => sound.currentTime >= endOf(sample) && sound.pause());
    start(sound);
  }
  const link = h("a", { href: `${page}#t=${sample.opens}` }, sample.id);
  return h("li", momentButton(listen, clock(sample.opens)), link, h("span", sample.speaker), state);
}
