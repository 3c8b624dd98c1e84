"""The log mel spectrum that Whisper was trained on, with the level taken out."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE

N_BANDS = 80
HOP = 160
_WINDOW = 400
# Anything fainter is the codec's or the room's, not the voice's.
FLOOR = 1e-5


def log_mel(samples: Floats, *, floor: Floats | float = FLOOR, quick: bool = False) -> Floats:
    """Shape (len(samples) // HOP, N_BANDS), for a few seconds of sound. Gain does not change it.

    `floor` is added to each band's power, as a share of the mean power. `quick` works in single precision.
    """
    window, bands = filters()
    frames = sliding_window_view(np.pad(samples, _WINDOW // 2), _WINDOW)[::HOP][: len(samples) // HOP]
    # Without a norm NumPy works in double precision. With one, the power is scaled, which the mean undoes.
    spectrum = np.fft.rfft(frames * window, norm="ortho" if quick else None)
    power = (spectrum.real**2 + spectrum.imag**2) @ bands
    relative = power / (power.mean() + np.float32(1e-20))
    return np.asarray(np.log10(relative + np.asarray(floor, np.float32)) / 4 + 0.6, np.float32)


@cache
def filters(n_bands: int = N_BANDS) -> tuple[Floats, Floats]:
    """A periodic Hann window, and triangles of equal area on Slaney's mel scale."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, n_bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(_WINDOW, 1 / RATE)
    triangles = [
        np.interp(hertz, trio, [0, 2 / (trio[2] - trio[0]), 0]) for trio in sliding_window_view(edges, 3)
    ]
    return np.hanning(_WINDOW + 1)[:-1].astype(np.float32), np.array(triangles, np.float32).T
