"""Sets of stretches of time."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from demeanor.core.arrays import Bools, Floats


class Spans:
    """Sorted, disjoint [start, end) stretches, in seconds. Pairs that touch or overlap are merged.

    >>> talk = Spans([(0, 2), (1, 3), (5, 6)])
    >>> talk - Spans([(2, 5.5)])
    Spans([(0.0, 2.0), (5.5, 6.0)])
    >>> talk.seconds
    4.0
    """

    def __init__(self, pairs: ArrayLike = ()) -> None:
        bounds = np.asarray(pairs, dtype=float).reshape(-1, 2)
        bounds = bounds[bounds[:, 1] > bounds[:, 0]]
        start, end = bounds[np.argsort(bounds[:, 0])].T
        reach = np.maximum.accumulate(end)
        breaks = np.ones(len(start) + 1, bool)
        breaks[1:-1] = start[1:] > reach[:-1]
        self.start: Floats = start[breaks[:-1]]
        self.end: Floats = reach[breaks[1:]]

    @classmethod
    def from_mask(cls, mask: Bools, step: float) -> Self:
        """The runs of True, where item i covers [i * step, (i + 1) * step)."""
        return cls(np.flatnonzero(np.diff(mask, prepend=False, append=False)) * step)

    @property
    def pairs(self) -> Floats:
        """Starts and ends, shape (n, 2)."""
        return np.column_stack([self.start, self.end])

    @property
    def seconds(self) -> float:
        return float((self.end - self.start).sum())

    def __len__(self) -> int:
        return len(self.start)

    def __iter__(self) -> Iterator[tuple[float, float]]:
        return zip(self.start.tolist(), self.end.tolist(), strict=True)

    def __repr__(self) -> str:
        return f"Spans({list(self)})"

    def __or__(self, other: "Spans") -> "Spans":
        return Spans(np.concatenate([self.pairs, other.pairs]))

    def __invert__(self) -> "Spans":
        # Already in order, so the constructor's sorting is skipped.
        start, end = np.concatenate([[-np.inf], self.end]), np.concatenate([self.start, [np.inf]])
        gaps = Spans.__new__(Spans)
        gaps.start, gaps.end = start[end > start], end[end > start]
        return gaps

    def __and__(self, other: "Spans") -> "Spans":
        return ~(~self | ~other)

    def __sub__(self, other: "Spans") -> "Spans":
        return ~(~self | other)

    def contains(self, times: Floats) -> Bools:
        return np.asarray(np.searchsorted(self.pairs.ravel(), times, side="right") % 2 == 1)

    def longer_than(self, seconds: float) -> "Spans":
        return Spans(self.pairs[self.end - self.start > seconds])

    def bridged(self, seconds: float) -> "Spans":
        """With every gap of up to `seconds` filled."""
        return ~(~self).longer_than(seconds)

    def widened(self, seconds: float) -> "Spans":
        return Spans(self.pairs + np.array([-seconds, seconds]))
