"""Whether two clusters of fragments are two people, or one person in two moods.

Each cue levels off as a recording grows. A test of significance would not, and would split anyone in an hour.
"""

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.speakers.fragments import Fragments

# The weight of each of `Evidence.cues`, chosen on conversations of the voices that are kept for choosing.
_WEIGHTS = {"distance": 8.5, "mingling": -12, "share": 2.2, "extra": 4, "brevity": -5, "company": 5.5}
_OFFSET = 12
# A fragment's neighbours are this share of all, leaving out those within a few seconds, which share its words.
_NEIGHBOURS, _SAME_BREATH = 1 / 12, 2.0
_EXCHANGE_SECONDS = 15


class Evidence:
    """For ways to group `fragments`, which must all have voiceprints. Memory grows as their number squared."""

    def __init__(self, fragments: Fragments) -> None:
        self._fragments = fragments
        likeness = fragments.prints @ fragments.prints.T
        likeness[np.abs(fragments.start[:, None] - fragments.start) <= _SAME_BREATH] = -1
        self._neighbours = np.argsort(-likeness, axis=1)[:, : max(round(len(fragments) * _NEIGHBOURS), 3)]

    def weakest(self, labels: Ints) -> float:
        """Above 0 if every two clusters are more likely two people than one. Infinite for one cluster."""
        pairs = _OFFSET + sum(_WEIGHTS[name] * cue for name, cue in self.cues(labels).items())
        return float(np.asarray(pairs)[np.triu_indices(labels.max() + 1, 1)].min(initial=np.inf))

    def cues(self, labels: Ints) -> dict[str, Floats]:
        """Each has a value for each pair of clusters."""
        voices, seconds = self._fragments.voices(labels), self._fragments.seconds_by(labels)
        totals = seconds.sum(axis=0)
        smaller = np.minimum(totals[:, None], totals)
        share = np.log(smaller / totals.sum())
        return {
            "distance": np.log(1.001 - voices @ voices.T),
            "mingling": self._mingling(labels, seconds / totals),
            # A small cluster is often someone's shout or laugh, the more so if two people are found already.
            "share": share,
            "extra": np.minimum(share - np.log(0.1), 0) * (len(totals) > 2),
            "brevity": smaller**-0.5,
            "company": self._company(seconds / totals),
        }

    def _mingling(self, labels: Ints, shares: Floats) -> Floats:
        """The share of one's neighbours that are the other's. Moods shade into each other; people do not."""
        # A small cluster has few neighbours of its own to offer.
        reach = np.maximum(np.bincount(labels)[labels] / 2, 3)
        near = np.arange(self._neighbours.shape[1]) < reach[:, None]
        theirs = labels[self._neighbours]
        found = np.column_stack(
            [(theirs == label).mean(axis=1, where=near) for label in range(labels.max() + 1)]
        )
        crossing = shares.T @ found
        return np.asarray(np.maximum(crossing, crossing.T))

    def _company(self, shares: Floats) -> Floats:
        """From 0 to 1, how far two are heard at the same times. People take turns, while a mood lasts."""
        exchanges = (self._fragments.start // _EXCHANGE_SECONDS).astype(int)
        presence = np.sqrt([np.bincount(exchanges, share) for share in shares.T])
        return np.asarray(presence @ presence.T)
