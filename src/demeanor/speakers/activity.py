"""Speech detection and the signal-to-noise ratio, from how far each band rises above its own noise."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.signal import RATE, Signal, blocks
from demeanor.core.spans import Spans

_FRAME = 256
STEP = _FRAME / RATE
_BAND_EDGES = (60, 250, 440, 690, 1000, 1440, 2000, 2750, 3750, 8001)
# The noise is estimated afresh about this often, in frames, so that it can follow a fan or traffic.
_SECTION = round(30 / STEP)
# Mean noise power over its tenth percentile, for Gaussian noise in these bands.
_FLOOR_TO_MEAN = 1.25
_DIGITAL_SILENCE = 1e-11
_PAUSE = 0.3
# A sound is dull if its power above 690 Hz is under this share of that below 440 Hz. Then one of its loudest
# moments must be periodic.
_DULL, _PROBES, _VOICED = 10**-1.8, 8, 0.6


@dataclass(frozen=True, eq=False)
class Activity:
    """Where a signal holds speech, with its total and its noise power in each 16 ms frame."""

    speech: Spans
    power: Floats
    noise: Floats

    def level_db(self, spans: Spans) -> float:
        """Mean power in `spans`, relative to full scale. NaN if they are empty."""
        return _decibels(self._mean(self.power, spans))

    def snr_db(self, spans: Spans) -> float:
        """Speech over noise in `spans`. NaN if they are empty."""
        ratio = self._mean(self.power, spans) / self._mean(self.noise, spans) - 1
        return _decibels(float(np.maximum(ratio, 0.01)))

    def _mean(self, values: Floats, spans: Spans) -> float:
        inside = values[spans.contains((np.arange(len(values)) + 0.5) * STEP)]
        return float(inside.mean()) + _DIGITAL_SILENCE if len(inside) else np.nan


def detect_activity(signal: Signal) -> Activity:
    """Find speech at any level. Steady sounds, such as hum or hiss, count as noise."""
    if len(signal) < 8 * _FRAME:
        return Activity(Spans(), np.empty(0), np.empty(0))
    bands = np.concatenate([_band_power(block) for block in blocks(signal, 512 * _FRAME)])
    power = bands.sum(axis=1)
    smooth = _smoothed(bands)
    # Gated or edited recordings fall to zero between words, which says nothing about the noise under them.
    live = _smoothed(power < _DIGITAL_SILENCE) == 0
    sections = np.array_split(np.arange(len(bands)), max(round(len(bands) / _SECTION), 1))
    floor = np.concatenate([np.tile(_floor(smooth[rows[live[rows]]]), (len(rows), 1)) for rows in sections])
    rise = 10 * np.log10((smooth / floor)[:, :-1].mean(axis=1) + 1e-3)

    # In a quiet room breaths and rustles rise above the noise too, so the bar follows the speech.
    peak = np.quantile(rise[rise > 4], 0.9) if np.any(rise > 4) else 0
    bar = np.clip(0.35 * peak, 3.5, 15)
    candidates = Spans.from_mask(rise > bar, STEP).bridged(_PAUSE)
    kept = [
        (start * STEP, end * STEP)
        for start, end in holding(candidates, rise > bar + 3, at_least=7)
        if not _is_rustle(signal, start, smooth[start:end], floor[start:end])
    ]
    speech = Spans(kept).widened(0.06)
    return Activity(speech & Spans([(0, len(signal) / RATE)]), power, floor.sum(axis=1) * _FLOOR_TO_MEAN)


def holding(spans: Spans, sure: Bools, *, at_least: int) -> Ints:
    """The bounds in frames, shape (n, 2), of those `spans` that hold enough `sure` frames."""
    bounds, counts = np.round(spans.pairs / STEP).astype(int), np.r_[0, np.cumsum(sure)]
    return np.asarray(bounds[counts[bounds[:, 1]] - counts[bounds[:, 0]] >= at_least])


def _is_rustle(signal: Signal, start: int, bands: Floats, floor: Floats) -> bool:
    """Cloth and breath on a microphone are dull and have no pitch. A whisper has none, but is bright."""
    excess = np.maximum(bands - floor, 0).sum(axis=0)
    if excess[3:].sum() > _DULL * excess[:2].sum():
        return False
    vowels = (bands / floor)[:, 1:4].sum(axis=1)
    peaks = np.flatnonzero((vowels >= np.roll(vowels, 1)) & (vowels >= np.roll(vowels, -1)))
    loudest = start + peaks[np.argsort(-vowels[peaks])[:_PROBES]]
    return all(_periodicity(signal[max(at - 1, 0) * _FRAME : (at + 2) * _FRAME]) < _VOICED for at in loudest)


def _periodicity(samples: Floats) -> float:
    """The best autocorrelation for 62 to 500 Hz. Magnitudes, not powers, keep formants out of it."""
    window, passed, taper = _pitch_filters()
    magnitudes = np.abs(np.fft.rfft(samples * window[: len(samples)], 4 * _FRAME)) * passed
    lags = np.fft.irfft(magnitudes)[: len(taper)] / taper
    return float(lags[RATE // 500 :].max() / (lags[0] + _DIGITAL_SILENCE))


@cache
def _pitch_filters() -> tuple[Floats, Floats, Floats]:
    """A window, the bins that carry a voice's harmonics, and how the window alone weakens each lag."""
    window = np.hanning(3 * _FRAME)
    hertz = np.fft.rfftfreq(4 * _FRAME, 1 / RATE)
    taper = np.sqrt(np.correlate(window, window, "full")[len(window) - 1 :][:_FRAME] / (window @ window))
    return window, 1.0 * ((hertz > 110) & (hertz < 2000)), taper


def _band_power(samples: Floats) -> Floats:
    window, bands = _filters()
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)
    # Without a norm NumPy works in double precision, which is several times slower.
    parts = np.fft.rfft(frames * window, norm="forward").view(np.float32)
    return np.square(parts, out=parts) @ bands


@cache
def _filters() -> tuple[Floats, Floats]:
    """A window, and a matrix that sums squared real and imaginary parts into the mean power of each band."""
    window = np.hanning(_FRAME).astype(np.float32)
    band = np.digitize(np.fft.rfftfreq(_FRAME, 1 / RATE).repeat(2), _BAND_EDGES)
    member = band[:, None] == np.arange(1, len(_BAND_EDGES))
    return window, member.astype(np.float32) * (2 * _FRAME / np.sum(window**2))


def _smoothed(values: np.ndarray) -> Floats:
    padded = np.concatenate([values[:2], values, values[-2:]], dtype=np.float32)
    return np.asarray(sum(padded[shift : shift + len(values)] for shift in range(5)) / 5)


def _floor(bands: Floats) -> Floats:
    quiet = (
        np.partition(bands, len(bands) // 10, axis=0)[len(bands) // 10] if len(bands) else bands.sum(axis=0)
    )
    # A band that a filter has emptied must not make its faintest leak look like speech.
    return np.asarray(np.maximum(quiet, 1e-4 * quiet.sum()) + _DIGITAL_SILENCE)


def _decibels(power: float) -> float:
    return float(10 * np.log10(power))
