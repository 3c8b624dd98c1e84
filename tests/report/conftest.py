import os
import shutil
from urllib.parse import urlsplit

import pandas as pd
import pytest

import demeanor
from demeanor.commands.demo import STUDY

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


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


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("DEMEANOR_CHROMIUM") or shutil.which("chromium")
    if not path and not os.environ.get("CI"):
        pytest.skip("needs chromium on PATH, or DEMEANOR_CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


@pytest.fixture
def page(browser):
    """A tab, which fails its test on any console message, script error or request that leaves the disk."""
    tab = browser.new_page()
    tab.set_default_timeout(15_000)
    tab.faults = []
    tab.on("console", lambda message: tab.faults.append(message.text))
    tab.on("pageerror", tab.faults.append)
    tab.on(
        "request", lambda r: urlsplit(r.url).scheme in ("file", "data", "blob") or tab.faults.append(r.url)
    )
    # Where playback stood when it was asked to start.
    tab.add_init_script(
        "addEventListener('play', (event) => (window.began = event.target.currentTime), true)"
    )
    yield tab
    tab.close()
    assert not tab.faults
