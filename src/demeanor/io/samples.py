"""Sound that a program passes in: a path, or samples at any rate."""

import warnings
from os import PathLike
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import ArrayLike

from demeanor.core.errors import RecordingError
from demeanor.core.options import AnyPath
from demeanor.core.signal import RATE
from demeanor.io.audio import LOWEST_RATE, MAX_CHANNELS, open_audio
from demeanor.io.channels import Audio


def open_sound(sound: AnyPath | ArrayLike, rate: int | None) -> Audio:
    """Samples are floats with full scale at 1, or 8-, 16- or 32-bit PCM. The longer axis is time."""
    if isinstance(sound, str | PathLike):
        audio = open_audio(Path(sound))
        if audio.damage:
            warnings.warn(audio.damage, stacklevel=4)
        return audio
    if rate is None or rate < LOWEST_RATE:
        raise RecordingError(
            f"Samples need a rate of {LOWEST_RATE} Hz or more.", "Give it, as in rate=44100."
        )
    samples = np.atleast_2d(sound)
    samples = samples.T if samples.shape[0] < samples.shape[1] else samples
    if samples.dtype in (np.uint8, np.int16, np.int32):
        limits = np.iinfo(samples.dtype)
        samples = (samples - float(limits.min)) / ((limits.max - limits.min + 1) / 2) - 1
    usable = samples.dtype.kind == "f" and samples.ndim == 2 and 0 < samples.shape[1] <= MAX_CHANNELS
    if not (usable and np.isfinite(samples).all()):
        raise RecordingError(
            f"An array of shape {np.shape(sound)} and type {samples.dtype} is not sound, or has gaps.",
            "Give finite floats or 16-bit integers, of shape (n,) or (n, channels).",
        )
    samples = np.ascontiguousarray(samples, np.float32)
    audio = Audio(samples.shape[1])
    audio.append(samples if rate == RATE else soxr.resample(samples, rate, RATE))
    return audio
