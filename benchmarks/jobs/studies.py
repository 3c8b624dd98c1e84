"""The commands for a study, on composed studies of 20 and 2,000 two-person recordings of 12 s."""

import itertools
import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import demeanor
from benchmarks.commands import both_ways, forgetting
from benchmarks.harness import Speech
from benchmarks.studies import write_corpus, write_ratings, write_recording, write_recordings
from benchmarks.tables import Timing
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE

_SECONDS = 12


def run(speech: Sequence[Speech]) -> Iterator[Timing]:
    _, samples, wav = speech[-1]
    scratch = wav.parents[1] / "studies"
    demeanor.demo(out=scratch / "demo", jobs=1)
    yield Timing(
        "`demo`", "25", *both_ways("demo", out=scratch / "demo", jobs=1, before=forgetting(scratch / "demo"))
    )
    for count in (20, 2000):
        yield from _study(scratch / str(count), samples, count, scratch / "demo" / "model")
        shutil.rmtree(scratch / str(count))


def _study(scratch: Path, samples: Floats, count: int, model: Path) -> Iterator[Timing]:
    folder = write_recordings(scratch / "recordings", samples, count=count, seconds=_SECONDS)
    ratings, corpus = (
        write_ratings(scratch / "ratings.csv", count),
        write_corpus(scratch / "corpus", folder, count),
    )
    out, newcomers = scratch / "out", itertools.count(1)

    def timing(command: str, *arguments: str | Path, note: str = "", **options: object) -> Timing:
        options.setdefault("before", partial(shutil.rmtree, out, ignore_errors=True))
        return Timing(f"`{command}`{note}", f"{count:,}", *both_ways(command, *arguments, **options))

    def add_one() -> None:
        write_recording(folder / f"new{(n := next(newcomers))}.wav", np.roll(samples[: _SECONDS * RATE], n))

    scoring = partial(timing, "analyze", folder, model=model, out=out, jobs=1)
    yield scoring(note=" with a model, nothing cached", before=forgetting(out))
    yield scoring(note=" again", before=lambda: None)
    yield scoring(note=" with one recording added", before=add_one)
    for path in folder.glob("new*"):
        path.unlink()

    # The rest start from cached primitives, as listening costs each of them what it costs `analyze`.
    demeanor.similar(folder, jobs=1)
    demeanor.evaluate(folder, ratings, jobs=1)
    yield timing("agreement", ratings)
    yield timing("check", folder, ratings, jobs=1)
    yield timing("suggest", folder, jobs=1)
    yield timing("evaluate", folder, ratings, out=out, jobs=1)
    yield timing("train", folder, ratings, out=out, jobs=1)
    yield timing("similar", folder, out=out, jobs=1)
    yield timing("roles", folder, out=out, jobs=1)
    yield timing("experiment", "p2-figure2", folder, ratings, note=" p2-figure2", out=out, jobs=1)
    yield timing("cache")
    training = {"note": ", one epoch", "epochs": 1, "out": out, "jobs": 1}
    yield timing("manifold train", folder, **training)
    yield timing("emotions train", corpus, network="paper", before=forgetting(out), **training)
    yield timing("emotions evaluate", corpus, weights=out, jobs=1, before=lambda: None)
    yield timing("compose", corpus, note=" 8 recordings", codes="burst", couples=1, out=out)
