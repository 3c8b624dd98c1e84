import tracemalloc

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


@pytest.mark.parametrize("length", [0, 0xFFFF_FFFF])
def test_a_streamed_wav_with_no_length_is_whole(tmp_path, length):
    data = bytearray(media.write(tmp_path / "a.wav", SPEECH).read_bytes())
    for place in (4, data.index(b"data") + 4):
        data[place : place + 4] = length.to_bytes(4, "little")
    (tmp_path / "a.wav").write_bytes(data)
    with open_audio(tmp_path / "a.wav") as audio:
        assert (len(audio), audio.damage) == (len(SPEECH), None)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.wav", "pcm_s16le"),
        ("a.flac", "flac"),
        ("a.mp3", "mp3"),
        ("a.m4a", "aac"),
        ("a.ogg", "libopus"),
        ("a.wma", "wmav2"),
    ],
)
def test_a_truncated_file_is_reported_as_truncated(tmp_path, name, codec):
    path = media.write(tmp_path / name, SPEECH, codec=codec)
    with open_audio(path) as audio:
        assert audio.damage is None
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    try:
        with open_audio(path) as audio:
            message = audio.damage
    except RecordingError as error:
        message = error.problem
    assert "truncated" in message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{path}\n#EXT-X-ENDLIST\n"),
        ("list.wav", "ffconcat version 1.0\nfile other.mp3\n"),
    ],
)
def test_a_playlist_cannot_open_another_file(tmp_path, name, text):
    other = media.write(tmp_path / "other.mp3", SPEECH, codec="mp3")
    (tmp_path / name).write_text(text.format(path=other))
    with pytest.raises(RecordingError):
        open_audio(tmp_path / name)


def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(audio_module, "MAX_HOURS", 1 / 3600)
    with pytest.raises(RecordingError, match="longer than the limit"):
        open_audio(media.write(tmp_path / "a.wav", SPEECH))


def test_memory_does_not_follow_the_length(tmp_path, monkeypatch):
    monkeypatch.setattr(audio_module, "_BYTES_IN_MEMORY", 2**20)
    samples = np.tile(SPEECH, 75)
    path = media.write(tmp_path / "a.wav", samples)
    tracemalloc.start()
    with open_audio(path) as audio:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        np.testing.assert_allclose(audio[-100:], samples[-100:], atol=1e-4)
    assert peak < samples.nbytes / 4
