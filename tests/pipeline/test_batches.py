import os
import stat
import sys
import time

import media
import numpy as np
import pandas as pd
import pytest

import demeanor
from demeanor.core.emotions import EMOTIONS
from demeanor.pipeline import listening
from demeanor.pipeline.cache import Cache
from demeanor.pipeline.workers import Workers


def test_an_item_that_kills_its_worker_costs_only_itself():
    def task(item):
        return os._exit(1) if item == 2 else item * 10

    assert list(Workers(jobs=2).map(task, [1, 2, 3, 4], crashed=str)) == [10, "2", 30, 40]


def test_only_what_changed_is_decoded_again(few, monkeypatch):
    before = demeanor.analyze(few)
    opened, open_recording = [], listening.open_recording
    monkeypatch.setattr(
        listening, "open_recording", lambda each: opened.append(each.id) or open_recording(each)
    )
    pd.testing.assert_frame_equal(demeanor.analyze(few).timeline, before.timeline)
    assert opened == []
    turns = few / "synthetic_03.rttm"
    turns.write_text(turns.read_text().replace("Partner_B", "Guest"))
    assert "Guest" in set(demeanor.analyze(few).speakers["speaker"])
    assert opened == ["synthetic_03"]


def test_a_dask_cluster_gives_the_local_tables(few, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    local = demeanor.analyze(few)
    monkeypatch.setenv("DEMEANOR_CACHE", str(tmp_path / "empty"))
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        spread = demeanor.analyze(few, scheduler=cluster.scheduler_address)
    for name, table in local.tables.items():
        pd.testing.assert_frame_equal(spread.tables[name], table)


def test_the_cache_is_private_limited_and_clears_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("DEMEANOR_CACHE", str(tmp_path))
    (tmp_path / "thesis.txt").write_text("mine")
    cache = Cache.open()
    for age, key in enumerate("abc"):
        cache.data(key, lambda: "x" * 98)
        os.utime(cache.folder / f"{key}.json", (100 - age, 100 - age))
    cache.trim(used_before=time.time(), limit=250)
    assert [cache.holds(key) for key in "abc"] == [True, True, False]
    assert sys.platform == "win32" or stat.S_IMODE(cache.folder.stat().st_mode) == 0o700
    assert demeanor.cache(clear=True).megabytes == 0
    assert (tmp_path / "thesis.txt").exists()


def test_every_container_gives_the_same_turns_and_emotions(tmp_path):
    formats = {
        "reference.wav": {},
        "deep.wav": {"codec": "pcm_s24le", "rate": 96_000},
        "float.wav": {"codec": "pcm_f32le", "rate": 22_050},
        "a.flac": {"codec": "flac", "rate": 44_100, "layout": "stereo"},
        "b.mp3": {"codec": "mp3", "rate": 44_100},
        "c.m4a": {"codec": "aac"},
        "d.mp4": {"codec": "aac", "rate": 48_000, "audio_from": 0},
        "e.MOV": {"codec": "aac", "rate": 48_000, "audio_from": 0},
        "f.mts": {"codec": "ac3", "rate": 48_000, "layout": "stereo", "container": "mpegts"},
        "g.wma": {"codec": "wmav2"},
        "h.ogg": {"codec": "libopus", "rate": 48_000},
    }
    folder = tmp_path / "séance à deux"
    folder.mkdir()
    for name, options in formats.items():
        media.write(folder / name, media.speech(9.1), **options)
    result = demeanor.analyze(folder, speakers=1)
    assert result.problems.empty
    times = {name: turns[["start", "end"]].to_numpy() for name, turns in result.turns.groupby("recording")}
    for name, each in times.items():
        np.testing.assert_allclose(each, times["reference"], atol=0.05, err_msg=name)
    emotions = result.speakers.set_index("recording")[list(EMOTIONS)]
    assert (emotions - emotions.loc["reference"]).abs().max(axis=None) < 0.03


def test_results_inside_the_folder_of_recordings_are_not_recordings(tmp_path):
    media.write(tmp_path / "a.wma", media.speech(3), codec="wmav2")
    for _ in range(2):
        result = demeanor.analyze(tmp_path, out=tmp_path / "results", speakers=1)
    assert list((tmp_path / "results").rglob("*.flac"))
    assert result.speakers["recording"].tolist() == ["a"]
