"""The sound that a page really plays after a seek, in each format. The clock can look right while that is wrong."""

import numpy as np
import pytest
from media import speech, write

import demeanor
from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples

SECONDS, SOUGHT = 60, 47.3
FORMATS = {
    "wave.wav": {},
    "lossless.flac": {"codec": "flac"},
    "variable.mp3": {"codec": "libmp3lame", "codec_options": {"flags": "+qscale", "global_quality": "472"}},
    "aac.m4a": {"codec": "aac"},
    "ogg.opus": {"codec": "libopus"},
    "web.webm": {"codec": "libopus"},
    "video.mp4": {"codec": "aac", "audio_from": 0},
    "late.mp4": {"codec": "aac", "audio_from": 0.8},
}
_TAP = """(async () => {
  const media = document.querySelector("audio, video"), wait = () => new Promise((done) => setTimeout(done, 10));
  while (media.readyState < 2 || media.seeking) await wait();
  const recorder = new MediaRecorder(new MediaStream(media.captureStream().getAudioTracks())), from = media.currentTime;
  recorder.start();
  document.querySelector(".play").click();
  while (media.currentTime < from + 0.5) await wait();
  recorder.stop();
  const { data } = await new Promise((done) => (recorder.ondataavailable = done));
  return [...new Uint8Array(await data.arrayBuffer())];
})()"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """After a little speech, a tone that rises by 50 Hz a second tells the time. Hiss varies the bit rate."""
    folder, time = tmp_path_factory.mktemp("formats"), np.arange(SECONDS * RATE) / RATE
    sound = 0.3 * np.sin(2 * np.pi * (300 * time + 25 * time**2))
    sound += 0.05 * np.random.default_rng(0).normal(size=len(time)) * (time % 14 < 4)
    sound[: 4 * RATE] = speech(4)
    for name, settings in FORMATS.items():
        path = write(folder / name, sound.astype(np.float32), **settings)
        path.with_suffix(".csv").write_text("start,end,speaker\n0,4,A\n")
    demeanor.analyze(folder, out=folder / "out", jobs=1)
    return folder


def time_told(samples):
    tenth = samples[np.argmax(abs(samples) > 0.1) :][RATE // 20 :][: RATE // 10]
    return abs(np.fft.rfft(tenth * np.hanning(len(tenth)), 4 * RATE)).argmax() / 4 / 50


@pytest.mark.parametrize("name", FORMATS)
def test_a_page_plays_the_sound_that_was_analysed_at_that_time(either_page, folder, name, tmp_path):
    either_page.goto((folder / "out" / "pages" / name).with_suffix(".html").as_uri() + f"#t={SOUGHT}")
    if FORMATS[name].get("codec") == "aac" and not either_page.evaluate(
        "new Audio().canPlayType('audio/aac')"
    ):
        pytest.skip("Firefox decodes AAC with the system's FFmpeg libraries")
    either_page.click("h1")
    (tmp_path / "played.webm").write_bytes(bytes(either_page.evaluate(_TAP)))
    analysed = read_samples(folder / name)[int(SOUGHT * RATE) :]
    assert time_told(read_samples(tmp_path / "played.webm")) == pytest.approx(time_told(analysed), abs=0.1)
