"""The report's share of `analyze`, and how long the largest pages take to open in Chromium."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import demeanor
from benchmarks.commands import forgetting
from benchmarks.harness import Speech, call_cost, peer_module, peer_program
from benchmarks.studies import write_recordings
from benchmarks.tables import Figure
from demeanor.commands.demo import STUDY

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def run(speech: Sequence[Speech]) -> Iterator[Figure]:
    peer_program("chromium", "apt install chromium")
    peer_module("playwright")
    name, samples, wav = speech[-1]
    scratch = wav.parents[1] / "report"
    model, out = scratch / "model", scratch / "out"
    demeanor.train(STUDY / "rated", STUDY / "ratings.csv", out=model, jobs=1)

    folder = write_recordings(scratch / "one", samples, count=1, seconds=600)
    whole = call_cost(lambda: demeanor.analyze(folder, model=model, out=out), before=forgetting(out))
    writing = call_cost(
        lambda: demeanor.analyze(folder, model=model, out=out), before=lambda: shutil.rmtree(out)
    )
    share = 100 * writing.cpu_seconds / whole.cpu_seconds
    yield Figure("Writing the report and every other file, % of `analyze` with a model", name, share)

    for size, seconds, count in (("2 h", 7200, 1), ("1,000 × 6 s", 6, 1000)):
        folder = write_recordings(scratch / str(count), samples, count=count, seconds=seconds)
        demeanor.analyze(folder, model=model, out=out, jobs=1)
        yield Figure("Opening the report in Chromium, wall seconds", size, _opening(out / "report.html"))


def _opening(page: Path) -> float:
    """From asking for the page to its first frame after loading; the best of three."""
    with peer_module("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        times = []
        for tab in (browser.new_page() for _ in range(3)):
            tab.goto(page.as_uri())
            times.append(tab.evaluate(PAINTED) / 1000)
        return min(times)
