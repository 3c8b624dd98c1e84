"""Speech cut into fragments of one voice, or of two at once, with their voiceprints."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.signal import RATE, Signal
from demeanor.core.spans import Spans
from demeanor.speakers.segmentation import HOP, TRACKS, segment
from demeanor.speakers.voiceprint import SIZE, voiceprint_and_arousal

_STEP = HOP / RATE
# In frames.
_LONGEST, _EDGE, _SHORTEST, _PAUSE = (round(seconds / _STEP) for seconds in (2, 0.5, 0.2, 0.18))
# Kinds of join between fragments. The last is added to the others.
SAME_TRACK, OTHER_TRACK, NEW_WINDOW, AFTER_A_PAUSE = range(4)


@dataclass(frozen=True, eq=False)
class Fragments:
    """Stretches in order of time, in seconds. `prints`, shape (n, SIZE), and `arousal` are 0 for the briefest.

    `tracks`, shape (n, 2), number the voices that the segmentation heard: the same one twice, unless two
    overlap. Each of its windows has `TRACKS` numbers of its own.
    """

    start: Floats
    end: Floats
    tracks: Ints
    prints: Floats
    arousal: Floats

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: Bools) -> "Fragments":
        return Fragments(
            self.start[rows], self.end[rows], self.tracks[rows], self.prints[rows], self.arousal[rows]
        )

    @cached_property
    def seconds(self) -> Floats:
        return self.end - self.start

    @property
    def overlapped(self) -> Bools:
        return np.asarray(self.tracks[:, 0] != self.tracks[:, 1])

    @property
    def clear(self) -> Bools:
        """Which have the voiceprint of one person."""
        return np.asarray(self.prints.any(axis=1) & ~self.overlapped)

    def times(self, rows: Bools | slice = slice(None)) -> Spans:
        return Spans(np.column_stack([self.start[rows], self.end[rows]]))

    @cached_property
    def joins(self) -> Ints:
        """How each leads to the next, as one of six kinds."""
        track, paused = self.tracks[:, 0], self.start[1:] - self.end[:-1] > 0.05
        kinds = np.select(
            [np.diff(track // TRACKS) > 0, np.diff(track) != 0], [NEW_WINDOW, OTHER_TRACK], SAME_TRACK
        )
        return np.asarray(kinds + AFTER_A_PAUSE * paused)

    @cached_property
    def mood(self) -> Floats:
        """`arousal`, steadied by the neighbours that each runs on into."""
        lent = np.isin(self.joins, (SAME_TRACK, NEW_WINDOW)) / 2

        def pooled(values: Floats) -> Floats:
            return np.asarray(values + np.r_[0, lent * values[:-1]] + np.r_[lent * values[1:], 0])

        return pooled(self.arousal * self.seconds) / pooled(self.seconds)

    def nearby(self, values: Floats, seconds: float) -> Floats:
        """For each fragment, the sum of the rows of `values` for those that start within `seconds` of it."""
        sums = np.cumsum(np.insert(values, 0, 0, axis=0), axis=0)
        first, last = np.searchsorted(self.start, [self.start - seconds, self.start + seconds])
        return np.asarray(sums[last] - sums[first])


def cut_fragments(signal: Signal) -> Fragments:
    rows, prints, arousal = [], [], []
    offset = 0
    for window, heard in enumerate(segment(signal)):
        frames = signal[offset * HOP : (offset + len(heard)) * HOP].reshape(-1, HOP)
        power = np.square(frames).sum(axis=1)
        changes = np.flatnonzero(np.diff(heard, axis=0).any(axis=1)) + 1
        for first, last in pairwise([0, *changes, len(heard)]):
            tracks = TRACKS * window + np.flatnonzero(heard[first])
            for start, end in _cut(first, last, power) if len(tracks) else ():
                enough = end - start >= _SHORTEST
                own, level = (
                    voiceprint_and_arousal(frames[start:end].ravel()) if enough else (np.zeros(SIZE), 0)
                )
                prints.append(own)
                arousal.append(level)
                rows.append((offset + start, offset + end, tracks[0], tracks[-1]))
        offset += len(heard)
    table = np.array(rows, int).reshape(-1, 4)
    starts, ends = table[:, :2].T * _STEP
    return Fragments(starts, ends, table[:, 2:], np.reshape(prints, (-1, SIZE)), np.array(arousal))


def _cut(start: int, end: int, power: Floats) -> Iterator[tuple[int, int]]:
    """A long stretch may hide a change of speaker, which is likeliest at its quietest moment."""
    if end - start <= _LONGEST:
        yield start, end
        return
    quiet = np.convolve(power[start:end], np.ones(_PAUSE), "same")[_EDGE:-_EDGE]
    middle = start + _EDGE + int(quiet.argmin())
    yield from _cut(start, middle, power)
    yield from _cut(middle, end, power)
