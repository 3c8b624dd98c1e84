import os
import re
import runpy
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.register_profile("long", max_examples=2000, deadline=None, database=None)
settings.load_profile("quick")

# Large, or not built for every laptop. CI has them all.
OPTIONAL = "distributed|h5py|opensmile|parselmouth|playwright|torch"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A test, or a file of them, that fails for want of an optional package is skipped."""
    report = yield
    lacking = report.failed and re.search(
        f"No module named '({OPTIONAL})'|This needs ({OPTIONAL}),", report.longreprtext
    )
    if lacking and not os.environ.get("CI"):
        report.outcome, report.longrepr = "skipped", (report.nodeid, 0, f"needs {lacking[1] or lacking[2]}")
    return report


pytest_make_collect_report = pytest_runtest_makereport


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and format examples beside the checkout. CI has it; other machines skip."""
    folder = Path(__file__).parents[1] / "shared"
    if not folder.is_dir() and not os.environ.get("CI"):
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests share one cache, and leave the user's alone."""
    os.environ["DEMEANOR_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def connections(tmp_path_factory):
    """Cut the network, here and in child processes. Returns the log of attempts to use it."""
    log, hooks = (
        tmp_path_factory.mktemp("network") / "connections",
        Path(__file__).with_name("tests") / "hooks",
    )
    os.environ["TEST_CONNECTIONS"] = str(log)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(hooks), os.environ.get("PYTHONPATH")]))
    runpy.run_path(str(hooks / "sitecustomize.py"))
    return log


@pytest.fixture(autouse=True)
def nothing_tries_to_connect(connections):
    connections.write_text("")
    yield
    assert connections.read_text() == ""


@pytest.fixture
def downloaded():
    """Call it with a `Download`. CI fetches the file; other machines skip unless they have it."""

    def need(download):
        if not download.path().exists() and not os.environ.get("CI"):
            pytest.skip(f"needs {download.repository}")
        download.fetch()

    return need
