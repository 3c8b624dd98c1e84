"""Conformal intervals for scores, with each group counting once."""

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.study.predictions import Predictions

LEVEL = 0.9


def half_widths(errors: Floats, groups: Ints) -> Floats:
    """Per code, how far either side of a score reaches 90% of new groups' mean ratings.

    `errors` are held-out, shape (subjects, codes). Under nine groups cannot promise that, and give infinity.
    """
    widths = np.full(errors.shape[1], np.inf)
    for code, sizes in enumerate(np.abs(errors).T):
        order = np.argsort(sizes)[: np.sum(~np.isnan(sizes))]
        _, group, members = np.unique(groups[order], return_inverse=True, return_counts=True)
        # The group still to come takes one share, as if its error were the largest.
        reached = np.cumsum(1 / members[group]) / (len(members) + 1) >= LEVEL - 1e-9
        if reached.any():
            widths[code] = sizes[order[reached.argmax()]]
    return widths


def coverage(predictions: Predictions) -> Floats:
    """Per code, the share of ratings inside intervals whose width came from the other folds."""
    errors = predictions.scores - predictions.study.means
    widths = np.empty(errors.shape)
    for fold in np.unique(predictions.folds):
        others = predictions.folds != fold
        widths[~others] = half_widths(errors[others], predictions.study.groups[others])
    return np.asarray(np.sum(np.abs(errors) <= widths, axis=0) / np.sum(~np.isnan(errors), axis=0).clip(1))
