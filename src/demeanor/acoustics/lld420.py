"""The second paper's features: 70 low-level descriptors, and six functionals of each over a window.

The paper names only the families. The bands and cepstra are those of openSMILE's INTERSPEECH 2010 set.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from demeanor.acoustics import lsf
from demeanor.acoustics.contours import deltas, smoothed
from demeanor.acoustics.cycles import jitter_and_shimmer
from demeanor.acoustics.pitch import PitchTracker
from demeanor.acoustics.spectra import (
    BIN_HERTZ,
    HOP,
    WINDOW,
    FilterBank,
    count_frames,
    frame_times,
    liftered_cosines,
    mel_bands,
)
from demeanor.core.arrays import Floats
from demeanor.core.errors import DemeanorError
from demeanor.core.frames import Frames
from demeanor.core.signal import RATE, Signal

_N_CEPSTRA, _N_CEPSTRAL_BANDS, _N_BANDS = 15, 26, 8
_CONTOURS = (
    *("f0", "jitter", "shimmer", "loudness"),
    *(f"mfcc_{order}" for order in range(_N_CEPSTRA)),
    *(f"log_mel_{band}" for band in range(_N_BANDS)),
    *(f"lsf_{order}" for order in range(lsf.ORDER)),
)
DESCRIPTORS = (*_CONTOURS, *(f"{name}_delta" for name in _CONTOURS))
FUNCTIONALS = ("p1", "p99", "range", "mean", "median", "std")
COLUMNS = tuple(f"{name}_{functional}" for name in DESCRIPTORS for functional in FUNCTIONALS)

_FRAME_RATE = RATE // HOP
_VOICED_POWER = 0.02
_REFERENCE_POWER = 1e-6
_BAND_FLOOR = 1e-8
_CONTEXT_FRAMES = 3
_BLOCK_SECONDS = 60

# The 40 ms that are compared, and the longest period after them, make the paper's 60 ms.
_track = PitchTracker(lowest=60, highest=600, window=640, ballast=100, lead=160)
_TO_CEPSTRA = liftered_cosines(_N_CEPSTRA, _N_CEPSTRAL_BANDS).T
# The autocorrelation is the cosine transform of the power spectrum, whose end bins have no mirror image.
_TO_LAGS = np.cos(np.outer(np.arange(lsf.ORDER + 1), 2 * np.pi * BIN_HERTZ / RATE))
_TO_LAGS[:, [0, -1]] /= 2
_filter = FilterBank(
    np.hamming(WINDOW),
    np.vstack([mel_bands(_N_CEPSTRAL_BANDS, 20, 8000), mel_bands(_N_BANDS, 20, 6500), _TO_LAGS]),
)


def descriptors(signal: Signal) -> Frames:
    """Float32 values of shape (n, 70), for 25 ms windows every 10 ms. Under 25 ms gives no rows.

    `f0` is in hertz. It, `jitter` and `shimmer` are 0 in unvoiced frames.
    """
    count = count_frames(len(signal))
    values = np.empty((count, len(DESCRIPTORS)), np.float32)
    voice, step = _voice(signal), _BLOCK_SECONDS * _FRAME_RATE
    for first in range(0, count, step):
        values[first : first + step] = _describe(signal, voice, first, min(first + step, count)).T
    return Frames(values, *frame_times(count), DESCRIPTORS)


def lld420(signal: Signal, *, window_seconds: int = 5) -> Frames:
    """Float32 values of shape (n, 420), for each whole window that opens on a whole second.

    A signal shorter than a window gives one row over all of it, and one under a second gives none.
    """
    if window_seconds < 1 or window_seconds % 1:
        raise DemeanorError(
            f"A window cannot last {window_seconds} s.", "Give a whole number of seconds, such as 5 or 20."
        )
    seconds = len(signal) / RATE
    start = np.arange(max(int(seconds) - window_seconds + 1, seconds >= 1), dtype=float)
    values = np.empty((len(start), len(COLUMNS)), np.float32)
    window = min(int(window_seconds) * _FRAME_RATE, count_frames(len(signal)))
    voice = _voice(signal)
    for first in range(0, len(start), _BLOCK_SECONDS):
        rows = values[first : first + _BLOCK_SECONDS]
        stop = (first + len(rows) - 1) * _FRAME_RATE + window
        rows[:] = _functionals(_describe(signal, voice, first * _FRAME_RATE, stop), window)
    return Frames(values, start, start + min(window_seconds, seconds), COLUMNS)


def _voice(signal: Signal) -> Floats:
    """Smoothed F0, jitter and shimmer, shape (3, n_frames)."""
    hertz = _track(signal).voiced_hertz(least_power=_VOICED_POWER)
    voice = np.vstack([hertz, jitter_and_shimmer(signal, hertz)])
    # Zero means that there is no value, so it stays zero and is left out of its neighbours' means.
    present = voice > 0
    return np.asarray(
        np.divide(smoothed(voice), smoothed(present.astype(np.float32)), out=voice, where=present)
    )


def _describe(signal: Signal, voice: Floats, first: int, stop: int) -> Floats:
    """Shape (70, stop - first). The last frame repeats where the signal has no more whole windows."""
    low, high = max(first - _CONTEXT_FRAMES, 0), min(stop + _CONTEXT_FRAMES, voice.shape[1])
    energy, bands, lags = np.split(_filter(signal, low, high - low), [1, -len(_TO_LAGS)])
    logs = np.log(np.maximum(bands, _BAND_FLOOR))
    spectral = [
        (energy / (WINDOW * _REFERENCE_POWER)) ** 0.3,
        _TO_CEPSTRA @ logs[:_N_CEPSTRAL_BANDS],
        logs[_N_CEPSTRAL_BANDS:],
        lsf.line_spectral_frequencies(lags),
    ]
    contours = np.vstack([voice[:, low:high], smoothed(np.vstack(spectral))])
    both = np.vstack([contours, deltas(contours)])
    if stop > high:
        both = np.pad(both, ((0, 0), (0, stop - high)), "edge")
    return both[:, first - low : stop - low]


def _functionals(contours: Floats, window: int) -> Floats:
    """From (70, n_frames) to (n_windows, 420), with a window every second."""
    windows = sliding_window_view(contours, window, axis=1)[:, ::_FRAME_RATE]
    ranks = np.array([0.01, 0.5, 0.99]) * (window - 1)
    below, fraction = ranks.astype(int), (ranks % 1).astype(np.float32)
    quantiles = np.empty((*windows.shape[:2], 3), np.float32)
    mean, squares = np.empty((2, *windows.shape[:2]), np.float32)
    average = np.full(window, 1 / window, np.float32)
    # One descriptor at a time stays in the cache. Sorting is faster than np.percentile's selection.
    for row, contour in enumerate(windows):
        ordered = contour.copy()
        ordered.sort()
        quantiles[row] = ordered[:, below] * (1 - fraction) + ordered[:, below + 1] * fraction
        mean[row] = ordered @ average
        ordered -= mean[row, :, None]
        squares[row] = np.vecdot(ordered, ordered)
    low, median, high = quantiles.T
    stacked = np.stack([low, high, high - low, mean.T, median, np.sqrt(squares.T / window)], axis=-1)
    return stacked.reshape(-1, len(COLUMNS))
