"""Speech cut into fragments of one voice, or of two at once, with their voiceprints."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.signal import RATE, Signal
from demeanor.speakers.segmentation import HOP, TRACKS, segment
from demeanor.speakers.voiceprint import SIZE, unit, voiceprint

_STEP = HOP / RATE
# In frames.
_LONGEST, _EDGE, _SHORTEST, _PAUSE = (round(seconds / _STEP) for seconds in (2, 0.5, 0.2, 0.18))


@dataclass(frozen=True, eq=False)
class Fragments:
    """Stretches in order of time, in seconds. `prints`, shape (n, SIZE), are 0 for the briefest.

    `tracks`, shape (n, 2), number the voices that the segmentation heard: the same one twice, unless two
    overlap. Each of its windows has `TRACKS` numbers of its own.
    """

    start: Floats
    end: Floats
    tracks: Ints
    prints: Floats

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: Bools | slice) -> "Fragments":
        return Fragments(self.start[rows], self.end[rows], self.tracks[rows], self.prints[rows])

    @property
    def seconds(self) -> Floats:
        return self.end - self.start

    @property
    def overlapped(self) -> Bools:
        return np.asarray(self.tracks[:, 0] != self.tracks[:, 1])

    @property
    def clear(self) -> Bools:
        """Which have the voiceprint of one person."""
        return np.asarray(self.prints.any(axis=1) & ~self.overlapped)

    def seconds_by(self, labels: Ints) -> Floats:
        """Each fragment's seconds in the column of its label, shape (n, highest label + 1)."""
        return np.asarray(np.eye(labels.max() + 1)[labels] * self.seconds[:, None])

    def voices(self, labels: Ints) -> Floats:
        """A voiceprint for each label."""
        return unit(self.seconds_by(labels).T @ self.prints)


def cut_fragments(signal: Signal) -> Fragments:
    rows, prints = [], []
    offset = 0
    for window, heard in enumerate(segment(signal)):
        frames = signal[offset * HOP : (offset + len(heard)) * HOP].reshape(-1, HOP)
        power = np.square(frames).sum(axis=1)
        changes = np.flatnonzero(np.diff(heard, axis=0).any(axis=1)) + 1
        for first, last in pairwise([0, *changes, len(heard)]):
            tracks = TRACKS * window + np.flatnonzero(heard[first])
            for start, end in _cut(first, last, power) if len(tracks) else ():
                enough = end - start >= _SHORTEST
                prints.append(voiceprint(frames[start:end].ravel()) if enough else np.zeros(SIZE, np.float32))
                rows.append((offset + start, offset + end, tracks[0], tracks[-1]))
        offset += len(heard)
    table = np.array(rows, int).reshape(-1, 4)
    return Fragments(table[:, 0] * _STEP, table[:, 1] * _STEP, table[:, 2:], np.reshape(prints, (-1, SIZE)))


def _cut(start: int, end: int, power: Floats) -> Iterator[tuple[int, int]]:
    """A long stretch may hide a change of speaker, which is likeliest at its quietest moment."""
    if end - start <= _LONGEST:
        yield start, end
        return
    quiet = np.convolve(power[start:end], np.ones(_PAUSE), "same")[_EDGE:-_EDGE]
    middle = start + _EDGE + int(quiet.argmin())
    yield from _cut(start, middle, power)
    yield from _cut(middle, end, power)
