"""Changing the speed or the codec of one recording. `channels.py` is what alters a batch in training."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soxr

from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples
from demeanor.io.encoding import encode


def change_speed(samples: Floats, factor: float) -> Floats:
    """Faster and higher by `factor`, which also passes for a smaller speaker."""
    return np.asarray(soxr.resample(samples, RATE * factor, RATE, quality="LQ"))


def through_mp3(samples: Floats, *, bit_rate: int) -> Floats:
    with TemporaryDirectory() as folder:
        encode(samples, file := Path(folder, "clip.mp3"), container="mp3", codec="mp3", bit_rate=bit_rate)
        return np.resize(read_samples(file), len(samples))
