import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and format examples beside the checkout. CI has it; other machines skip."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir() and not os.environ.get("CI"):
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests share one cache, and leave the user's alone."""
    os.environ["DEMEANOR_CACHE"] = str(tmp_path_factory.mktemp("cache"))
