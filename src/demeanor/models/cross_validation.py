"""Scoring every subject with a model that never heard their group."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.progress import progress
from demeanor.models.recipe import Recipe
from demeanor.study.codes import as_probabilities
from demeanor.study.predictions import Predictions
from demeanor.study.study import Study

FoldRunner = Callable[[Callable[[int], Floats], Sequence[int]], Iterable[Floats]]
"""Like `map`. A cluster's spreads folds out; an experiment's remembers them."""


def cross_validate(
    recipe: Recipe,
    study: Study,
    folds: Ints,
    training: Mapping[int, Bools] | None = None,
    *,
    run: FoldRunner = map,
) -> Predictions:
    """Fit on all folds but one, in turn; or score only the folds in `training`, each from the subjects given there."""
    training = training or {fold: folds != fold for fold in np.unique(folds).tolist()}
    scores = np.full(study.means.shape, np.nan)
    results = run(partial(_score_fold, recipe, study, folds, training), list(training))
    for fold, result in zip(training, progress(results, "Cross-validating", len(training)), strict=True):
        scores[folds == fold] = result
    return Predictions(study, as_probabilities(scores, study.codes), folds)


def _score_fold(
    recipe: Recipe, study: Study, folds: Ints, training: Mapping[int, Bools], fold: int
) -> Floats:
    return recipe.fit(study[training[fold]]).predict(study[folds == fold].subjects)
