"""Grouping clear fragments by voice: they start in too many clusters, which merge a pair at a time."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.speakers.fragments import Fragments
from demeanor.speakers.placement import settled, turn_taking
from demeanor.speakers.voices import Voices

_FIRST_CLUSTERS = 14
# A regrouping tries every two of this many merges. With four clusters, that is all there are.
_MERGES_TRIED = 6


def ever_fewer(fragments: Fragments, *, at_least: int) -> Iterator[Voices]:
    """Groupings into many clusters, then one fewer, and so on down to one."""
    labels = _scattered(fragments, max(_FIRST_CLUSTERS, 2 * at_least))
    voices = settled(fragments, _one_hot(labels), rounds=2)
    yield voices
    while len(voices) > 1:
        joined = _joined(len(voices), _cheapest_merges(voices)[:1])
        voices = settled(fragments, voices.shares @ _one_hot(joined), rounds=2 if len(voices) > 4 else 4)
        yield voices


def regroupings(voices: Voices, size: int) -> list[Voices]:
    """Ways to merge `voices` into `size`, which is at most two fewer, likeliest first.

    One merge at a time can join two people's anger and then their calm, where each person's two moods fit better.
    """
    merges = combinations(_cheapest_merges(voices)[:_MERGES_TRIED], len(voices) - size)
    ways = np.unique([_joined(len(voices), pairs) for pairs in merges], axis=0)
    found = [settled(voices.fragments, voices.shares @ _one_hot(way), rounds=4) for way in ways]
    return sorted(found, key=log_probability, reverse=True)


def log_probability(voices: Voices) -> float:
    """Comparable among groupings of one size."""
    return voices.log_evidence + turn_taking(voices)


def _scattered(fragments: Fragments, n: int) -> Ints:
    """Up to `n` clusters, each seeded by the long fragment least like the seeds before it."""
    prints, lengths = fragments.prints, np.minimum(fragments.seconds, 1.5)
    likeness = [prints @ prints[fragments.seconds.argmax()]]
    for _ in range(min(n, len(prints)) - 1):
        likeness.append(prints @ prints[np.argmax((1 - np.max(likeness, axis=0)) * lengths)])
    return np.asarray(np.argmax(likeness, axis=0))


def _cheapest_merges(voices: Voices) -> Ints:
    """Every pair, by Ward's rule, softened so that a quiet partner is not the first to go."""
    losses, weights = voices.merging()
    return voices.pairs.T[np.argsort(losses / weights**0.3)]


def _joined(n: int, pairs: Iterable[Ints]) -> Ints:
    """A label for each of `n` clusters: the lowest of those that `pairs` join it to."""
    labels = np.arange(n)
    for pair in pairs:
        labels[labels == labels[pair].max()] = labels[pair].min()
    return labels


def _one_hot(labels: Ints) -> Floats:
    return np.asarray(labels[:, None] == np.unique(labels), float)
