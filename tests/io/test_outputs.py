import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from demeanor.core.errors import DemeanorError, ModelError
from demeanor.io.model_folder import read_model, write_model
from demeanor.io.networks import Network
from demeanor.io.outputs import output_folder


def run(folder, **files):
    with output_folder(folder, "test") as draft:
        for name, text in files.items():
            (draft / name).write_text(text)


def visible(folder):
    return {path.name: path.read_text() for path in folder.glob("[!.]*") if path.is_file()}


def test_what_a_run_replaces_or_outdates_is_kept_and_the_rest_is_left(tmp_path):
    (tmp_path / "notes").write_text("mine")
    run(tmp_path, same="1", changed="old", stale="1")
    run(tmp_path, same="1", changed="new")
    assert visible(tmp_path) == {"notes": "mine", "same": "1", "changed": "new"}
    (earlier,) = (tmp_path / "earlier").iterdir()
    assert visible(earlier) == {"changed": "old", "stale": "1"}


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


@dataclass
class Saved:
    weights: object
    parts: tuple


@pytest.fixture
def saved(tmp_path):
    write_model(Saved(np.arange(6.0).reshape(2, 3).T, (Network(b"graph"), "text", None)), tmp_path)
    return tmp_path


def test_a_model_reads_back(saved):
    model = read_model(saved, [Saved])
    assert model.weights.tolist() == [[0, 3], [1, 4], [2, 5]]
    assert model.parts == (Network(b"graph"), "text", None)


@pytest.mark.parametrize("pattern", ["model.json", "*.safetensors", "*.onnx"])
@pytest.mark.parametrize("harm", ["cut", "delete"])
def test_a_damaged_model_is_refused_by_name(saved, pattern, harm):
    (path,) = saved.glob(pattern)
    path.write_bytes(path.read_bytes()[:-2]) if harm == "cut" else path.unlink()
    with pytest.raises(ModelError, match=path.name):
        read_model(saved, [Saved])


def test_a_model_over_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr("demeanor.io.model_folder.MAX_GIGABYTES", 1e-7)
    with pytest.raises(ModelError, match="over the limit"):
        read_model(saved, [Saved])


def test_damaged_weights_are_refused():
    with pytest.raises(ModelError, match="damaged"):
        Network(b"not a graph")()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "another program"),
        ({"format_version": 99}, "newer"),
        ({"content": {"$kind": "Popen"}, "checksum": None}, "damaged"),
        ({"content": "altered"}, "damaged"),
    ],
)
def test_a_foreign_model_is_refused(saved, change, message):
    index = saved / "model.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | change))
    with pytest.raises(ModelError, match=message):
        read_model(saved, [Saved])


def test_a_replaced_file_is_named_if_someone_had_edited_it(tmp_path, caplog):
    run(tmp_path, turns="found", table="old")
    (tmp_path / "turns").write_text("corrected by hand")
    run(tmp_path, turns="found", table="new")
    (warning,) = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert warning.startswith("turns had been changed")
