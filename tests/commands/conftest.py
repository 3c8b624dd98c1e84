import shutil

import pandas as pd
import pytest

import demeanor
from demeanor.commands.demo import STUDY


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's folder and its result."""
    out = tmp_path_factory.mktemp("demo")
    return out, demeanor.demo(out=out)


@pytest.fixture
def ratings():
    return pd.read_csv(STUDY / "ratings.csv")


@pytest.fixture
def few(tmp_path):
    """A folder of six of the demo's recordings, with their turn files."""
    folder = tmp_path / "some recordings é"
    folder.mkdir()
    for path in STUDY.glob("rated/synthetic_0[1-6].*"):
        shutil.copy(path, folder)
    return folder
