import pandas as pd
import pytest
from browsers import browser, either_page, firefox_tab, page  # noqa: F401

import demeanor
from demeanor.commands.demo import STUDY


@pytest.fixture(scope="session")
def rated():
    """The demo's recordings, and the ratings of eight, for a code whose name is markup."""
    ratings = pd.read_csv(STUDY / "ratings.csv").rename(columns={"animation": "<b>$warmth^$"})
    return STUDY / "rated", ratings[ratings["recording"] <= "synthetic_08"]


@pytest.fixture(scope="session")
def model(rated, tmp_path_factory):
    out = tmp_path_factory.mktemp("model")
    demeanor.train(*rated, out=out, recipe="ridge", jobs=1)
    return out
