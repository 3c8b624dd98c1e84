"""What held-out errors teach: how wide a score's interval must be, and how readily to give each label."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.core.stored import Stored
from demeanor.stats.agreement.kappa import cohen_kappa
from demeanor.study.codes import Categories
from demeanor.study.study import Study

LEVEL = 0.9
# A code is skewed if this share of its ratings lies in the tenth of its range at one end.
_PILED_UP = 0.4


@dataclass(frozen=True, eq=False)
class Calibration(Stored, kind="calibration"):
    """A value for each column of the scores. `leanings` are added to probabilities before a label is chosen."""

    below: Floats
    above: Floats
    leanings: Floats

    @classmethod
    def of(cls, scores: Floats, means: Floats, groups: Ints, study: Study) -> Self:
        """From held-out `scores` and the coders' `means`, for some of a study's subjects."""
        below, above, leanings = np.zeros((3, scores.shape[1]))
        for code, columns in zip(study.codes, study.columns, strict=True):
            rated = ~np.isnan(means[:, columns.start])
            own, wanted = scores[rated, columns], means[rated, columns]
            if isinstance(code.kind, Categories):
                leanings[columns] = _leanings(own, wanted) if rated.any() else 0
            else:
                below[columns], above[columns] = _widths(own[:, 0], wanted[:, 0], groups[rated])
        return cls(below, above, leanings)

    def preferences(self, scores: Floats) -> Floats:
        """Among a code's columns, the highest is the label to give."""
        return scores + self.leanings


def conformal_width(misses: Floats, groups: Ints) -> float:
    """What 90% of new groups' misses stay within, with each group counting once. Under nine groups give infinity."""
    order = np.argsort(misses)
    _, group, members = np.unique(groups[order], return_inverse=True, return_counts=True)
    # The group still to come takes one share, as if its miss were the largest.
    reached = np.cumsum(1 / members[group]) / (len(members) + 1) >= LEVEL - 1e-9
    return float(misses[order[reached.argmax()]]) if reached.any() else np.inf


def _widths(scores: Floats, ratings: Floats, groups: Ints) -> list[float]:
    """Where ratings pile up at one end, the few beyond the pile matter most, and must be covered as often."""
    widths = [conformal_width(np.abs(scores - ratings), groups)] * 2
    for side, sign in enumerate((-1, 1) if len(ratings) else ()):
        beyond = sign * ratings > np.min(sign * ratings) + np.ptp(ratings) / 10
        if 0 < beyond.mean() <= 1 - _PILED_UP:
            widths[side] = max(
                widths[side], conformal_width(sign * (ratings - scores)[beyond], groups[beyond])
            )
    return widths


def _leanings(probabilities: Floats, shares: Floats) -> Floats:
    """The rule that gives the best kappa. It holds a label's commonness against it, so that no rare one drowns."""
    likeliest = np.eye(shares.shape[1])[probabilities.argmax(axis=1)]
    kappa = np.nan_to_num(cohen_kappa(likeliest, shares, np.ones(len(shares))))
    return np.asarray((kappa - 1) * shares.mean(axis=0))
