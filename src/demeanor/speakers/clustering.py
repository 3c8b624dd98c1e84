"""Grouping fragments by voice, and finding how many voices there are.

Fragments start in too many clusters, which merge until all that remain are far apart. Distance decides, not
significance, so a longer recording does not split a person into their moods.
"""

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.speakers.fragments import Fragments
from demeanor.speakers.voiceprint import unit

_FIRST_CLUSTERS = 20
# Two people's mean voiceprints are at least this cosine distance apart, over the root of the smaller one's
# share of the speech: a small cluster is often someone's shout or laugh. A cluster of one second needs
# `_DOUBT` more, and a count from the user is worth `_TOLD` less.
_APART, _DOUBT, _TOLD = 0.105, 0.6, 0.15
# How far the segmentation's tracks count: against a split, and in placing one fragment.
_TRACK_MERGE, _TRACK_PLACE = 0.1, 0.05


def cluster(fragments: Fragments, count: int | None) -> Ints:
    """A number for each fragment's speaker. There are fewer than `count` rather than one person split."""
    known = fragments.alone > 0
    if known.sum() < 2:
        return np.zeros(len(known), int)
    prints, weights, tracks = fragments.prints[known], fragments.alone[known], fragments.track[known]
    labels = _scatter(prints, weights, max(_FIRST_CLUSTERS, 2 * (count or 0)))
    most, slack = (count, _TOLD) if count else (_FIRST_CLUSTERS, 0)
    while labels.max() >= most or _least_margin(prints, weights, tracks, labels) < -slack:
        labels = _settled(prints, weights, _merged(prints, weights, labels))
    return _place(fragments, centres(prints, weights, labels))


def centres(prints: Floats, weights: Floats, labels: Ints) -> Floats:
    """The weighted mean voiceprint for each label from 0 to the highest."""
    members = (np.arange(labels.max() + 1)[:, None] == labels) * weights
    return np.asarray(members @ prints / (members.sum(axis=1, keepdims=True) + 1e-9))


def _scatter(prints: Floats, weights: Floats, n: int) -> Ints:
    """Up to `n` clusters, each seeded by the long fragment least like the seeds before it."""
    likeness = [prints @ prints[weights.argmax()]]
    for _ in range(min(n, len(prints)) - 1):
        likeness.append(prints @ prints[np.argmax((1 - np.max(likeness, axis=0)) * np.minimum(weights, 1.5))])
    return _settled(prints, weights, np.argmax(likeness, axis=0))


def _settled(prints: Floats, weights: Floats, labels: Ints) -> Ints:
    """After a few rounds of k-means, numbered without gaps."""
    labels = np.unique(labels, return_inverse=True)[1]
    for _ in range(4):
        moved = (prints @ unit(centres(prints, weights, labels)).T).argmax(axis=1)
        if len(np.unique(moved)) <= labels.max():
            break
        labels = moved
    return labels


def _merged(prints: Floats, weights: Floats, labels: Ints) -> Ints:
    """With one cluster fewer, by Ward's rule, softened so that a quiet partner is not the first to go."""
    means, seconds = centres(prints, weights, labels), np.bincount(labels, weights)
    costs = np.square(means[:, None] - means).sum(axis=2) / (1 / seconds[:, None] + 1 / seconds) ** 0.7
    np.fill_diagonal(costs, np.inf)
    one, other = np.unravel_index(costs.argmin(), costs.shape)
    return np.where(labels == one, other, labels)


def _least_margin(prints: Floats, weights: Floats, tracks: Ints, labels: Ints) -> float:
    """How much further apart the closest two clusters are than two people must be. Infinite for one."""
    means, seconds = unit(centres(prints, weights, labels)), np.bincount(labels, weights)
    needed = _APART * np.sqrt(seconds.sum() / np.minimum(seconds[:, None], seconds))
    needed += _DOUBT / seconds[:, None] + _DOUBT / seconds
    by_track = np.zeros((tracks.max() // 3 + 1, 3, len(means)))
    np.add.at(by_track, (tracks // 3, tracks % 3, labels), weights)
    together = np.einsum("wta,wtb->ab", by_track, by_track)
    met = by_track.sum(axis=1).T @ by_track.sum(axis=1)
    # The segmentation too may split an angry voice, so only its view that two are one is heeded.
    needed += _TRACK_MERGE * np.maximum(2 * together - met, 0) / (met + 10)
    return float((1 - means @ means.T - needed)[np.triu_indices(len(means), 1)].min(initial=np.inf))


def _place(fragments: Fragments, means: Floats) -> Ints:
    """Each fragment goes to the voice most like it and its track. Two at once go to different voices."""
    own = fragments.prints @ unit(means).T * fragments.alone[:, None]
    by_track = np.zeros((fragments.track.max() + 1, len(means)))
    np.add.at(by_track, fragments.track, own)
    scores = own + _TRACK_PLACE * by_track[fragments.track] + 1e-6 * own.sum(axis=0) / len(own)
    labels = np.full(len(own), -1)
    windows = fragments.track // 3
    for window in np.split(np.arange(len(own)), np.flatnonzero(np.diff(windows)) + 1):
        start, end = fragments.start[window], fragments.end[window]
        shared = np.minimum(end[:, None], end) - np.maximum(start[:, None], start)
        for row in np.argsort(-fragments.alone[window]):
            taken = labels[window][shared[row] > 0.5 * (end[row] - start[row])]
            labels[window[row]] = (scores[window[row]] - 1e3 * np.isin(np.arange(len(means)), taken)).argmax()
    return labels
