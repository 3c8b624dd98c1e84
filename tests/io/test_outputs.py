import json
from pathlib import Path
from threading import Thread

import pytest

from demeanor.core.errors import DemeanorError
from demeanor.io.outputs import output_folder


def run(folder, **files):
    with output_folder(folder, "test") as draft:
        for name, text in files.items():
            (draft / name).write_text(text)


def visible(folder):
    return {path.name: path.read_text() for path in folder.glob("[!.]*") if path.is_file()}


def test_what_a_run_replaces_or_outdates_is_gone_and_the_rest_is_left(tmp_path):
    (tmp_path / "notes").write_text("mine")
    run(tmp_path, same="1", changed="old", stale="1")
    run(tmp_path, same="1", changed="new")
    assert visible(tmp_path) == {"notes": "mine", "same": "1", "changed": "new"}
    assert not any(path.is_dir() for path in tmp_path.iterdir())


def test_a_run_that_fails_changes_nothing(tmp_path):
    run(tmp_path, table="old")
    before = sorted(tmp_path.iterdir())
    with pytest.raises(OSError, match="full"), output_folder(tmp_path, "test") as draft:
        (draft / "table").write_text("half")
        raise OSError("full")
    assert (sorted(tmp_path.iterdir()), visible(tmp_path)) == (before, {"table": "old"})


def test_a_file_that_another_program_holds_open_leaves_every_old_result_in_place(tmp_path, monkeypatch):
    run(tmp_path, a="old", b="old")
    replace = Path.replace

    def as_on_windows(source, target):
        if source == tmp_path / "b":
            raise PermissionError("in use")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(PermissionError):
        run(tmp_path, a="new", b="new")
    assert visible(tmp_path) == {"a": "old", "b": "old"}


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(DemeanorError, match="cannot be written as a folder"):
        run(tmp_path / "out", table="1")


def test_an_edited_file_is_kept_and_named(tmp_path, caplog):
    run(tmp_path, turns="found", table="old", stale="1")
    for name in ("turns", "stale"):
        (tmp_path / name).write_text("corrected by hand")
    run(tmp_path, turns="found", table="new")
    (kept,) = (tmp_path / "edited").iterdir()
    assert visible(kept) == dict.fromkeys(["turns", "stale"], "corrected by hand")
    assert "edited stale, turns" in caplog.text


def test_a_file_that_appears_during_the_run_is_not_replaced(tmp_path):
    with pytest.raises(DemeanorError, match="did not write"), output_folder(tmp_path, "test") as draft:
        (draft / "table").write_text("ours")
        (tmp_path / "table").write_text("mine")
    assert visible(tmp_path) == {"table": "mine"}


def test_two_runs_on_one_folder_take_turns(tmp_path):
    second = Thread(target=run, args=[tmp_path], kwargs={"a": "second", "b": "second"})
    with output_folder(tmp_path, "test") as draft:
        (draft / "a").write_text("first")
        second.start()
        second.join(0.3)
        assert second.is_alive()
    second.join()
    assert visible(tmp_path) == {"a": "second", "b": "second"}


def test_a_folder_from_the_first_release_is_known_by_its_files_sizes_and_times(tmp_path):
    (tmp_path / "table").write_text("old")
    stat = (tmp_path / "table").stat()
    (tmp_path / ".demeanor-test.json").write_text(
        json.dumps({"table": [None, stat.st_size, stat.st_mtime_ns]})
    )
    run(tmp_path, table="new")
    assert [path.read_text() for path in tmp_path.rglob("table")] == ["new"]


def test_the_drafts_of_a_killed_run_are_removed(tmp_path):
    (tmp_path / ".draft-1").mkdir()
    (tmp_path / ".draft-1" / "table").write_text("half")
    (tmp_path / ".draft-2.json").write_text("half a ledger")
    run(tmp_path, table="new")
    assert not list(tmp_path.glob(".draft*"))
