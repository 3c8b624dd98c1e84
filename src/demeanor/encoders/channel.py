"""How a recording was made, whoever speaks in it: its gain, its bandwidth, its echo and the spectrum of its pauses."""

import numpy as np

from demeanor.core.frames import Frames, numbered
from demeanor.core.signal import RATE
from demeanor.encoders.encoder import ENCODERS, Encoder
from demeanor.encoders.speech import Speech

_FRAME, _EXCERPT, _MOST_EXCERPTS = 256, 64 * 256, 60
_BAND_EDGES = (1, 4, 8, 16, 32, 56, 96)
COLUMNS = ("gain", "bandwidth", "bass", "treble", "echo", *numbered("pause", len(_BAND_EDGES)))
# Speech has no steeper slope than this many decibels, so beyond it a filter has cut in.
_CUT_DB = 55


def channel(speech: Speech) -> Frames:
    """One row for the whole signal, from up to a minute of it. Levels are in decibels, relative to the gain."""
    length = len(speech.signal)
    size = min(_EXCERPT, length // _FRAME * _FRAME)
    starts = np.linspace(0, length - size, min(length // size, _MOST_EXCERPTS)).astype(int)
    frames = np.array([speech.signal[start : start + size] for start in starts]).reshape(-1, _FRAME)
    power = np.abs(np.fft.rfft(frames * np.blackman(_FRAME).astype(np.float32), norm="forward")) ** 2
    # Digital silence says nothing of the room.
    power = power[power.sum(axis=1) >= min(1e-9 * power.max(), power.sum(axis=1).max())] + 1e-30
    level, spectrum = 10 * np.log10(power.sum(axis=1)), 10 * np.log10(power.mean(axis=0))
    gain = np.quantile(level, 0.95)
    pauses = np.add.reduceat(power[level <= np.quantile(level, 0.1)].mean(axis=0), _BAND_EDGES)
    # An echo keeps loud sounds from falling quickly.
    falls = (level[3:] - level[:-3])[level[:-3] > gain - 10]
    row = [
        gain,
        np.sum(spectrum > spectrum.max() - _CUT_DB) * RATE / _FRAME / 1000,
        spectrum[:2].mean() - spectrum.max(),
        spectrum[96:120].mean() - spectrum[40:56].mean(),
        np.quantile(falls, 0.05) if len(falls) else 0,
        *(10 * np.log10(pauses) - gain).clip(-80),
    ]
    return Frames(np.array([row], np.float32), np.zeros(1), np.array([length / RATE]), COLUMNS)


ENCODERS.register(
    CHANNEL := Encoder("channel", channel, "the recording's gain, bandwidth, echo and background")
)
