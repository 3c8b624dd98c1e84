"""The report's share of `analyze`, and how long the largest pages take to open in Chromium.

The recordings have turn files, which makes the rest of `analyze` as quick as it gets. Takes 3 minutes.
"""

import os
import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import demeanor
from benchmarks.harness import Comparison, Cost, Speech, call_cost, peer_module, peer_program
from benchmarks.kaldi import write_wav
from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.pipeline.batch import Batch
from demeanor.pipeline.demo import STUDY
from demeanor.pipeline.scorer import load_scorer
from demeanor.primitives.speech import Speech as Spoken
from demeanor.report.analysis import write_report
from demeanor.report.codes import Codebook
from demeanor.report.likeness import Sampler

_TURN_SECONDS = 5
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def run(speech: Sequence[Speech]) -> Iterator[Comparison]:
    peer_program("chromium", "apt install chromium")
    peer_module("playwright")
    (_, clip, _), (name, samples, wav) = speech
    scratch = wav.parents[1] / "report"
    os.environ["DEMEANOR_CACHE"] = str(scratch)
    model = scratch / "model"
    demeanor.train(STUDY / "rated", STUDY / "ratings.csv", out=model, jobs=1)
    scorer = load_scorer(model)

    folder = _recordings(scratch / "one", samples, 1)
    start = time.process_time()
    tables = demeanor.analyze(folder, model=model, jobs=1).tables
    analysis = Cost(time.process_time() - start)
    conversations, _ = Batch(folder, jobs=1).listen(scorer.encoders)
    subjects = scorer.subjects(conversations[0])
    codebook = Codebook(scorer.model, scorer.codes, scorer.verdicts, scorer.limits, subjects)
    writing = call_cost(lambda: write_report(conversations, tables, scratch, scratch, codebook=codebook))
    yield Comparison("report, writing", name, "the rest of analyze", writing, analysis)
    sampler, spoken = Sampler.find([]), Spoken(samples, Spans([(0, len(samples) / RATE)]))
    yield Comparison(
        "report, manifold samples", name, "the rest of analyze", call_cost(sampler, spoken), analysis
    )

    for size, sound, count in (("2 h", np.tile(samples, 12), 1), ("1,000 × 30 s", clip, 1000)):
        out = scratch / f"out{count}"
        demeanor.analyze(_recordings(scratch / str(count), sound, count), model=model, out=out, jobs=1)
        yield Comparison(
            "report, opening (wall time)", size, "a second", _opening(out / "report.html"), Cost(1)
        )


def _recordings(folder: Path, samples: np.ndarray, count: int) -> Path:
    """The same sound under `count` names, with two speakers who take turns."""
    folder.mkdir()
    write_wav(folder / "0.wav", samples)
    starts = range(0, len(samples) // RATE, _TURN_SECONDS)
    rows = [f"{at},{at + _TURN_SECONDS},{'AB'[at % 2]},{'some words ' * 6}\n" for at in starts]
    for number in range(count):
        (folder / f"{number}.csv").write_text("start,end,speaker,text\n" + "".join(rows))
        if number:
            os.link(folder / "0.wav", folder / f"{number}.wav")
    return folder


def _opening(page: Path) -> Cost:
    """From asking for the page to its first frame after loading; the best of three."""
    with peer_module("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        times = []
        for tab in (browser.new_page() for _ in range(3)):
            tab.goto(page.as_uri())
            times.append(tab.evaluate(_PAINTED) / 1000)
        return Cost(min(times))
