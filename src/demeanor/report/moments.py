"""The moments that moved a score most."""

from typing import NamedTuple

import numpy as np

from demeanor.core.arrays import Floats

_MOST = 3
# A moment is the rows that begin within this many seconds: a phrase, long enough to judge by ear.
_REACH = 3.0
_NEGLIGIBLE = 1e-6


class Moment(NamedTuple):
    """`effect` is what it added to the score, beside as much of the speaker's average speech."""

    start: float
    end: float
    effect: float


def telling_moments(start: Floats, end: Floats, scores: Floats) -> tuple[list[Moment], list[Moment]]:
    """Up to three that raised the mean of `scores`, and three that lowered it. The strongest come first.

    The rows are in order of `start`, and no two moments share one.
    """
    stops = np.searchsorted(start, start + _REACH)
    totals = np.r_[0, np.cumsum(scores - scores.mean())] / len(scores)
    effects = totals[stops] - totals[:-1]
    free = np.ones(len(scores), bool)
    raised: list[Moment] = []
    lowered: list[Moment] = []
    for sign, found in [(1, raised), (-1, lowered)] * _MOST:
        first = int(np.argmax(sign * effects * free))
        if free[first] and sign * effects[first] > _NEGLIGIBLE:
            stop = stops[first]
            found.append(Moment(float(start[first]), float(end[first:stop].max()), float(effects[first])))
            free[np.searchsorted(stops, first, side="right") : stop] = False
    return raised, lowered
