"""Print the agreement figures of docs/features.md: python -m scripts.feature_parity FOLDER...

Each folder gives two minutes of speech, from up to 15 s of files spread through it. Needs Kaldi on PATH.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import kaldi
from benchmarks.harness import audio_files
from demeanor.acoustics.kaldi84 import COLUMNS, kaldi84
from demeanor.acoustics.lld420 import descriptors
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples
from tests.feature_peers import from_opensmile, from_praat, praat_perturbation

SECONDS = 120


def correlation(ours: Floats, theirs: Floats) -> float:
    return float(pd.Series(ours).corr(pd.Series(theirs)))


def against_kaldi(wav: Path) -> dict[str, float]:
    for command in kaldi.commands(wav, wav.parent):
        subprocess.run(command, cwd=wav.parent, check=True, capture_output=True)
    ours, theirs = kaldi84(read_samples(wav)).values, kaldi.result(wav.parent)
    errors = abs(ours - theirs)[:, 3:]
    figures = {"share within 0.01": np.mean(errors < 0.01), "largest error": errors.max()}
    return figures | {COLUMNS[column]: correlation(ours[:, column], theirs[:, column]) for column in range(3)}


def against_opensmile_and_praat(samples: Floats) -> dict[str, float]:
    frames = descriptors(samples)
    ours = pd.DataFrame(frames.values, columns=frames.columns)
    theirs = from_opensmile(samples) | from_praat(samples, frames.centres)
    voiced, they_voiced = ours.f0 > 0, theirs["f0"] > 0
    figures = {
        "same voicing": np.mean(voiced == they_voiced),
        "f0 within 5%": np.mean(abs(ours.f0 / theirs["f0"] - 1)[voiced & they_voiced] < 0.05),
    }
    ours = ours.where(ours != 0)
    figures |= {name: correlation(ours[name], values) for name, values in theirs.items()}

    some = ours[voiced][::5]
    by_frame = praat_perturbation(samples, frames.centres[some.index, None] + [-0.03, 0.03])
    means = ours.groupby(ours.index // 500).mean()
    by_window = praat_perturbation(samples, 5.0 * means.index.to_numpy()[:, None] + [0, 5])
    for column, name in enumerate(("jitter", "shimmer")):
        figures[name] = correlation(some[name].to_numpy(), by_frame[:, column])
        figures[f"{name}, 5 s means"] = correlation(means[name], by_window[:, column])
        figures[f"{name}, ours / Praat"] = means[name].mean() / np.nanmean(by_window[:, column])
    return figures


def compare(folder: Path) -> dict[str, float]:
    parts: list[Floats] = []
    for path in np.random.default_rng(0).permutation(audio_files(folder)):
        parts.append(read_samples(path)[: 15 * RATE])
        if sum(map(len, parts)) >= SECONDS * RATE:
            break
    with TemporaryDirectory() as scratch:
        wav = Path(scratch, "speech.wav")
        kaldi.write_wav(wav, np.concatenate(parts)[: SECONDS * RATE])
        return against_kaldi(wav) | against_opensmile_and_praat(read_samples(wav))


if __name__ == "__main__":
    print(
        pd.DataFrame({folder.name: compare(folder) for folder in map(Path, sys.argv[1:])})
        .round(4)
        .to_string()
    )
