import json
from dataclasses import dataclass

import numpy as np
import pytest

from demeanor.core.errors import ModelError
from demeanor.core.stored import Stored
from demeanor.io.networks import Network
from demeanor.models.folder import read_model, write_model


@dataclass
class Saved(Stored, kind="test/saved"):
    weights: object
    parts: tuple


@pytest.fixture
def saved(tmp_path):
    write_model(Saved(np.arange(6.0).reshape(2, 3).T, (Network(b"graph"), "text", None)), tmp_path)
    return tmp_path


def test_a_model_reads_back(saved):
    model = read_model(saved)
    assert model.weights.tolist() == [[0, 3], [1, 4], [2, 5]]
    assert model.parts == (Network(b"graph"), "text", None)


@pytest.mark.parametrize("pattern", ["model.json", "*.safetensors", "*.onnx"])
@pytest.mark.parametrize("harm", ["cut", "delete"])
def test_a_damaged_model_is_refused_by_name(saved, pattern, harm):
    (path,) = saved.glob(pattern)
    path.write_bytes(path.read_bytes()[:-2]) if harm == "cut" else path.unlink()
    with pytest.raises(ModelError, match=path.name):
        read_model(saved)


def test_a_model_over_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr("demeanor.models.folder.MAX_GIGABYTES", 1e-7)
    with pytest.raises(ModelError, match="over the limit"):
        read_model(saved)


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
        read_model(saved)
