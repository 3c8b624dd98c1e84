"""Scores for a study's subjects, each from a model that never heard their group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.study.calibration import Calibration
from demeanor.study.study import Study


@dataclass(frozen=True, eq=False)
class Predictions:
    """Held-out `scores`, laid out as the study's `means`, and the fold of each subject.

    A saved model brings its `calibration`. Without one, each fold takes it from the others.
    """

    study: Study
    scores: Floats
    folds: Ints
    calibration: Calibration | None = None

    @cached_property
    def calibrated(self) -> Floats:
        """The intervals' bottoms and tops, and `Calibration.preferences`: shape (3, subjects, columns)."""
        study, results = self.study, np.empty((3, *self.scores.shape))
        for fold in np.unique(self.folds):
            rest, scores = self.folds != fold, self.scores[self.folds == fold]
            used = self.calibration or Calibration.of(
                self.scores[rest], study.means[rest], study.groups[rest], study
            )
            results[:, ~rest] = scores - used.below, scores + used.above, used.preferences(scores)
        return results

    def labels(self, code: int) -> Ints:
        return np.asarray(self.calibrated[2][:, self.study.columns[code]].argmax(axis=1))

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
