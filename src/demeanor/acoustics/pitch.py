"""Kaldi's pitch tracker (Ghahremani et al. 2014), which gives a pitch in every frame, voiced or not.

It measures the normalised cross-correlation (NCCF) at 4 kHz, interpolates it onto lags 0.5% apart,
and finds the path through them that best trades high correlation against jumps.
"""

import math
from typing import NamedTuple

import numpy as np

from demeanor.acoustics import viterbi
from demeanor.acoustics.lanes import LANES, compiled, full, gather, load, sqrt, store, total
from demeanor.acoustics.spectra import HOP, count_frames, nonzero_ranges, padded
from demeanor.core.arrays import Floats, Ints
from demeanor.core.errors import RecordingError
from demeanor.core.signal import RATE, Signal

_THINNING = 4
_LOW_RATE = RATE // _THINNING
_LOW_HOP = HOP // _THINNING
_LAG_STEP = 1.005
_JUMP_COST = 0.1 * math.log(_LAG_STEP) ** 2
_SOFT_MIN_HERTZ = 10
_INTERPOLATION_ZEROS = 5
_LAGS_AT_ONCE = 5
_TINY = 1e-36
# Kaldi holds every frame until the end. Rival paths merge long before the look-ahead runs out.
_BLOCK_FRAMES = 4096
_LOOK_AHEAD = 320


class Pitch(NamedTuple):
    """Each has shape (n_frames,)."""

    hertz: Floats
    correlation: Floats
    """The NCCF at that pitch: near 1 where voiced."""
    power: Floats
    """Below 1 kHz, as a multiple of the signal's mean."""

    def voiced_hertz(self, *, least_power: float) -> Floats:
        """The pitch, or 0 where a frame is unvoiced."""
        # Noise that rings in a resonance repeats over a short lag, so a high pitch has to correlate better.
        periodic = self.correlation > 0.45 + self.hertz / 1200
        return self.hertz * (periodic & (self.power > least_power))


def _sinc_filter(offsets: Floats, cutoff: float, zeros: int) -> Floats:
    """A Hann-windowed low-pass filter, for offsets in samples and a cutoff in cycles a sample."""
    phase = 2 * cutoff * offsets
    hann = np.where(abs(phase) < zeros, 0.5 + 0.5 * np.cos(np.pi * phase / zeros), 0)
    return np.asarray(2 * cutoff * np.sinc(phase) * hann, np.float32)


_LOW_PASS = _sinc_filter(np.arange(LANES) - LANES / 2, 1000 / RATE, 1)


class PitchTracker:
    """Compares `window` samples, opening `lead` samples before each frame, with those one period later.

    `ballast` shrinks the correlation of quiet frames, so that the path glides through them.
    `highest` is at most ten times `lowest`, and the window is longer than the longest period.
    """

    def __init__(self, *, lowest: float, highest: float, window: int, ballast: float, lead: int = 0) -> None:
        self._window, self._lead = window // _THINNING, lead
        self._ballast = float(ballast * self._window**2)
        periods = _LAG_STEP ** np.arange(math.log(highest / lowest, _LAG_STEP)) / highest
        self._hertz = (1 / periods).astype(np.float32)
        self._lags = np.arange(
            math.ceil(_LOW_RATE / highest - _INTERPOLATION_ZEROS / 2),
            math.floor(_LOW_RATE / lowest + _INTERPOLATION_ZEROS / 2) + 1,
        )
        self._interpolation = _sinc_filter(
            periods[:, None] * _LOW_RATE - self._lags, 0.5, _INTERPOLATION_ZEROS
        )
        self._reach = nonzero_ranges(self._interpolation)

        # Costs are in units of the smallest jump. The base cost, the same for all, rounds them as in Kaldi.
        spare = -len(periods) % viterbi.GROUP
        costs = self._interpolation * (_SOFT_MIN_HERTZ * periods[:, None] - 1) / _JUMP_COST
        by_vector = np.pad(costs, ((0, spare), (0, 0))).reshape(-1, LANES, len(self._lags))
        self._cost_weights = np.ascontiguousarray(by_vector.transpose(0, 2, 1), np.float32)
        self._cost_reach = nonzero_ranges(abs(by_vector).sum(1))
        self._base_costs = np.r_[np.full(len(periods), 1 / _JUMP_COST), np.full(spare, viterbi.NEVER)].astype(
            np.float32
        )

    def __call__(self, signal: Signal) -> Pitch:
        """One value for each frame of `spectra.count_frames`."""
        count = count_frames(len(signal))
        pitch = Pitch(*np.empty((3, count), np.float32))
        if not count:
            return pitch
        low = self._thinned(signal)
        costs = np.empty((min(count, _BLOCK_FRAMES + _LOOK_AHEAD), len(self._base_costs)), np.float32)
        before = self._base_costs
        for first in range(0, count, _BLOCK_FRAMES):
            costs = costs[: count - first]
            stop = (first + len(costs) + LANES) * _LOW_HOP + 2 * self._window + _LAGS_AT_ONCE
            sound = padded(low, first * _LOW_HOP, stop)
            plain, damped, energy = _correlate(sound, len(costs), self._window, self._lags, self._ballast)
            _own_costs(damped, self._cost_weights, self._cost_reach, self._base_costs, costs)
            viterbi.accumulate(costs, before)
            path = viterbi.trace_back(costs)[:_BLOCK_FRAMES]
            before = costs[len(path) - 1].copy()
            rows = slice(first, first + len(path))
            pitch.hertz[rows] = self._hertz[path]
            pitch.power[rows] = energy[: len(path)] / self._window
            _interpolate(plain, self._interpolation, self._reach, path, pitch.correlation[rows])
        return pitch

    def _thinned(self, signal: Signal) -> Floats:
        """The sound below 1 kHz, at `_LOW_RATE` and with a variance of 1."""
        low = np.empty(math.ceil((len(signal) + self._lead) / _THINNING), np.float32)
        moments = np.zeros(2)
        for first in range(0, len(low), 2**16):
            block = low[first : first + 2**16]
            start = first * _THINNING - self._lead - LANES // 2
            moments += _thin(padded(signal, start, start + len(block) * _THINNING + LANES), block)
        if not np.isfinite(moments).all():
            raise RecordingError("The sound has samples that are not finite numbers.", "Replace them with 0.")
        mean, square = moments / len(low)
        if square > mean**2:
            low /= math.sqrt(square - mean**2)
        return low


@compiled
def _thin(samples: Floats, low: Floats) -> tuple[float, float]:
    """Returns the sum of `low` and of its squares."""
    taps = load(_LOW_PASS, 0)
    plain = squares = 0.0
    for time in range(len(low)):
        low[time] = value = total(load(samples, time * _THINNING) * taps)
        plain += value
        squares += np.float64(value) ** 2
    return plain, squares


@compiled
def _correlate(low: Floats, count: int, window: int, lags: Ints, ballast: float) -> tuple[Floats, ...]:
    """The NCCF without and with ballast, indexed [frame // LANES, lag, frame % LANES], and frame energies."""
    plain = np.empty((math.ceil(count / LANES), len(lags) + _LAGS_AT_ONCE, LANES), np.float32)
    damped = np.empty_like(plain)
    frame_energy = np.empty(len(plain) * LANES, np.float32)
    span = window + lags[-1] + _LAGS_AT_ONCE
    sound = np.empty(span * LANES, np.float32)
    energy = np.empty((window + 1) * LANES, np.float32)
    for batch in range(len(plain)):
        mean = full(0)
        for time in range(span):
            store(sound, time * LANES, gather(low, batch * LANES * _LOW_HOP + time, _LOW_HOP))
        for time in range(window):
            mean += load(sound, time * LANES)
        mean /= window
        for time in range(span):
            store(sound, time * LANES, load(sound, time * LANES) - mean)

        # The energy at each lag is summed outwards from the window's end: a sliding sum would cancel badly.
        inside = beyond = full(0)
        for lag in range(window - 1, -1, -1):
            inside += load(sound, lag * LANES) * load(sound, lag * LANES)
            store(energy, lag * LANES, inside)
        store(frame_energy, batch * LANES, inside)
        for lag in range(1, lags[-1] + 1):
            sample = load(sound, (window + lag - 1) * LANES)
            beyond += sample * sample
            store(energy, lag * LANES, load(energy, lag * LANES) + beyond)

        origin = (batch * plain.shape[1] - lags[0]) * LANES
        for lag in range(lags[0], lags[-1] + 1, _LAGS_AT_ONCE):
            a = b = c = d = e = full(0)
            for time in range(window):
                sample, later = load(sound, time * LANES), (time + lag) * LANES
                a += sample * load(sound, later)
                b += sample * load(sound, later + LANES)
                c += sample * load(sound, later + 2 * LANES)
                d += sample * load(sound, later + 3 * LANES)
                e += sample * load(sound, later + 4 * LANES)
            for step, product in enumerate((a, b, c, d, e)):
                store(plain, origin + (lag + step) * LANES, product)
        for lag in range(lags[0], lags[-1] + 1):
            product, norm = load(plain, origin + lag * LANES), inside * load(energy, lag * LANES)
            store(plain, origin + lag * LANES, product / sqrt(norm + _TINY))
            store(damped, origin + lag * LANES, product / sqrt(norm + ballast))
    return plain, damped, frame_energy


@compiled
def _own_costs(nccf: Floats, weights: Floats, reach: Ints, base: Floats, costs: Floats) -> None:
    """Interpolate onto the states, which fill the lanes. Four frames share each load of the weights."""
    for frame in range(0, len(costs), 4):
        batch, lane = np.uint64(frame // LANES), frame % LANES
        for vector in range(len(weights)):
            a = b = c = d = full(0)
            for lag in range(reach[vector, 0], reach[vector, 1]):
                weight = load(weights, (vector * weights.shape[1] + lag) * LANES)
                a += weight * nccf[batch, np.uint64(lag), lane]
                b += weight * nccf[batch, np.uint64(lag), lane + 1]
                c += weight * nccf[batch, np.uint64(lag), lane + 2]
                d += weight * nccf[batch, np.uint64(lag), lane + 3]
            for step, cost in enumerate((a, b, c, d)):
                if frame + step < len(costs):
                    store(
                        costs,
                        (frame + step) * costs.shape[1] + vector * LANES,
                        cost + load(base, vector * LANES),
                    )


@compiled
def _interpolate(nccf: Floats, weights: Floats, reach: Ints, path: Ints, on_path: Floats) -> None:
    for frame, state in enumerate(path):
        value = 0.0
        for lag in range(reach[state, 0], reach[state, 1]):
            value += weights[state, lag] * nccf[frame // LANES, lag, frame % LANES]
        on_path[frame] = value
