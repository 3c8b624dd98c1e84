"""Matching the letters of a transcript with those that were heard, though some are missing, extra or wrong."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from demeanor.core.arrays import Ints

# So many letters in a row, heard just as they are written, pin the text to the sound.
_RUN = 12
_LETTERS_APART = 150
_MOST_CELLS = 50_000_000
# Each letter that matches gains 1, and each run of them costs this, so that chance matches do not pay.
_RUN_COST = 2.5


def match_letters(written: str, heard: str) -> Ints:
    """For each letter of `written`, its place in `heard`, or -1. The places rise.

    The search runs from one anchor to the next, so time and memory follow the length.

    >>> match_letters("the red hat", "oh the bed hat").tolist()
    [3, 4, 5, 6, -1, 8, 9, 10, 11, 12, 13]
    """
    places = np.full(len(written), -1)
    cuts = [(0, 0), *_anchors(written, heard), (len(written), len(heard))]
    for (first, opens), (last, closes) in pairwise(cuts):
        if 0 < (last - first) * (closes - opens) <= _MOST_CELLS:
            found = _best_runs(written[first:last], heard[opens:closes])
            places[first:last] = np.where(found < 0, -1, found + opens)
    return places


def _anchors(written: str, heard: str) -> list[tuple[int, int]]:
    """Places in both, each in the middle of a run that was heard as written."""
    runs = defaultdict(list)
    for letter in range(len(written) - _RUN + 1):
        runs[written[letter : letter + _RUN]].append(letter)
    matches = [
        (letter + _RUN // 2, place + _RUN // 2)
        for place in range(len(heard) - _RUN + 1)
        if len(candidates := runs.get(heard[place : place + _RUN], [])) <= 8
        for letter in reversed(candidates)
    ]
    anchors = [(0, 0)]
    chain = _longest_rising(matches)
    for (letter, place), (later, later_place) in zip(chain, chain[2 * _RUN :], strict=False):
        # A stock phrase may match by chance, but then the next matches do not follow at the same pace in both.
        if (
            place - anchors[-1][1] >= _LETTERS_APART
            and 2 / 3 < (later_place - place) / (later - letter) < 3 / 2
        ):
            anchors.append((letter, place))
    return anchors[1:]


def _longest_rising(matches: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most matches that keep the letters in order, by patience sorting."""
    tops: list[int] = []
    before = []
    for index, (letter, _) in enumerate(matches):
        pile = bisect_left(tops, letter, key=lambda top: matches[top][0])
        before.append(tops[pile - 1] if pile else -1)
        tops[pile : pile + 1] = [index]
    chain, index = [], tops[-1] if tops else -1
    while index >= 0:
        chain.append(matches[index])
        index = before[index]
    return chain[::-1]


def _best_runs(written: str, heard: str) -> Ints:
    """`best` is the score so far with each number of letters heard, and `running` that with a run still open."""
    codes = np.array(list(map(ord, heard)))
    best, running = np.zeros(len(heard) + 1), np.full(len(heard) + 1, -np.inf)
    # What gave each cell its score: a run that ends there, a letter heard before, and a run that goes further back.
    ends, earlier, goes_on = np.zeros((3, len(written), len(heard)), bool)
    for row, letter in enumerate(written):
        goes_on[row] = running[:-1] >= best[:-1] - _RUN_COST
        running[1:] = np.where(codes == ord(letter), np.maximum(running, best - _RUN_COST)[:-1] + 1, -np.inf)
        best = np.maximum.accumulate(np.maximum(best, running))
        ends[row], earlier[row] = best[1:] == running[1:], best[1:] == best[:-1]

    places = np.full(len(written), -1)
    row, column, in_run = len(written) - 1, len(heard) - 1, False
    while row >= 0 and column >= 0:
        if in_run or ends[row, column]:
            places[row], in_run = column, goes_on[row, column]
            row, column = row - 1, column - 1
        elif earlier[row, column]:
            column -= 1
        else:
            row -= 1
    return places
