"""Jitter and shimmer: how much each cycle of the voice differs from the one before."""

import math

import numpy as np

from demeanor.acoustics.lanes import LANES, compiled, full, load, sqrt, store
from demeanor.acoustics.spectra import HOP, WINDOW, padded
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE, Signal

# Praat's limits, beyond which two cycles are not compared.
_MAX_PERIOD_RATIO = 1.3
_MAX_AMPLITUDE_RATIO = 1.6
_MIN_CORRELATION = 0.3
_SEARCH = 1.25
_FRAMES_POOLED = 6
_MARGIN = 1024
_BLOCK_FRAMES = 4096


def jitter_and_shimmer(signal: Signal, hertz: Floats) -> Floats:
    """Shape (2, n_frames), from each frame's pitch, which is 0 where unvoiced and otherwise 50 Hz or more.

    Each is the mean absolute change between consecutive cycles, over the mean, in the 60 ms around
    the frame. It is 0 in unvoiced frames, and where no two cycles can be compared.
    """
    count = len(hertz)
    sums = np.zeros((count + _FRAMES_POOLED, 2, 2), np.float32)
    for first in range(0, count, _BLOCK_FRAMES):
        block = hertz[first : first + _BLOCK_FRAMES]
        start = first * HOP + WINDOW // 2 - _MARGIN
        samples = padded(signal, start, start + len(block) * HOP + 2 * _MARGIN)
        _compare_cycles(samples, block, sums[first + _FRAMES_POOLED // 2 :])
    change, size = np.sum([sums[step : step + count] for step in range(_FRAMES_POOLED)], axis=0).T
    return np.asarray(np.divide(change, size, out=np.zeros_like(size), where=(size > 0) & (hertz > 0)))


@compiled
def _compare_cycles(samples: Floats, hertz: Floats, sums: Floats) -> None:
    """Add to sums[frame, period or amplitude, change or size]. Frame 0 is centred on sample `_MARGIN`."""
    scores = np.empty(_MARGIN, np.float32)
    mark, last_period, last_amplitude = float(_MARGIN), 0.0, 0.0
    while mark < _MARGIN + len(hertz) * HOP:
        frame = int(mark - _MARGIN) // HOP
        if hertz[frame] == 0:
            mark, last_period = float(_MARGIN + (frame + 1) * HOP), 0.0
            continue
        expected = RATE / hertz[frame]
        if last_period == 0:
            mark += _loudest(samples[int(mark) : int(mark + expected)])
        period = _period(samples, round(mark), expected, scores)
        amplitude = _amplitude(samples, mark, expected)
        if _alike(period, last_period, _MAX_PERIOD_RATIO):
            sums[frame, 0, 0] += abs(period - last_period)
            sums[frame, 0, 1] += (period + last_period) / 2
            if _alike(amplitude, last_amplitude, _MAX_AMPLITUDE_RATIO):
                sums[frame, 1, 0] += abs(amplitude - last_amplitude)
                sums[frame, 1, 1] += (amplitude + last_amplitude) / 2
        mark += period if period else expected / 2
        last_period, last_amplitude = period, amplitude


@compiled
def _loudest(samples: Floats) -> int:
    peak = 0
    for time in range(len(samples)):
        if abs(samples[time]) > abs(samples[peak]):
            peak = time
    return peak


@compiled
def _alike(one: float, other: float, ratio: float) -> bool:
    return max(one, other) < ratio * min(one, other)


@compiled
def _period(samples: Floats, mark: int, expected: float, scores: Floats) -> float:
    """The lag in samples at which the cycle around `mark` best repeats, or 0 if it does not."""
    start, stop = mark - int(expected / 2), mark + int(expected / 2) + 1
    shortest = int(expected / _SEARCH) - 1
    n_lags = math.ceil(expected * _SEARCH) + 2 - shortest
    energy = 0.0
    for time in range(start, stop):
        energy += samples[np.uint64(time)] ** 2
    for lag in range(0, n_lags, LANES):
        product = later_energy = full(0)
        for time in range(start, stop):
            later = load(samples, time + shortest + lag)
            product += later * samples[np.uint64(time)]
            later_energy += later * later
        store(scores, lag, product / sqrt(later_energy * energy + 1e-36))

    period, best = 0.0, _MIN_CORRELATION
    for lag in range(1, n_lags - 1):
        left, peak, right = scores[lag - 1], scores[lag], scores[lag + 1]
        if peak > best and left < peak >= right:
            period, best = shortest + lag + (right - left) / (2 * ((peak - left) + (peak - right))), peak
    return period


@compiled
def _amplitude(samples: Floats, mark: float, period: float) -> float:
    """The RMS under a bell-shaped window that reaches a fifth of a period either side of `mark`."""
    reach = period / 5
    energy = weight = 0.0
    for time in range(math.ceil(mark - reach), int(mark + reach) + 1):
        bell = (1 - ((time - mark) / reach) ** 2) ** 2
        energy += (samples[np.uint64(time)] * bell) ** 2
        weight += bell**2
    return math.sqrt(energy / weight)
