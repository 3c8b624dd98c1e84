"""The first paper's features, as Kaldi computes them: 3 of pitch, log energy, 40 log mel and 40 MFCC."""

from collections.abc import Sequence

import numpy as np

from demeanor.acoustics.contours import deltas
from demeanor.acoustics.pitch import Pitch, PitchTracker
from demeanor.acoustics.spectra import WINDOW, FilterBank, frame_times, liftered_cosines, mel_bands
from demeanor.core.arrays import Floats
from demeanor.core.frames import Frames
from demeanor.core.signal import RATE, Signal

_N_BANDS = 40
COLUMNS = (
    *("voicing", "log_pitch", "delta_pitch", "log_energy"),
    *(f"log_mel_{band}" for band in range(_N_BANDS)),
    *(f"mfcc_{order}" for order in range(_N_BANDS)),
)
_ENERGY, _CEPSTRA = COLUMNS.index("log_energy"), COLUMNS.index("mfcc_0")
_POWER_SCALE = 32768.0**2
_FLOOR = np.finfo(np.float32).eps
_PITCH_CONTEXT = 75
_BLOCK_FRAMES = 1024

_track = PitchTracker(lowest=50, highest=400, window=WINDOW, ballast=7000)
_filter = FilterBank(np.hanning(WINDOW) ** 0.85, mel_bands(_N_BANDS, 20, RATE / 2))
# Kaldi puts the log energy in place of the first cepstrum.
_TO_CEPSTRA = np.pad(liftered_cosines(_N_BANDS, _N_BANDS)[:, 1:], ((1, 0), (1, 0)))
_TO_CEPSTRA[0, 0] = 1


def kaldi84(signal: Signal) -> Frames:
    """Float32 values of shape (n, 84), for 25 ms windows every 10 ms. Under 25 ms gives no rows.

    Every column but the three of pitch has its mean over the signal subtracted.
    """
    frames = uncentred(signal)
    centre([frames])
    return frames


def uncentred(signal: Signal) -> Frames:
    """`kaldi84` before its means are subtracted."""
    pitch = _track(signal)
    count = len(pitch.hertz)
    values = np.empty((count, len(COLUMNS)), np.float32)
    if count:
        values[:, :_ENERGY] = _pitch_columns(pitch)
    for first in range(0, count, _BLOCK_FRAMES):
        rows = values[first : first + _BLOCK_FRAMES]
        logs = np.log(np.maximum(_filter(signal, first, len(rows)) * _POWER_SCALE, _FLOOR)).T
        rows[:, _ENERGY:_CEPSTRA] = logs
        np.matmul(logs, _TO_CEPSTRA, out=rows[:, _CEPSTRA:])
    return Frames(values, *frame_times(count), COLUMNS)


def centre(clips: Sequence[Frames]) -> None:
    """Subtract, in place, the means pooled over one speaker's `uncentred` clips. Pitch is left alone."""
    means = np.zeros(len(COLUMNS))
    for clip in clips:
        for first in range(0, len(clip), _BLOCK_FRAMES):
            rows = clip.values[first : first + _BLOCK_FRAMES]
            means += np.ones(len(rows), np.float32) @ rows
    means /= max(sum(map(len, clips)), 1)
    means[:_ENERGY] = 0
    for clip in clips:
        np.subtract(clip.values, means.astype(np.float32), out=clip.values)


def _pitch_columns(pitch: Pitch) -> Floats:
    """The constants are those of Ghahremani et al. (2014), and the scales Kaldi's defaults."""
    nccf = pitch.correlation.clip(-1, 1)
    voicing = (1.0001 - nccf) ** 0.15 - 1
    size = abs(nccf)
    log_odds = -5.2 + 5.4 * np.exp(7.5 * (size - 1)) + 4.8 * size - 2 * np.exp(-10 * size)
    voiced = 1 / (1 + np.exp(-log_odds - 4.2 * np.exp(20 * (size - 1))))
    log_pitch = np.log(pitch.hertz)
    local_mean = _context_sums(voiced * log_pitch) / _context_sums(voiced)
    return np.column_stack([2 * voicing, 2 * (log_pitch - local_mean), 10 * deltas(log_pitch)])


def _context_sums(values: Floats) -> Floats:
    running = np.zeros(len(values) + 2 * _PITCH_CONTEXT + 1)
    running[_PITCH_CONTEXT + 1 : -_PITCH_CONTEXT] = values
    running = running.cumsum()
    return running[-len(values) :] - running[: len(values)]
