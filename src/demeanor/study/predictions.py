"""Scores for a study's subjects, each from a model that never heard their group."""

from dataclasses import dataclass

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.study.study import Study


@dataclass(frozen=True, eq=False)
class Predictions:
    """Held-out `scores`, shape (subjects, codes), and the fold of each subject."""

    study: Study
    scores: Floats
    folds: Ints

    def classes(self) -> tuple[Floats, Floats]:
        """Rated and predicted classes: 1 for high, 0 for low, NaN if unrated.

        The cut-off is the median of the training folds, or one half if the ratings are classes already.
        """
        means = self.study.means
        cutoffs = np.empty(means.shape)
        for fold in np.unique(self.folds):
            medians = [_median_cut(code) for code in means[self.folds != fold].T]
            cutoffs[self.folds == fold] = np.where(self.study.binary, 0.5, medians)
        unrated = np.isnan(means)
        return np.where(unrated, np.nan, means > cutoffs), np.where(unrated, np.nan, self.scores > cutoffs)


def _median_cut(ratings: Floats) -> float:
    """The point between two neighbouring values that splits the ratings most evenly."""
    levels, counts = np.unique(ratings[~np.isnan(ratings)], return_counts=True)
    if len(levels) < 2:
        return np.nan
    below = np.abs(np.cumsum(counts)[:-1] - counts.sum() / 2).argmin()
    return float(levels[below : below + 2].mean())
