"""A batch loses nothing to a kill, a full disk or a lost worker."""

import os
import shutil
import signal
import sys
from pathlib import Path

import media
import numpy as np
import pandas as pd
import pytest
from running import command, files_of

import demeanor
from demeanor.listening.steps import Listener
from demeanor.listening.workers import Workers


@pytest.fixture
def pair(tmp_path):
    """Two short recordings, one of which browsers cannot play."""
    (folder := tmp_path / "in").mkdir()
    media.write(folder / "a.wav", media.speech(3))
    media.write(folder / "b.wma", media.speech(4), codec="wmav2")
    return folder


@pytest.mark.skipif(sys.platform == "win32", reason="kills a process group")
def test_twenty_kills_end_in_the_results_of_an_unbroken_run(pair, tmp_path):
    out, disk = tmp_path / "disk" / "out", tmp_path / "disk"
    demeanor.analyze(pair, out=out, speakers=1)
    unbroken = files_of(out)
    shutil.rmtree(out)
    demeanor.analyze(pair / "a.wav", out=out, speakers=1)
    earlier = files_of(out)

    arguments = "analyze", pair, "--speakers", 1, "--jobs", 1, "--out", out
    place = {"DEMEANOR_CACHE": disk / "cache", "TEST_DISK": disk}
    # Rising moments strike the worker as it caches, then the draft, then the moves into place.
    for moment in [3, 4, 6, 7, *np.sort(np.random.default_rng(0).choice(range(8, 38), 16, replace=False))]:
        assert command(*arguments, **place, TEST_FAULT=f"kill {moment}").returncode == -signal.SIGKILL, moment
        found = files_of(out).items()
        assert found <= earlier.items() or found <= unbroken.items()
    assert command(*arguments, **place).returncode == 0
    assert files_of(out) == unbroken
    assert not list(out.glob(".draft*"))


@pytest.mark.parametrize(("full", "moment"), [("cache", 2), ("out", 4), ("out", 15)])
def test_a_full_disk_is_named_and_leaves_earlier_results_whole(pair, tmp_path, full, moment):
    out = tmp_path / "out"
    demeanor.analyze(pair / "a.wav", out=out, speakers=1)
    before = files_of(out)
    cache = {"DEMEANOR_CACHE": tmp_path / "cache"} if full == "cache" else {}
    fault = {"TEST_DISK": tmp_path / full, "TEST_FAULT": f"full {moment}"}
    run = command("analyze", pair, "--speakers", 1, "--jobs", 1, "--out", out, **cache, **fault)
    assert (run.returncode, "disk is full" in run.stderr) == (2, True), run.stderr
    assert files_of(out) == before
    assert not list(out.glob(".draft*"))


def test_an_item_that_kills_its_worker_costs_only_itself():
    def task(item):
        return os._exit(1) if item == 2 else item * 10

    assert list(Workers(jobs=2).map(task, [1, 2, 3, 4], crashed=str)) == [10, "2", 30, 40]


def test_a_recording_that_crashes_is_survived_when_it_is_the_only_one_left(pair, monkeypatch):
    demeanor.analyze(pair / "a.wav", speakers=1)
    media.write(pair / "b.wma", media.speech(2.5), codec="wmav2")
    this_process = os.getpid()

    def crash(recording):
        assert os.getpid() != this_process
        os._exit(1)

    monkeypatch.setattr(Listener, "listen", staticmethod(crash))
    result = demeanor.analyze(pair, speakers=1)
    assert result.speakers["recording"].tolist() == ["a"]
    assert "crashed" in result.problems["problem"].item()


def test_a_dask_cluster_that_loses_a_worker_gives_the_local_tables(few, ratings, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    killed = tmp_path / "killed"

    class DieOnce(distributed.WorkerPlugin):
        """As a worker finishes its second recording, with others waiting and a result still in its memory."""

        done = 0

        def transition(self, key, start, finish, **_):
            self.done += key.startswith("_call") and (start, finish) == ("executing", "memory")
            if self.done == 2:
                try:
                    Path(killed).touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    def tables(**options):
        rated = ratings[ratings["recording"] <= "synthetic_06"]
        return (
            demeanor.analyze(few, **options).tables
            | demeanor.evaluate(few, rated, recipe="ridge", **options).tables
        )

    local = tables()
    monkeypatch.setenv("DEMEANOR_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("TEST_LOOPBACK", "1")
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with (
        distributed.LocalCluster(**settings, scheduler_kwargs={"dashboard": False}) as cluster,
        cluster.get_client() as client,
    ):
        client.register_plugin(DieOnce())
        spread = tables(scheduler=cluster.scheduler_address)
    assert killed.exists()
    for name, table in local.items():
        pd.testing.assert_frame_equal(spread[name], table)
