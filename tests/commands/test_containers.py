"""The same speech gives the same results in any container, at any rate that its codec has."""

import media
import numpy as np
import pytest
from scipy.signal import correlate

import demeanor
from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import RecordingError
from demeanor.core.signal import RATE
from demeanor.io.audio import open_audio, read_samples

SPEECH = media.speech(9.1)
RATES = (16_000, 22_050, 32_000, 44_100, 48_000, 96_000)
VIDEO, STREAM = {"audio_from": 0}, {"container": "mpegts"}
FORMATS = {
    "16 bits.wav": (RATES, {}),
    "24 bits.wav": (RATES, {"codec": "pcm_s24le"}),
    "float.wav": (RATES, {"codec": "pcm_f32le"}),
    "no length.wav": (RATES, {}),
    "stereo.flac": (RATES, {"codec": "flac", "layout": "stereo"}),
    "layer 3.mp3": (RATES[:-1], {"codec": "mp3"}),
    "sound.m4a": (RATES, {"codec": "aac"}),
    "raw.aac": (RATES, {"codec": "aac"}),
    "video.mp4": (RATES, {"codec": "aac", **VIDEO}),
    "film.MOV": (RATES, {"codec": "pcm_s16le", **VIDEO}),
    "camcorder.MTS": (RATES[2:-1], {"codec": "ac3", "layout": "stereo", **VIDEO, **STREAM}),
    "stream.mts": (RATES, {"codec": "aac", **STREAM}),
    "dictation.wma": (RATES[:-1], {"codec": "wmav2"}),
    "opus.ogg": ((16_000, 48_000), {"codec": "libopus"}),
    "lossless.ogg": (RATES, {"codec": "flac"}),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("containers") / "séance à deux"
    folder.mkdir()
    for name, (rates, options) in FORMATS.items():
        for rate in rates:
            media.write(folder / f"é {rate} {name}", SPEECH, rate=rate, **options)
    for path in folder.glob("*no length.wav"):
        media.state_length(path, 0xFFFF_FFFF)
    return folder


def damage_of(path):
    try:
        with open_audio(path) as audio:
            return audio.damage or ""
    except RecordingError as error:
        return error.problem


def test_the_turns_and_the_emotions_are_the_same(folder):
    result = demeanor.analyze(folder, speakers=1)
    assert result.problems.empty
    times = {name: turns[["start", "end"]].to_numpy() for name, turns in result.turns.groupby("recording")}
    assert len(times) == sum(len(rates) for rates, _ in FORMATS.values())
    for name, each in times.items():
        np.testing.assert_allclose(each, times["é 16000 16 bits"], atol=0.05, err_msg=name)
    emotions = result.speakers.set_index("recording")[list(EMOTIONS)]
    assert (emotions - emotions.loc["é 16000 16 bits"]).abs().max(axis=None) < 0.05


def test_no_codec_moves_the_sound(folder):
    for path in folder.iterdir():
        delay = correlate(read_samples(path)[: 2 * RATE], SPEECH[: 2 * RATE]).argmax() - 2 * RATE + 1
        # Below 32 kHz, PyAV 19 writes an MP3 whose header leaves 529 samples of its delay unstated.
        unstated = 529 / RATE * (path.suffix == ".mp3" and int(path.name.split()[1]) < 32_000)
        assert -0.01 < delay / RATE < 0.01 + unstated, path.name


@pytest.mark.parametrize("name", sorted(FORMATS.keys() - {"no length.wav"}))
def test_a_truncated_file_is_reported_as_truncated(folder, tmp_path, name):
    for path in folder.glob(f"* {name}"):
        content = path.read_bytes()
        # An odd length never falls between a transport stream's packets.
        (tmp_path / name).write_bytes(content[: len(content) * 8 // 10 | 1])
        assert "truncated" in damage_of(tmp_path / name), path.name


@pytest.mark.parametrize("name", ["camcorder.MTS", "stream.mts"])
def test_a_stream_cut_between_packets_but_inside_a_frame_is_truncated(folder, tmp_path, name):
    content = (folder / f"é 48000 {name}").read_bytes()
    (tmp_path / name).write_bytes(content[:-188])
    assert "truncated" in damage_of(tmp_path / name)


def test_a_camcorders_longer_packets_and_a_closing_tag_are_not_damage(folder, tmp_path):
    packets = np.fromfile(folder / "é 48000 camcorder.MTS", np.uint8).reshape(-1, 188)
    np.pad(packets, ((0, 0), (4, 0))).tofile(tmp_path / "a.mts")
    (tmp_path / "a.aac").write_bytes((folder / "é 48000 raw.aac").read_bytes() + b"TAG".ljust(128))
    assert damage_of(tmp_path / "a.mts") == damage_of(tmp_path / "a.aac") == ""
