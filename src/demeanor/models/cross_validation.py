"""Scoring every subject with a model that never heard their group."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.progress import progress
from demeanor.models.recipe import Recipe
from demeanor.study.predictions import Predictions
from demeanor.study.study import Study

FoldRunner = Callable[[Callable[[int], Floats], Sequence[int]], Iterable[Floats]]
"""Like `map`. A cluster's spreads folds out; an experiment's remembers them."""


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
