"""Who is in a recording: the people who converse, and any other voices."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from demeanor.core.arrays import Bools, Floats
from demeanor.speakers.clustering import ever_fewer, regroupings
from demeanor.speakers.evidence import different_people, dissent, mixed_up
from demeanor.speakers.fragments import Fragments
from demeanor.speakers.placement import mean_prints
from demeanor.speakers.visitors import all_converse, visits
from demeanor.speakers.voices import Voices

# The log odds of different people that are needed to exceed the user's count, and to reach it.
_BEYOND_THE_COUNT, _UP_TO_THE_COUNT = 3, -7
# Those that are needed for the rest to make up the count without a visitor: surely, possibly, and remotely.
_SURELY, _POSSIBLY, _REMOTELY = -1, -2, -4
_MOST_VISITORS, _TRIES = 3, 2
# A voice with more seconds than this, and more than all the others together, is never set aside.
_LONG_VISIT = 75


class Cast(NamedTuple):
    """`voices` are of the clear fragments. The last `n_aside` of them take no part.

    `mixed_up` is whether they are too alike to trust, and `doubts` how unsure each fragment's voice is, from 0 to 1.
    """

    voices: Voices
    n_aside: int
    mixed_up: bool
    doubts: Floats


def find_cast(fragments: Fragments, count: int | None) -> Cast:
    """Some fragment must be clear.

    There are fewer than `count` people rather than one person split, and more rather than the wrong one set aside.
    """
    clear, needed = fragments[fragments.clear], count or 2
    groupings, inside = _groupings(clear, needed), np.ones(len(clear), bool)
    visitors: list[Bools] = []
    while len(visitors) < _MOST_VISITORS and (found := _without_a_visitor(groupings, needed)):
        visitors.append(np.zeros(len(clear), bool))
        visitors[-1][inside], groupings = found
        inside &= ~visitors[-1]

    fewest = 2 if visitors or _talked_over(fragments, mean_prints(groupings[-1])[0]) else 1
    size = next(len(voices) for voices in groupings if len(voices) <= fewest or _enough(voices, count))
    finer = groupings[-size - 1 :][0]
    ways = regroupings(groupings[-size - 2 :][0], size) if size > 1 else groupings[-1:]
    shares, doubts = np.zeros((len(clear), size)), np.zeros(len(clear))
    shares[inside], doubts[inside] = ways[0].shares, dissent(ways)
    voices = Voices(clear, np.column_stack([shares, *visitors]))
    conversing = all_converse(ways[0])
    brief = clear.seconds[~inside].sum() < np.maximum(_LONG_VISIT, clear.seconds[inside].sum())
    sure = size == count and conversing and brief and different_people(ways[0]) > _SURELY
    # A visitor may have taken the place of someone who sounds like their partner.
    displaced = not conversing and len(finer) > size > 1 and different_people(finer) > _REMOTELY
    doubts = np.maximum(doubts, 1 - voices.shares.max(axis=1))
    return Cast(voices, len(visitors) if sure else 0, displaced or mixed_up(ways, finer), doubts)


def _groupings(fragments: Fragments, needed: int) -> list[Voices]:
    return list(ever_fewer(fragments, at_least=needed))


def _without_a_visitor(groupings: list[Voices], needed: int) -> tuple[Bools, list[Voices]] | None:
    """A visitor's fragments and the groupings of the rest, if the rest may hold enough people."""
    for visit in islice(visits(groupings[-needed - 3 : -1]), _TRIES):
        rest = [] if visit.all() or not visit.any() else _groupings(groupings[0].fragments[~visit], needed)
        if len(rest) >= needed and different_people(rest[-needed]) > _POSSIBLY:
            return visit, rest
    return None


def _enough(voices: Voices, count: int | None) -> bool:
    if count:
        return different_people(voices) > (_BEYOND_THE_COUNT if len(voices) > count else _UP_TO_THE_COUNT)
    # In a larger group everyone's share is smaller.
    return bool(different_people(voices) > -2 * np.log(len(voices) / 2))


def _talked_over(fragments: Fragments, voice: Floats) -> bool:
    """Whether a tenth of the speech is overlap that does not sound like `voice`, as its own echo would."""
    unlike = fragments.overlapped & fragments.prints.any(axis=1) & (fragments.prints @ voice < 0.5)
    return bool(np.average(unlike, weights=fragments.seconds) > 0.1)
