"""The command line as a whole. As in every test, an attempt to use the network is a failure."""

import os
import shutil
from pathlib import Path

import media
import pandas as pd
import pytest
import typer
from running import command, python
from typer.main import get_command
from typer.testing import CliRunner

from demeanor.cli import app
from demeanor.cli.display import finish
from demeanor.commands.demo import STUDY

LINES = """\
check rated ratings.csv
agreement ratings.csv
train rated ratings.csv --recipe ridge --out model
evaluate rated ratings.csv --recipe ridge --out evaluation
analyze new --model model --export xlsx,sav --out results
features new/synthetic_25.opus --out features.npy
similar rated --out similar
roles new --out roles
suggest rated
experiment p2-figure2 rated ratings.csv
manifold train rated --size small --epochs 1 --out manifold
emotions train corpus --network paper --epochs 1 --out emotions
emotions evaluate corpus --network paper --weights emotions
compose corpus --codes burst --couples 1 --sessions 1 --out composed
cache"""
SCRIPT = """
import multiprocessing, sys
import demeanor
multiprocessing.set_start_method("spawn")
print(len(demeanor.analyze(sys.argv[1], speakers=1, jobs=2).speakers))
"""


def test_every_command_but_download_works_with_the_network_cut(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STUDY, tmp_path / "study"))
    Path("corpus").mkdir()
    media.write("corpus/a.wav", media.speech(20))
    clips = [("a.wav", at, at + 2, at // 2, ("neutral", "anger")[at % 2]) for at in range(16)]
    table = pd.DataFrame(clips, columns=["file", "start", "end", "speaker", "emotion"])
    table.assign(split=["train"] * 8 + ["valid"] * 8).to_csv("corpus/clips.csv", index=False)
    lines = list(map(str.split, LINES.splitlines()))
    for arguments in lines:
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
    # The tutorial's test runs the demo, and the workbench has its own.
    assert {*get_command(app).commands} - {arguments[0] for arguments in lines} == {
        "download",
        "demo",
        "open",
    }


def test_a_sheet_and_a_folder_in_the_wrong_order_are_named_as_such(tmp_path):
    run = command("check", shutil.copy(STUDY / "ratings.csv", tmp_path), tmp_path)
    assert (run.returncode, "folder of recordings first" in run.stderr) == (2, True)


def test_problems_with_one_remedy_give_it_once(capsys):
    rows = [
        ("x1", "It is silent.", "Listen."),
        ("b", "b is cut.", "Copy it."),
        ("c", "c is silent.", "Listen."),
    ]
    with pytest.raises(typer.Exit):
        finish(pd.DataFrame(rows, columns=["recording", "problem", "remedy"]))
    said = "x1: It is silent.\nc is silent.\n  Listen.\nb is cut.\n  Copy it.\n3 problems.\n"
    assert capsys.readouterr().err == said


def test_the_guard_sees_a_connection_from_another_process(tmp_path):
    log = tmp_path / "connections"
    run = python("-c", "import socket; socket.getaddrinfo('localhost', 0)", TEST_CONNECTIONS=log)
    assert (run.returncode, log.read_text()) == (1, "localhost\n")


def test_help_and_features_load_only_what_they_need(tmp_path):
    assert command("--help", TEST_FORBIDDEN="numpy").returncode == 0
    features = "features", media.CONVERSATION, "--set", "lld420", "--out", tmp_path / "a.npy"
    # The first run may compile.
    assert CliRunner().invoke(app, list(map(os.fspath, features))).exit_code == 0
    run = command(*features, TEST_FORBIDDEN="pandas")
    assert run.returncode == 0, run.stderr


def test_a_console_that_lacks_a_letter_stops_nothing(tmp_path):
    (folder := tmp_path / "ćwiczenie 会话").mkdir()
    media.write(folder / "Łódź.wav", media.speech(3))
    (folder / "Łódź.vtt").write_text("WEBVTT\n\n00:00.000 --> 00:03.000\n<v 妻>你好\n", encoding="utf-8")
    (folder / "空.wav").touch()
    run = command("analyze", folder, "--export", "xlsx,sav", "--out", folder / "wyniki")
    assert (run.returncode, "?ód?" in run.stdout, "?.wav is empty" in run.stderr) == (1, True, True)
    turns = pd.read_csv(folder / "wyniki" / "turns.csv", encoding="utf-8-sig")
    assert turns[["recording", "speaker", "text"]].values.tolist() == [["Łódź", "妻", "你好"]]


def test_a_script_needs_no_main_guard_where_processes_are_spawned(tmp_path):
    for seconds in (2.1, 2.2):
        media.write(tmp_path / f"{seconds}.wav", media.speech(seconds))
    (tmp_path / "script.py").write_text(SCRIPT)
    run = python(tmp_path / "script.py", tmp_path)
    assert run.stdout.split() == ["2"], run.stderr
