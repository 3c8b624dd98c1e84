"""Recordings and studies of any size, composed from one stretch of speech. Turns and ratings are made up."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.kaldi import write_wav
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE

_TURN_SECONDS = 3


def write_recording(path: Path, samples: Floats) -> None:
    """With a turn file, in which two speakers take turns."""
    write_wav(path, samples)
    starts = range(0, len(samples) // RATE, _TURN_SECONDS)
    rows = [f"{at},{at + _TURN_SECONDS},{'AB'[at % 2]}\n" for at in starts]
    path.with_suffix(".csv").write_text("start,end,speaker\n" + "".join(rows))


def write_recordings(folder: Path, samples: Floats, *, count: int, seconds: int) -> Path:
    """Each starts at another place in `samples`, so that none is a copy of another."""
    folder.mkdir(parents=True)
    for number in range(count):
        start = number * len(samples) // count
        write_recording(
            folder / f"r{number}.wav", samples.take(np.arange(seconds * RATE) + start, mode="wrap")
        )
    return folder


def write_ratings(path: Path, count: int) -> Path:
    """Three coders who roughly agree on two codes that have nothing to do with the sound."""
    rng = np.random.default_rng(0)
    keys = {"recording": [f"r{number}" for number in range(count)], "speaker": [*"AB"], "rater": [*"xyz"]}
    values = rng.normal(5, 1.5, (2 * count, 1, 2)) + rng.normal(size=(2 * count, 3, 2))
    index = pd.MultiIndex.from_product(keys.values(), names=keys)
    pd.DataFrame(values.reshape(-1, 2).round().clip(1, 9), index, ["warmth", "blame"]).to_csv(path)
    return path


def write_corpus(folder: Path, recordings: Path, count: int) -> Path:
    """The first three seconds of each recording, with labels dealt in turn, for ten speakers."""
    rows = [
        (
            recordings / f"r{n}.wav",
            0,
            3,
            n // 2 % 10,
            ("neutral", "anger")[n % 2],
            "valid" if n % 20 >= 12 else "train",
        )
        for n in range(count)
    ]
    folder.mkdir()
    columns = ["file", "start", "end", "speaker", "emotion", "split"]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "clips.csv", index=False)
    return folder
