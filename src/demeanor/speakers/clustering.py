"""Grouping fragments by voice: they start in too many clusters, which merge until all are different people."""

from collections.abc import Iterator

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.speakers.evidence import Evidence
from demeanor.speakers.fragments import Fragments
from demeanor.speakers.placement import chances
from demeanor.speakers.voiceprint import SIZE, unit

_FIRST_CLUSTERS = 16
# The voices of a long recording are found from about this many fragments, in runs spread evenly over it.
_MOST_FRAGMENTS, _RUN = 1500, 40
# Shorter fragments, in seconds, are often coughs and knocks, which would gather into a speaker of their own.
_TELLING = 0.6
# What a count from the user is worth, in the units of `Evidence`.
_TOLD = 6


def find_voices(fragments: Fragments, count: int | None) -> Floats:
    """A voiceprint for each speaker. There are fewer than `count` rather than one person split."""
    clear = fragments[fragments.clear]
    if not len(clear):
        return np.zeros((1, SIZE))
    sample = _sample(clear)
    evidence = Evidence(sample)
    most, enough = (count, -_TOLD) if count else (_FIRST_CLUSTERS, 0)
    fewest = 2 if _talked_over(fragments, unit(sample.seconds @ sample.prints)) else 1
    return next(
        sample.voices(labels)
        for labels in _ever_fewer(sample, max(_FIRST_CLUSTERS, 2 * (count or 0)))
        if labels.max() < most and (labels.max() < fewest or evidence.weakest(labels) > enough)
    )


def _sample(fragments: Fragments) -> Fragments:
    telling = fragments[fragments.seconds >= min(_TELLING, fragments.seconds.max())]
    share = _MOST_FRAGMENTS / len(telling)
    return telling[np.arange(len(telling)) // _RUN * share % 1 < share]


def _talked_over(fragments: Fragments, voice: Floats) -> bool:
    """Whether a tenth of the speech is overlap that does not sound like `voice`, as its own echo would."""
    unlike = fragments.overlapped & fragments.prints.any(axis=1) & (fragments.prints @ voice < 0.5)
    return bool(np.average(unlike, weights=fragments.seconds) > 0.1)


def _ever_fewer(fragments: Fragments, n: int) -> Iterator[Ints]:
    """Groupings into about `n` clusters, then one fewer, and so on down to one."""
    labels = _settled(fragments, _scattered(fragments, n))
    yield labels
    while labels.any():
        labels = _settled(fragments, _merged(fragments, labels))
        yield labels


def _scattered(fragments: Fragments, n: int) -> Ints:
    """Up to `n` clusters, each seeded by the long fragment least like the seeds before it."""
    prints, lengths = fragments.prints, np.minimum(fragments.seconds, 1.5)
    likeness = [prints @ prints[fragments.seconds.argmax()]]
    for _ in range(min(n, len(prints)) - 1):
        likeness.append(prints @ prints[np.argmax((1 - np.max(likeness, axis=0)) * lengths)])
    return np.asarray(np.argmax(likeness, axis=0))


def _settled(fragments: Fragments, labels: Ints) -> Ints:
    """With each fragment moved to its likeliest cluster, unless that empties one. Numbered without gaps."""
    labels = np.unique(labels, return_inverse=True)[1]
    moved = chances(fragments, fragments.voices(labels)).argmax(axis=1) if labels.any() else labels
    return moved if len(np.unique(moved)) > labels.max() else labels


def _merged(fragments: Fragments, labels: Ints) -> Ints:
    """With one cluster fewer, by Ward's rule, softened so that a quiet partner is not the first to go."""
    seconds = np.bincount(labels, fragments.seconds)
    means: Floats = fragments.seconds_by(labels).T @ fragments.prints / seconds[:, None]
    costs = np.square(means[:, None] - means).sum(axis=2) / (1 / seconds[:, None] + 1 / seconds) ** 0.7
    np.fill_diagonal(costs, np.inf)
    one, other = np.unravel_index(costs.argmin(), costs.shape)
    return np.where(labels == one, other, labels)
