"""Speeds, rooms, noises and codecs for one recording. `channels.py` is what alters a batch in training."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soxr
from numpy.random import Generator
from scipy import fft
from scipy.signal import fftconvolve

from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples
from demeanor.io.encoding import encode


def change_speed(samples: Floats, factor: float) -> Floats:
    """Faster and higher by `factor`, which also passes for a smaller speaker."""
    return np.asarray(soxr.resample(samples, RATE * factor, RATE, quality="LQ"))


def reverberate(samples: Floats, rng: Generator, *, decay_seconds: float, direct_db: float) -> Floats:
    """A room whose echo falls 60 dB in `decay_seconds`, `direct_db` below the direct sound."""
    length = int(decay_seconds * RATE * 0.7)
    response = noise(length, rng, slope=rng.uniform(0, 0.5)) * 10 ** (
        -3 * np.arange(length) / RATE / decay_seconds
    )
    response[: rng.integers(16, 160)] = 0
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return np.asarray(fftconvolve(samples, response.astype(np.float32))[: len(samples)])


def noise(length: int, rng: Generator, *, slope: float = 0.0) -> Floats:
    """Gaussian noise whose power falls as frequency ** -slope: 0 is white, 1 pink, 2 brown."""
    hertz = _frequencies(length)
    spectrum = rng.standard_normal(2 * len(hertz), np.float32).view(np.complex64)
    return np.asarray(fft.irfft(spectrum * (1 + hertz / 100) ** (-slope / 2))[:length], np.float32)


def mix(samples: Floats, background: Floats, *, snr_db: float) -> Floats:
    return samples + _unit(background) * float(samples.std() * 10 ** (-snr_db / 20))


def band_pass(samples: Floats, low: float, high: float) -> Floats:
    hertz = _frequencies(len(samples)).astype(float) + 1
    return _filtered(samples, ((1 + (low / hertz) ** 8) * (1 + (hertz / high) ** 32)) ** -0.5)


def through_mp3(samples: Floats, *, bit_rate: int) -> Floats:
    with TemporaryDirectory() as folder:
        encode(samples, file := Path(folder, "clip.mp3"), container="mp3", codec="mp3", bit_rate=bit_rate)
        return np.resize(read_samples(file), len(samples))


def _frequencies(length: int) -> Floats:
    """The bins of a quick FFT of even size that holds `length` samples."""
    return np.linspace(0, RATE / 2, fft.next_fast_len(length // 2 + 1, real=True) + 1, dtype=np.float32)


def _filtered(samples: Floats, gains: Floats) -> Floats:
    return np.asarray(
        fft.irfft(fft.rfft(samples, 2 * len(gains) - 2) * gains.astype(np.float32))[: len(samples)]
    )


def _unit(samples: Floats) -> Floats:
    return samples / float(samples.std() + 1e-9)
