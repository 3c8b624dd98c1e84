"""Short-time power spectra, summed into bands: 25 ms windows every 10 ms."""

import numpy as np

from demeanor.acoustics.lanes import LANES, compiled, full, gather, load, store
from demeanor.core.arrays import Floats, Ints
from demeanor.core.signal import RATE, Signal

WINDOW = 400
HOP = 160
FFT_SIZE = 512
BIN_HERTZ = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)
_PRE_EMPHASIS = 0.97
# A real FFT is a complex one of half the size, with the odd samples as imaginary parts.
_POINTS = FFT_SIZE // 2
_TURNS = np.exp(-2j * np.pi * np.arange(_POINTS + 1) / FFT_SIZE).astype(np.complex64)
_BIT_REVERSED = np.arange(_POINTS).reshape((2,) * 8).T.ravel()
_POINT = 2 * LANES


def count_frames(n_samples: int) -> int:
    """Only whole windows count."""
    return max((n_samples - WINDOW) // HOP + 1, 0)


def frame_times(count: int) -> tuple[Floats, Floats]:
    """When each window opens and closes, in seconds."""
    start = np.arange(count) * HOP / RATE
    return start, start + WINDOW / RATE


def padded(signal: Signal, start: int, stop: int) -> Floats:
    """A contiguous float32 slice, with zeros wherever it reaches past either end."""
    inside = signal[max(start, 0) : max(stop, 0)]
    if len(inside) == stop - start:
        return np.require(inside, np.float32, ["C", "W"])
    samples = np.zeros(stop - start, np.float32)
    samples[max(-start, 0) :][: len(inside)] = inside
    return samples


def mel_bands(count: int, low: float, high: float) -> Floats:
    """Triangles evenly spaced in mel between two frequencies in hertz, shape (count, n_bins)."""
    edges, step = np.linspace(np.log1p(low / 700), np.log1p(high / 700), count + 2, retstep=True)
    return np.asarray(np.maximum(1 - abs(np.log1p(BIN_HERTZ / 700) - edges[1:-1, None]) / step, 0))


def liftered_cosines(n_cepstra: int, n_bands: int) -> Floats:
    """Takes log bands to cepstra, with HTK's scale and its lifter of 22. Shape (n_bands, n_cepstra)."""
    order = np.arange(n_cepstra)
    cosines = np.cos(np.pi / n_bands * np.outer(np.arange(n_bands) + 0.5, order))
    return np.asarray(cosines * np.sqrt(2 / n_bands) * (1 + 11 * np.sin(np.pi * order / 22)), np.float32)


def nonzero_ranges(rows: Floats) -> Ints:
    """The [start, stop) of each row's nonzero values, shape (n_rows, 2)."""
    used = rows != 0
    return np.column_stack([used.argmax(1), (used * np.arange(1, used.shape[1] + 1)).max(1)])


class FilterBank:
    """Weighted sums of the power spectrum. `taper` has shape (WINDOW,), `weights` (n_bands, n_bins)."""

    def __init__(self, taper: Floats, weights: Floats) -> None:
        self._taper = taper.astype(np.float32)
        self._weights = weights.astype(np.float32)
        self._ranges = nonzero_ranges(self._weights)

    def __call__(self, signal: Signal, first: int, count: int) -> Floats:
        """For `count` frames from frame `first`, the energy and then each band: shape (1 + n_bands, count).

        A frame loses its mean, gives its energy, and is then pre-emphasised and tapered.
        """
        sums = np.empty((1 + len(self._weights), count + -count % LANES), np.float32)
        samples = padded(signal, first * HOP, (first + sums.shape[1] - 1) * HOP + WINDOW)
        _sum_bands(samples, self._taper, self._weights, self._ranges, sums)
        return sums[:, :count]


@compiled
def _sum_bands(samples: Floats, taper: Floats, weights: Floats, ranges: Ints, sums: Floats) -> None:
    """Each lane holds one frame."""
    scratch = np.empty(WINDOW * LANES, np.float32)
    points = np.empty(_POINTS * _POINT, np.float32)
    count = sums.shape[1]
    for frame in range(0, count, LANES):
        mean = full(0)
        for time in range(WINDOW):
            sample = gather(samples, frame * HOP + time, HOP)
            store(scratch, time * LANES, sample)
            mean += sample
        mean /= WINDOW

        energy, previous = full(0), load(scratch, 0) - mean
        for time in range(FFT_SIZE):
            tapered = full(0)
            if time < WINDOW:
                sample = load(scratch, time * LANES) - mean
                energy += sample * sample
                tapered = (sample - previous * _PRE_EMPHASIS) * taper[time]
                previous = sample
            store(points, _BIT_REVERSED[time >> 1] * _POINT + (time & 1) * LANES, tapered)
        store(sums, frame, energy)

        _fft(points)
        _real_power(points, scratch)
        for band in range(len(weights)):
            power = full(0)
            for index in range(np.uint64(ranges[band, 0]), np.uint64(ranges[band, 1])):
                power += load(scratch, np.int64(index) * LANES) * weights[band, index]
            store(sums, (1 + band) * count + frame, power)


@compiled
def _fft(points: Floats) -> None:
    """Radix 2, in place, from bit-reversed order. A point is its real parts, then its imaginary ones."""
    half = 1
    while half < _POINTS:
        for offset in range(half):
            turn = _TURNS[offset * (_POINTS // half)]
            for low in range(offset * _POINT, _POINTS * _POINT, 2 * half * _POINT):
                high = low + half * _POINT
                x, y = load(points, high), load(points, high + LANES)
                x, y = x * turn.real - y * turn.imag, x * turn.imag + y * turn.real
                real, imaginary = load(points, low), load(points, low + LANES)
                store(points, low, real + x)
                store(points, low + LANES, imaginary + y)
                store(points, high, real - x)
                store(points, high + LANES, imaginary - y)
        half *= 2


@compiled
def _real_power(points: Floats, power: Floats) -> None:
    """Part the spectra of the even and the odd samples, and join them into the power of each bin."""
    for index in range(_POINTS // 2 + 1):
        here, mirror = index * _POINT, (_POINTS - index) % _POINTS * _POINT
        a, b = load(points, here), load(points, here + LANES)
        c, d = load(points, mirror), load(points, mirror + LANES)
        turn = _TURNS[index]
        x, y = (b + d) * turn.real - (c - a) * turn.imag, (b + d) * turn.imag + (c - a) * turn.real
        for place, sign in (index, 1), (_POINTS - index, -1):
            real, imaginary = a + c + x * sign, b - d + y * sign
            store(power, place * LANES, (real * real + imaginary * imaginary) / 4)
