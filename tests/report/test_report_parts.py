from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from media import speech, write

import demeanor
from demeanor.core.conversation import Conversation, Status, Voice
from demeanor.core.emotions import EMOTIONS
from demeanor.core.frames import Frames
from demeanor.core.recording import Recording
from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn, Turns
from demeanor.encoders.encoder import find_encoders
from demeanor.encoders.speech import Speech
from demeanor.report.codes import explain
from demeanor.report.pairs import PAIR_COLUMNS, pair_rows
from demeanor.report.playback import probe


def test_the_pair_table_gives_each_speaker_their_own_figures():
    turns = Turns([Turn(0, 10, "A"), Turn(9, 14, "B"), Turn(16, 21, "A")])
    silent = Frames(np.empty((0, len(EMOTIONS))), np.empty(0), np.empty(0), EMOTIONS)
    voices = {name: Voice(turns.alone(name), 30, -25, Status.OK, {"tone": silent}) for name in "AB"}
    conversation = Conversation(Recording("r", (Path("r.wav"),)), "", 30, turns, "", True, voices)
    table = pd.DataFrame(pair_rows(conversation), columns=PAIR_COLUMNS)
    columns = (
        "speaker partner talk_seconds talk_share interruptions_per_minute response_latency_seconds follows"
    )
    assert table[columns.split()].to_numpy().tolist() == [
        ["A", "B", 15, 0.75, 0, 2, "too little to tell"],
        ["B", "A", 5, 0.25, 2, -1, "too little to tell"],
    ]


def test_rated_stretches_are_their_own_course():
    rows = [
        {
            "speaker": "A",
            "code": "warmth",
            "score": score,
            "status": status,
            "start": start,
            "end": start + 30,
        }
        for start, score, status in [(0, 2, "ok"), (30, None, "too little speech"), (60, 6, "ok")]
    ]
    (entry,) = explain(None, None, rows)
    assert (entry["score"], entry["low"], entry["status"]) == (4, None, "ok")
    assert (entry["raised"], entry["lowered"]) == ([[60, 90, 1]], [[0, 30, -1]])


def test_samples_are_whole_windows_on_the_clock_of_the_file():
    sound = np.tile(speech(), 8)
    (sampler,) = find_encoders(["manifold-samples"])
    frames = sampler(Speech(sound, Spans([(1, 11), (30, 51)])))
    assert np.column_stack([frames.start, frames.end]).tolist() == [[4, 9], [43, 48]]
    assert len(sampler(Speech(sound[: RATE // 2], Spans([(0, 0.5)])))) == 0


@pytest.mark.parametrize(
    ("name", "settings", "plays"),
    [
        ("a.WAV", {}, True),
        ("a.mp3", {"codec": "libmp3lame"}, False),
        ("a.mp4", {"codec": "aac", "audio_from": 0}, True),
        ("a.mp4", {"codec": "aac", "audio_from": 0.5}, False),
        ("a.wav", {"codec": "adpcm_ms"}, False),
        ("a.wav", {"layout": "quad"}, False),
        ("a.m4a", {"codec": "alac"}, False),
        ("a.wma", {"codec": "wmav2", "rate": 44_100}, False),
    ],
)
def test_what_browsers_play_depends_on_the_codec_too(tmp_path, name, settings, plays):
    path = write(tmp_path / name, speech(1), **settings)
    assert probe(Recording("a", (path,))).sound == plays
    assert not probe(Recording("a", (path, path))).sound


def test_a_figure_draws_its_table_and_gives_the_same_bytes_each_time(tmp_path):
    table = pd.DataFrame(
        {"recipe": "auto", "code": ["a", "a", "$\\b$"], "rating": [1, 2, 3], "score": [4, 5, 6]}
    )
    for name in ("first", "second"):
        figure = demeanor.plots.model_against_coders(table)
        demeanor.plots.save_figure(figure, tmp_path / name)
    assert [axes.lines[-1].get_xydata().tolist() for axes in figure.axes] == [[[1, 4], [2, 5]], [[3, 6]]]
    for suffix in ("svg", "pdf"):
        assert (tmp_path / f"first.{suffix}").read_bytes() == (tmp_path / f"second.{suffix}").read_bytes()


def test_the_timeline_figure_has_the_arousal_of_each_speaker_of_one_recording():
    who = {"recording": ["r", "r", "other"], "speaker": ["A", "B", "C"], "start": [0, 1, 0], "end": [1, 2, 1]}
    table = pd.DataFrame(who | dict.fromkeys(EMOTIONS, 1 / 7))
    with pytest.raises(demeanor.DemeanorError, match="analyze"):
        demeanor.plots.timeline(table, "r")
    figure = demeanor.plots.timeline(table := table.assign(arousal=[0.2, 0.7, 0], pitch_hz=120), "r")
    heights = {axes.get_title("left"): axes.patches[0].get_height() for axes in figure.axes[::2]}
    assert heights == {"A": 0.2, "B": 0.7}
    with pytest.raises(demeanor.DemeanorError, match="no recording 'x'"):
        demeanor.plots.timeline(table, "x")


@pytest.mark.filterwarnings("error")
def test_long_labels_leave_room_for_the_axes_and_stay_in_the_figure():
    long = ["Native Hawaiian or Other Pacific Islander", "x" * 200, "White"]
    figures = (
        "correlation correlation_low correlation_high baseline coder_vs_rest model_vs_rest bias mean_error"
    )
    table = pd.DataFrame({"recipe": "auto", "code": long, "attribute": "race", "subgroup": long, "n": 9})
    table = table.assign(**dict.fromkeys([*figures.split(), "rating", "score", "rated"], (0.1, 0.2, 0.3)))
    for name in ("subgroups", "verdicts", "model_against_coders", "learning_curves"):
        figure = getattr(demeanor.plots, name)(table)
        figure.draw_without_rendering()
        assert min(axes.bbox.width for axes in figure.axes) > 1.5 * figure.dpi
        drawn = figure.get_tightbbox()
        assert drawn.x0 >= 0 and drawn.x1 <= figure.get_figwidth()
