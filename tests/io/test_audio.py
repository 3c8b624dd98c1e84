import select
import socket
import tracemalloc
import wave

import media
import numpy as np
import pytest
from scipy.signal import correlate

from demeanor.core.errors import RecordingError
from demeanor.core.signal import RATE
from demeanor.io import audio as audio_module
from demeanor.io.audio import open_audio, read_samples

SPEECH = media.speech(4)


def delay_of(samples):
    return (correlate(samples, SPEECH).argmax() - len(SPEECH) + 1) / RATE


@pytest.mark.parametrize(
    ("codec", "rate", "layout"),
    [("pcm_u8", 16_000, "mono"), ("pcm_s24le", 44_100, "stereo"), ("pcm_f32le", 96_000, "7.1")],
)
def test_any_depth_rate_and_channel_count_gives_the_same_samples(tmp_path, codec, rate, layout):
    samples = read_samples(media.write(tmp_path / "a.wav", SPEECH, codec=codec, rate=rate, layout=layout))
    np.testing.assert_allclose(samples, SPEECH, atol=0.02)


@pytest.mark.parametrize(("name", "container"), [("a.mp4", None), ("a.mkv", None), ("a.mts", "mpegts")])
def test_sound_that_starts_after_the_picture_keeps_its_times(tmp_path, name, container):
    path = media.write(tmp_path / name, SPEECH, codec="aac", rate=48_000, container=container, audio_from=1.5)
    assert delay_of(read_samples(path)) == pytest.approx(1.5, abs=0.05)


@pytest.mark.parametrize("length", [0, 0x7FFF_0000, 0x7FFF_F000, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF])
def test_a_streamed_wav_with_no_length_is_whole(tmp_path, length):
    media.state_length(media.write(tmp_path / "a.wav", SPEECH), length)
    with open_audio(tmp_path / "a.wav") as audio:
        assert (len(audio), audio.damage) == (len(SPEECH), None)


@pytest.mark.parametrize("length", [10**6, 2_100_000_000, 2_500_000_000, 4_200_000_000])
def test_a_wav_that_is_shorter_than_it_states_is_truncated(tmp_path, length):
    media.state_length(media.write(tmp_path / "a.wav", SPEECH), length)
    with open_audio(tmp_path / "a.wav") as audio:
        assert "truncated: it stops at 4.0 s" in audio.damage


@pytest.mark.parametrize(("name", "options"), [("a.wav", {"rf64": "always"}), ("a.w64", {}), ("a.aiff", {})])
def test_the_formats_for_long_recordings_show_a_cut_too(tmp_path, name, options):
    codec = "pcm_s16be" if name == "a.aiff" else "pcm_s16le"
    path = media.write(tmp_path / name, SPEECH, codec=codec, options=options)
    with open_audio(path) as audio:
        assert audio.damage is None
    path.write_bytes(path.read_bytes()[:64_000])
    with open_audio(path) as audio:
        assert "truncated: it stops at 2.0 s" in audio.damage


@pytest.mark.parametrize("rate", [1, 100, 2_000_000_000])
def test_an_impossible_sample_rate_is_refused(tmp_path, rate):
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(bytes(200_000))
    with pytest.raises(RecordingError, match=f"sample rate of {rate:,} Hz"):
        open_audio(tmp_path / "a.wav")


@pytest.mark.filterwarnings("error")
def test_a_tag_that_is_not_utf8_is_no_obstacle(tmp_path):
    path = media.write(tmp_path / "a.wav", SPEECH, title="Zo?")
    path.write_bytes(path.read_bytes().replace(b"Zo?", "Zoë".encode("latin-1"), 1))
    assert len(read_samples(path)) == len(SPEECH)


PLAYLISTS = {
    "list.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{place}\n#EXT-X-ENDLIST\n",
    "list.wav": "ffconcat version 1.0\nfile '{place}'\n",
    "list.mp4": "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{place}\n",
}


@pytest.mark.parametrize("name", PLAYLISTS)
def test_a_playlist_opens_no_other_file_and_no_address(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    other = media.write(tmp_path / "other.mp3", SPEECH, codec="mp3")
    # FFmpeg's own sockets are hidden from Python, so a server of ours listens for them.
    with socket.create_server(("127.0.0.1", 0)) as server:
        for place in (other.name, other, f"http://127.0.0.1:{server.getsockname()[1]}/other.mp3"):
            (tmp_path / name).write_text(PLAYLISTS[name].format(place=place))
            with pytest.raises(RecordingError):
                open_audio(tmp_path / name)
        assert select.select([server], [], [], 0)[0] == []


def test_wild_samples_become_silence(tmp_path):
    wild = SPEECH.copy()
    wild[[10, 20, 30]] = np.nan, np.inf, 1e30
    path = media.write(tmp_path / "a.wav", SPEECH, codec="pcm_f32le", layout="stereo")
    path.write_bytes(path.read_bytes()[: -8 * len(wild)] + wild.repeat(2).tobytes())
    np.testing.assert_allclose(read_samples(path), np.where(abs(wild) < 2, wild, 0), atol=1e-6)


@pytest.mark.parametrize("layouts", [("stereo", "mono"), ("mono", "stereo")])
def test_the_channels_may_change_partway(tmp_path, layouts):
    long = np.tile(SPEECH, 3)
    parts = [media.write(tmp_path / "a.aac", long, codec="aac", layout=each).read_bytes() for each in layouts]
    (tmp_path / "a.aac").write_bytes(b"".join(parts))
    samples = read_samples(tmp_path / "a.aac")
    assert len(samples) == pytest.approx(2 * len(long), abs=0.2 * RATE)
    last = samples[-5 * RATE :]
    assert correlate(last, SPEECH).max() / np.linalg.norm(SPEECH) / np.linalg.norm(last) > 0.8


def test_too_many_channels_are_refused(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((33, 2, RATE, 0, "NONE", ""))
        file.writeframes(bytes(33 * 2 * RATE))
    with pytest.raises(RecordingError, match="33 channels; the limit is 32"):
        open_audio(tmp_path / "a.wav")


def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(audio_module, "MAX_HOURS", 1 / 3600)
    with pytest.raises(RecordingError, match="longer than the limit"):
        open_audio(media.write(tmp_path / "a.wav", SPEECH))


def test_memory_does_not_follow_the_length(tmp_path, monkeypatch):
    monkeypatch.setattr("demeanor.io.channels._BYTES_IN_MEMORY", 2**20)
    samples = np.tile(SPEECH, 75)
    path = media.write(tmp_path / "a.wav", samples)
    tracemalloc.start()
    with open_audio(path) as audio:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        np.testing.assert_allclose(audio[-100:], samples[-100:], atol=1e-4)
    assert peak < samples.nbytes / 4
