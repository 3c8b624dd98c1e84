"""Who speaks when inside each ten seconds, by pyannote's segmentation network (Plaquet and Bredin 2023)."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from demeanor.core.arrays import Bools, Floats
from demeanor.core.signal import Signal
from demeanor.io.networks import Download, Network
from demeanor.speakers.quantized import quantized

SEGMENTATION = Download(
    "onnx-community/pyannote-segmentation-3.0",
    "onnx/model.onnx",
    "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
)
HOP = 270
_WINDOW, _FRAMES = 160_000, 589
# A frame sees 991 samples, and stands for the middle `HOP` of them.
_LEAD = 360
# The network's classes are nobody, each of three voices alone, and each pair.
_VOICES = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], bool)
# In a noisy, echoing room the network is too ready to hear silence, and to take an echo for a second voice.
_BIAS = np.array([-0.7, 0, 0, 0, -0.7, -0.7, -0.7])


def segment(signal: Signal) -> Iterator[Bools]:
    """Which of three voices is heard in each frame of `HOP` samples, a window at a time, shape (n, 3).

    The windows follow one another, and the order of the voices differs in each.
    """
    total = len(signal) // HOP
    for first in range(0, total, _FRAMES):
        # The last window reaches back, so that it too has ten seconds to go on.
        opens = max(min(first, total - _FRAMES), 0)
        start = opens * HOP - _LEAD
        samples = np.pad(signal[max(start, 0) : start + _WINDOW], (max(-start, 0), 0))
        yield _VOICES[(_classes(samples) + _BIAS)[first - opens : total - opens].argmax(axis=1)]


def _classes(samples: Floats) -> Floats:
    # The network's own scaling has a floor, which would leave a faint recording faint.
    scaled = samples / np.float32(samples.std() + 1e-9)
    return np.asarray(_network()(np.pad(scaled, (0, _WINDOW - len(samples)))[None, None])[0][0])


@cache
def _network() -> Network:
    return quantized(SEGMENTATION, Path, operator="LSTM")
