"""A rerun redoes what has changed, and nothing else."""

import shutil

import media
import pandas as pd
import pytest
from running import files_of

import demeanor
from demeanor.commands import analyze as command
from demeanor.commands.demo import STUDY
from demeanor.listening import sound
from demeanor.listening.workers import Workers
from demeanor.report import analysis as report
from demeanor.report import annotations, tables


@pytest.fixture
def redone(monkeypatch):
    """The ids of the recordings that each step worked on, all in this process."""
    monkeypatch.setattr(Workers, "map", lambda _, task, items, *__, **___: map(task, items))
    seen = {}

    def spy(module, name, step, id_of):
        work = getattr(module, name)

        def watched(*arguments, **options):
            seen.setdefault(step, set()).add(id_of(arguments[0]))
            return work(*arguments, **options)

        monkeypatch.setattr(module, name, watched)

    spy(sound, "open_recording", "sound", lambda recording: recording.id)
    spy(tables, "_rows", "rows", lambda conversation: conversation.id)
    spy(annotations, "write_turns", "turn files", lambda path: path.stem)
    spy(report, "_heard", "page", lambda conversation: conversation.id)
    return seen


def test_only_a_new_recording_is_worked_on(few, demo, tmp_path, redone):
    options = {"out": tmp_path / "out", "model": demo[0] / "model"}
    first = demeanor.analyze(few, **options)
    before = files_of(tmp_path / "out")
    redone.clear()
    again = demeanor.analyze(few, **options)
    assert (redone, files_of(tmp_path / "out")) == ({}, before)
    assert not (tmp_path / "out" / "edited").exists()
    for name, table in first.tables.items():
        pd.testing.assert_frame_equal(again.tables[name], table)

    shutil.copy(media.CONVERSATION, few / "newcomer.opus")
    shutil.copy(media.CONVERSATION.with_suffix(".rttm"), few / "newcomer.rttm")
    demeanor.analyze(few, **options)
    assert redone == {step: {"newcomer"} for step in ("sound", "rows", "turn files", "page")}


def test_after_any_change_the_results_are_those_of_a_fresh_run(
    few, demo, ratings, tmp_path, monkeypatch, redone
):
    out, model = tmp_path / "out", shutil.copytree(demo[0] / "model", tmp_path / "model")
    for path in few.glob("*_0[4-6].*"):
        path.unlink()
    turns = few / "synthetic_03.rttm"
    changes = [
        lambda: turns.write_text(turns.read_text().replace("Partner_B", "Guest")),
        lambda: shutil.copy(STUDY / "rated" / "synthetic_07.opus", few / "synthetic_01.opus"),
        lambda: (few / "roles.csv").write_text("recording,speaker,role\nsynthetic_02,Partner_A,wife\n"),
        lambda: demeanor.train(
            STUDY / "rated", ratings.assign(animation=10 - ratings["animation"]), out=model
        ),
        lambda: (few / "synthetic_02.opus").rename(few / "synthetic_02.ogg"),
        lambda: (few / "synthetic_01.opus").unlink(),
    ]
    demeanor.analyze(few, out=out, model=model)
    for number, change in enumerate(changes):
        before = files_of(out)
        change()
        demeanor.analyze(few, out=out, model=model)
        with monkeypatch.context() as afresh:
            afresh.setattr(command, "source_key", lambda number=number: number)
            redone.clear()
            demeanor.analyze(few, out=tmp_path / str(number), model=model)
        assert len(redone["rows"]) == len(list(few.glob("*.o*")))
        assert before != files_of(out) == files_of(tmp_path / str(number))


def test_a_result_that_was_edited_or_deleted_is_written_again(few, tmp_path):
    demeanor.analyze(few, out=(out := tmp_path / "out"))
    before = files_of(out)
    (out / "annotations" / "synthetic_01.TextGrid").write_text("corrected")
    (out / "pages" / "synthetic_02.html").unlink()
    demeanor.analyze(few, out=out)
    assert files_of(out) == before
    assert [path.read_text() for path in out.glob("edited/*/*/*")] == ["corrected"]


def test_an_analysis_and_an_evaluation_share_a_folder(demo, tmp_path):
    shutil.copytree(demo[0] / "evaluation", out := tmp_path / "out")
    evaluation = (out / "report.html").read_bytes()
    demeanor.analyze(media.CONVERSATION, out=out)
    recording = (out / "report.html").read_bytes()
    assert (out / "evaluation.html").read_bytes() == evaluation != recording
    demeanor.evaluate(STUDY / "rated", STUDY / "ratings.csv", out=out, recipe="ridge")
    assert (out / "report.html").read_bytes() == recording
    assert (out / "evaluation.html").read_bytes() != evaluation


def test_a_corrected_word_or_name_redoes_no_acoustics(tmp_path, redone):
    media.write(tmp_path / "c.wav", media.speech(5.5))
    for name, word in [("Ann", "waited"), ("Ann", "wanted"), ("Anne", "wanted")]:
        redone.clear()
        (tmp_path / "c.csv").write_text(f"speaker,start,end,text\n{name},0,3,I {word}\nBo,3,5,Sorry\n")
        turns = demeanor.analyze(tmp_path).turns
        assert turns[["speaker", "text"]].values[0].tolist() == [name, f"I {word}"]
        assert ("sound" in redone) == (word == "waited")
