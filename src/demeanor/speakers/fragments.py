"""Speech cut into fragments of one voice each, with their voiceprints."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.core.signal import RATE, Signal
from demeanor.core.spans import Spans
from demeanor.speakers.segmentation import HOP, segment
from demeanor.speakers.voiceprint import SIZE, voiceprint

_STEP = HOP / RATE
# In frames.
_LONGEST, _EDGE, _SHORTEST, _PAUSE = round(3 / _STEP), round(0.7 / _STEP), round(0.2 / _STEP), 11


@dataclass(frozen=True, eq=False)
class Fragments:
    """Times are in seconds. Fragments of one `track` were taken for one voice by the segmentation.

    `prints`, shape (n, SIZE), come from the `alone` seconds without overlap. Both are 0 if those are few.
    """

    start: Floats
    end: Floats
    track: Ints
    alone: Floats
    prints: Floats


def cut_fragments(signal: Signal) -> Fragments:
    rows, prints = [], []
    offset = 0
    for window, voices in enumerate(segment(signal)):
        frames = signal[offset * HOP : (offset + len(voices)) * HOP].reshape(-1, HOP)
        power, single = np.square(frames).sum(axis=1), voices.sum(axis=1) == 1
        for track, heard in enumerate(voices.T, 3 * window):
            for first, last in Spans.from_mask(heard, 1).pairs.astype(int):
                for start, end in _cut(first, last, power):
                    alone = frames[start:end][single[start:end]]
                    enough = len(alone) >= _SHORTEST
                    prints.append(voiceprint(alone.ravel()) if enough else np.zeros(SIZE, np.float32))
                    rows.append((offset + start, offset + end, track, len(alone) * enough))
        offset += len(voices)
    starts, ends, tracks, lengths = np.array(rows, int).reshape(-1, 4).T
    return Fragments(starts * _STEP, ends * _STEP, tracks, lengths * _STEP, np.reshape(prints, (-1, SIZE)))


def _cut(start: int, end: int, power: Floats) -> Iterator[tuple[int, int]]:
    """A long stretch may hide a change of speaker, which is likeliest at its quietest moment."""
    if end - start <= _LONGEST:
        yield start, end
        return
    quiet = np.convolve(power[start:end], np.ones(_PAUSE), "same")[_EDGE:-_EDGE]
    middle = start + _EDGE + int(quiet.argmin())
    yield from _cut(start, middle, power)
    yield from _cut(middle, end, power)
