"""What a room, a background and a telephone line do to sound."""

import numpy as np
from numpy.random import Generator
from scipy import fft

from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE


def reverberate(samples: Floats, rng: Generator, *, decay_seconds: float, direct_db: float) -> Floats:
    """A room whose echo falls 60 dB in `decay_seconds`, `direct_db` below the direct sound."""
    length = int(decay_seconds * RATE * 0.7)
    response = noise(length, rng, slope=rng.uniform(0, 0.5))
    response *= 10 ** (-3 * np.arange(length) / RATE / decay_seconds)
    response[: rng.integers(16, 160)] = 0
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return _filtered(samples, fft.rfft(response, 2 * len(_frequencies(len(samples) + length)) - 2))


def noise(length: int, rng: Generator, *, slope: float = 0.0) -> Floats:
    """Gaussian noise whose power falls as frequency ** -slope: 0 is white, 1 pink, 2 brown."""
    hertz = _frequencies(length)
    spectrum = rng.standard_normal(2 * len(hertz), np.float32).view(np.complex64)
    return np.asarray(fft.irfft(spectrum * (1 + hertz / 100) ** (-slope / 2))[:length], np.float32)


def mix(samples: Floats, background: Floats, *, snr_db: float) -> Floats:
    return samples + background * float(samples.std() / (background.std() + 1e-9) * 10 ** (-snr_db / 20))


def band_pass(samples: Floats, low: float, high: float) -> Floats:
    hertz = _frequencies(len(samples)).astype(float) + 1
    return _filtered(
        samples, (((1 + (low / hertz) ** 8) * (1 + (hertz / high) ** 32)) ** -0.5).astype(np.float32)
    )


def _frequencies(length: int) -> Floats:
    """The bins of a quick FFT of even size that holds `length` samples."""
    return np.linspace(0, RATE / 2, fft.next_fast_len(length // 2 + 1, real=True) + 1, dtype=np.float32)


def _filtered(samples: Floats, response: Floats) -> Floats:
    return np.asarray(fft.irfft(fft.rfft(samples, 2 * len(response) - 2) * response)[: len(samples)])
