"""Whether one person's arousal follows the other's, from a turn to the reply."""

from typing import NamedTuple

import numpy as np

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.frames import Frames

LEVEL = 0.025
"""For each direction, so that 5% of unconnected pairs show either one."""
FEWEST_EXCHANGES = 20
"""Each exchange gives two mismatches, and `LEVEL` takes 40."""
_FEWEST_FOR_CORRELATION = 5
# Less speech than this is a backchannel ("mhm"), which neither is a turn nor ends one.
_SHORTEST_TURN = 1.0


class Coupling(NamedTuple):
    """`correlation` and `p` are NaN with too few exchanges, or if either person never changes."""

    exchanges: int
    correlation: float = np.nan
    p: float = np.nan

    @property
    def follows(self) -> str:
        return "too little to tell" if np.isnan(self.p) else "yes" if self.p <= LEVEL else "no"


def coupling(first: Frames, second: Frames) -> tuple[Coupling, Coupling]:
    """How the first speaker follows the second, and the second the first.

    The correlation is between what was new in a turn and what was new in its reply. The one-sided p sets it
    among the same replies matched with other turns: shifted by every number of turns, forwards and reversed.
    Shifting whole turns keeps each person's own persistence, and the pattern of who talks when.
    """
    turns, by_second = _alternating_turns(first, second)
    if len(turns) < 2 * _FEWEST_FOR_CORRELATION:
        return Coupling(0), Coupling(0)
    news = np.empty_like(turns[2:])
    for opener in range(2):
        news[opener::2] = _news(turns[opener::2])
    replies = np.arange(1, len(news))
    of_first, of_second = (replies[by_second[2:][replies] == who] for who in (False, True))
    return _test(news[of_first - 1], news[of_first]), _test(news[of_second - 1], news[of_second])


def _alternating_turns(first: Frames, second: Frames) -> tuple[Floats, Bools]:
    """Each turn's mean, and who took it."""
    start, end = np.r_[first.start, second.start], np.r_[first.end, second.end]
    who, lengths = np.arange(len(start)) >= len(first), end - start
    rows = np.argsort(start, kind="stable")
    run = _run_numbers(who[rows])
    rows = rows[np.bincount(run, lengths[rows])[run] >= _SHORTEST_TURN]
    opens = np.unique(_run_numbers(who[rows]), return_index=True)[1]
    weighted = np.concatenate([first.values, second.values])[rows] * lengths[rows, None]
    means = np.add.reduceat(weighted, opens) / np.add.reduceat(lengths[rows], opens)[:, None]
    return means, who[rows][opens]


def _run_numbers(flags: Bools) -> Ints:
    return np.cumsum(np.diff(flags, prepend=flags[:1]))


def _news(turns: Floats) -> Floats:
    """What one person's drift and previous turn leave unexplained, in each turn but their first."""
    clock = np.linspace(-1, 1, len(turns))
    level = turns - turns.mean(axis=0) - np.outer(clock, clock @ turns / (clock @ clock))
    persistence = np.vdot(level[1:], level[:-1]) / (np.vdot(level, level) or 1)
    return np.asarray(level[1:] - persistence * level[:-1])


def _test(prompts: Floats, replies: Floats) -> Coupling:
    count = len(replies)
    prompts, replies = prompts - prompts.mean(axis=0), replies - replies.mean(axis=0)
    spreads = np.linalg.norm(prompts), np.linalg.norm(replies)
    if count < _FEWEST_FOR_CORRELATION or min(spreads) < 1e-6:
        return Coupling(count)
    heard, said = np.fft.rfft(prompts, axis=0), np.fft.rfft(replies, axis=0)
    # A product of spectra with one conjugated gives every shift; without, every shift of the reversal.
    matches = np.fft.irfft([np.sum(side * said, axis=1) for side in (heard.conj(), heard)], count)
    matches /= np.prod(spreads)
    p = np.mean(matches >= matches[0, 0] - 1e-9) if count >= FEWEST_EXCHANGES else np.nan
    return Coupling(count, float(matches[0, 0]), float(p))
