"""Random rooms, noises, microphones and codecs, so that a network cannot use the channel as a cue."""

import io
from collections.abc import Sequence

import av
import numpy as np
import soxr
from numpy.random import Generator
from scipy import fft
from scipy.signal import fftconvolve

from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE
from demeanor.io.encoding import encode


def random_channel(samples: Floats, rng: Generator, *, babble: Sequence[Floats] = ()) -> Floats:
    """The same speech, of the same length, as another place and recorder might have caught it."""
    if rng.random() < 0.5:
        samples = reverberate(
            samples, rng, decay_seconds=rng.uniform(0.1, 0.8), direct_db=rng.uniform(-4, 15)
        )
    if len(babble) and rng.random() < 0.15:
        crowd = sum(_unit(crop(babble[i], len(samples), rng)) for i in rng.integers(len(babble), size=4))
        samples = mix(samples, np.asarray(crowd), snr_db=rng.uniform(12, 30))
    if rng.random() < 0.65:
        samples = mix(
            samples, noise(len(samples), rng, slope=rng.uniform(-0.3, 2)), snr_db=rng.uniform(4, 35)
        )
    if rng.random() < 0.1:
        ceiling = np.abs(samples).max() * rng.uniform(0.2, 0.9)
        samples = samples.clip(-ceiling, ceiling)
    if rng.random() < 0.8:
        samples = _random_microphone(samples, rng)
    if rng.random() < 0.2:
        samples = band_pass(samples, rng.uniform(200, 400), rng.uniform(3200, 4000))
    if rng.random() < 0.05:
        samples = through_mp3(_unit(samples) * 0.05, bit_rate=int(rng.choice([16_000, 24_000, 32_000])))
    return samples.astype(np.float32)


def crop(samples: Floats, length: int, rng: Generator) -> Floats:
    """A random stretch of `length` samples; a shorter clip is repeated."""
    start = rng.integers(max(len(samples) - length, 0) + 1)
    return np.resize(samples[start : start + length], length)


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
    file = io.BytesIO()
    encode(samples, file, container="mp3", codec="mp3", bit_rate=bit_rate)
    file.seek(0)
    with av.open(file, "r") as source:
        return np.resize(
            np.concatenate([frame.to_ndarray()[0] for frame in source.decode(audio=0)]), len(samples)
        )


def _random_microphone(samples: Floats, rng: Generator) -> Floats:
    knots = np.geomspace(60, RATE / 2, 9)
    gains_db = rng.normal(0, 3, len(knots)) + np.linspace(-1, 1, len(knots)) * rng.normal(0, 4)
    return _filtered(samples, np.interp(_frequencies(len(samples)), knots, 10 ** (gains_db / 20)))


def _frequencies(length: int) -> Floats:
    """The bins of a quick FFT of even size that holds `length` samples."""
    return np.linspace(0, RATE / 2, fft.next_fast_len(length // 2 + 1, real=True) + 1, dtype=np.float32)


def _filtered(samples: Floats, gains: Floats) -> Floats:
    return np.asarray(
        fft.irfft(fft.rfft(samples, 2 * len(gains) - 2) * gains.astype(np.float32))[: len(samples)]
    )


def _unit(samples: Floats) -> Floats:
    return samples / float(samples.std() + 1e-9)
