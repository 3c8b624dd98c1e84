"""How far held-out people's scores move with what is not behaviour: python -m benchmarks.steadiness STUDY

STUDY holds `recordings/`, of one speaker each, and ratings.csv. A third of its groups are held out and altered.
The alterations are made by other code than that with which models are steadied.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import soundfile
import soxr
from scipy.signal import butter, fftconvolve, lfilter, sosfilt

import demeanor
from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples

_MOST = 40
rng = np.random.default_rng(0)


def telephone(sound, top=3400):
    narrow = soxr.resample(sosfilt(butter(4, [300, top], "band", fs=RATE, output="sos"), sound), RATE, 8000)
    return soxr.resample(narrow, 8000, RATE)


def room(sound, seconds, direct):
    """Sparse reflections, duller than the direct sound."""
    times = np.arange(int(seconds * RATE)) / RATE
    tail = (
        rng.normal(size=len(times)) * (rng.random(len(times)) < 0.05 + times) * 10 ** (-3 * times / seconds)
    )
    tail = lfilter([1], [1, -0.5], tail)
    return direct * sound + fftconvolve(sound, tail / np.linalg.norm(tail))[: len(sound)]


def noisy(sound, snr_db):
    return sound + rng.normal(size=len(sound)) * sound.std() * 10 ** (-snr_db / 20)


CHANGES = {
    "unchanged": lambda sound: sound,
    "repeated five times": lambda sound: np.tile(sound, 5),
    "20 dB quieter": lambda sound: sound / 10,
    "20 dB louder": lambda sound: sound * 10,
    "telephone band": telephone,
    "a strange room": lambda sound: room(sound, 0.5, 1.4),
    "white noise at 15 dB": lambda sound: noisy(sound, 15),
    "white noise at 6 dB": lambda sound: noisy(sound, 6),
    "a hall": lambda sound: room(sound, 1.5, 0.4),
    "nothing above 1.5 kHz": lambda sound: telephone(sound, 1500),
    "clipped": lambda sound: sound.clip(-sound.std() / 2, sound.std() / 2),
}


def main() -> None:
    folder = Path(sys.argv[1])
    study = demeanor.load_study(folder / "recordings", folder / "ratings.csv", speakers=1)
    held_out, scores, rows = study.groups % 3 == 0, {}, {}
    with TemporaryDirectory() as scratch:
        demeanor.train(study[~held_out], out=(model := Path(scratch, "model")))
        for name, change in CHANGES.items():
            (altered := Path(scratch, name)).mkdir()
            for each in study[held_out].conversations[:_MOST]:
                soundfile.write(
                    altered / f"{each.id}.wav", change(read_samples(each.recording.paths[0])), RATE, "FLOAT"
                )
            codes = demeanor.analyze(altered, model=model, speakers=1).codes.set_index(["recording", "code"])
            scores[name] = codes["score"].unstack()[study.names] / np.nanstd(study.means, axis=0)
            shifts = scores[name] - scores["unchanged"]
            flagged = ~codes["status"].isin(["ok", "cannot be automated yet", "coders disagree too much"])
            rows[name] = (
                shifts.mean().abs().max(),
                shifts.abs().mean().mean(),
                flagged.unstack().any(axis=1).mean(),
            )
            print(name, np.round(rows[name], 3), flush=True)
    print(pd.DataFrame(rows, ["mean shift, worst code", "a person's shift", "given a status"]).T.round(3))


if __name__ == "__main__":
    main()
