"""Scoring every subject with a model that never heard their group."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.progress import progress
from demeanor.core.recipe import Recipe
from demeanor.core.study import Study

FoldRunner = Callable[[Callable[[int], Floats], Sequence[int]], Iterable[Floats]]
"""Like `map`. A cluster's spreads folds out; an experiment's remembers them."""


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
        cutoffs = np.full(means.shape, 0.5)
        if not self.study.two_classes:
            for fold in np.unique(self.folds):
                cutoffs[self.folds == fold] = [_median_cut(code) for code in means[self.folds != fold].T]
        unrated = np.isnan(means)
        return np.where(unrated, np.nan, means > cutoffs), np.where(unrated, np.nan, self.scores > cutoffs)


def cross_validate(
    recipe: Recipe, study: Study, folds: Ints, *, usable: Bools | None = None, run: FoldRunner = map
) -> Predictions:
    """Fit on all folds but one, in turn. Only the `usable` subjects are trained on; by default, all."""
    usable = np.ones(len(study), bool) if usable is None else usable
    names = np.unique(folds).tolist()
    scores = np.empty(study.means.shape)
    results = run(partial(_score_fold, recipe, study, folds, usable), names)
    for fold, result in zip(names, progress(results, "Cross-validating", len(names)), strict=True):
        scores[folds == fold] = result
    return Predictions(study, scores, folds)


def _score_fold(recipe: Recipe, study: Study, folds: Ints, usable: Bools, fold: int) -> Floats:
    return recipe.fit(study[usable & (folds != fold)]).predict(study[folds == fold].subjects)


def _median_cut(ratings: Floats) -> float:
    """The point between two neighbouring values that splits the ratings most evenly."""
    levels, counts = np.unique(ratings[~np.isnan(ratings)], return_counts=True)
    if len(levels) < 2:
        return np.nan
    below = np.abs(np.cumsum(counts)[:-1] - counts.sum() / 2).argmin()
    return float(levels[below : below + 2].mean())
