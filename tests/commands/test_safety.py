"""No run loses a lab's files, leaks what it removed, or trusts what was damaged."""

import shutil

import media
import pytest
from running import command, files_of, python

import demeanor
from demeanor.commands.demo import STUDY
from demeanor.io.cache import Cache
from demeanor.io.networks import Download
from demeanor.listening.batch import Batch


@pytest.mark.parametrize("name", ["codes.csv", "speakers.csv", "annotations/synthetic_01.eaf", "report.html"])
def test_a_labs_own_file_is_refused_before_the_work_starts(few, name, monkeypatch):
    (few / name).parent.mkdir(exist_ok=True)
    (few / name).write_text("mine")
    before = files_of(few)
    monkeypatch.delattr(Batch, "listen")
    with pytest.raises(demeanor.DemeanorError, match=f"{name}, which demeanor did not write"):
        demeanor.analyze(few, out=few)
    assert files_of(few) == before


def test_a_copy_of_a_shared_folder_forgets_who_withdrew_and_what_was_renamed(few, tmp_path):
    turns = few / "synthetic_02.rttm"
    turns.write_text(turns.read_text().replace("Partner_A", "Hildegard"))
    demeanor.analyze(few, out=tmp_path / "first", share=True)
    out = shutil.copytree(tmp_path / "first", tmp_path / "copy", copy_function=shutil.copy)
    (few / "synthetic_01.opus").unlink()
    (few / "roles.csv").write_text("recording,speaker,role\nsynthetic_02,Hildegard,wife\n")
    demeanor.analyze(few, out=out, share=True)
    everything = b" ".join(bytes(path.relative_to(out)) + path.read_bytes() for path in out.rglob("*.*"))
    assert b"wife" in everything and b"Hildegard" not in everything and b"synthetic_01" not in everything
    (out / "turns.csv").write_text("my words")
    with pytest.raises(demeanor.DemeanorError, match=r"turns\.csv, which may not be fit to share"):
        demeanor.analyze(few, out=out, share=True)


def test_a_retrained_folder_holds_only_the_new_model(tmp_path):
    rated = STUDY / "rated", STUDY / "ratings.csv"
    demeanor.train(*rated, out=tmp_path / "again", recipe="neighbours")
    for name in ("again", "fresh"):
        demeanor.train(*rated, out=tmp_path / name, recipe="ridge")
    assert files_of(tmp_path / "again") == files_of(tmp_path / "fresh")


def test_a_cache_whose_entries_are_half_zeroed_gives_the_same_scores(demo, tmp_path, monkeypatch):
    monkeypatch.setenv("DEMEANOR_CACHE", str(tmp_path))
    first = demeanor.analyze(media.CONVERSATION, model=demo[0] / "model")
    for pattern in ("*.frames", "*"):
        for path in Cache.open().folder.glob(pattern):
            content = path.read_bytes()
            path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
        again = demeanor.analyze(media.CONVERSATION, model=demo[0] / "model")
        assert again.codes.equals(first.codes) and again.timeline.equals(first.timeline)


def test_with_nowhere_to_write_code_still_compiles_and_the_cache_is_named(tmp_path):
    # numba cannot cache a function that has no file, for the same reason: it finds no place to write.
    run = python("-c", "from demeanor.acoustics.lanes import compiled; print(compiled(lambda: 7)())")
    assert run.stdout == "7\n", run.stderr
    (tmp_path / "file").touch()
    run = command("check", media.CONVERSATION, DEMEANOR_CACHE=tmp_path / "file" / "cache")
    assert (run.returncode, "Set DEMEANOR_CACHE" in run.stderr) == (2, True)


@pytest.mark.parametrize("cause", ["HF_HUB_OFFLINE", "HTTPS_PROXY"])
def test_a_download_is_pinned_and_says_what_stopped_it(cause, tmp_path, monkeypatch):
    asked = {}

    def refuse(*_, **options):
        asked.update(options)
        raise ConnectionError

    monkeypatch.setenv("DEMEANOR_MODELS", str(tmp_path))
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:9")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", cause == "HF_HUB_OFFLINE")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(demeanor.DemeanorError, match=cause):
        Download("lab/model", "file", "0", revision="abc").fetch()
    assert asked["revision"] == "abc"
