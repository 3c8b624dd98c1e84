"""Krippendorff's alpha, for ratings on an interval scale."""

import numpy as np
from numpy.typing import ArrayLike

from demeanor.core.arrays import Bools, Floats
from demeanor.stats.agreement.design import Design
from demeanor.stats.resampling import resampled_weights, with_interval


def krippendorff_alpha(matrix: ArrayLike) -> float:
    """Alpha for ratings of shape (n_targets, n_raters), with NaN for none.

    Targets rated once are left out. NaN if there are no others, or their ratings do not vary.
    """
    return float(_alpha(_sums(np.asarray(matrix, dtype=float)).sum(axis=0)))


def alpha_interval(matrix: ArrayLike, *, groups: ArrayLike | None = None) -> tuple[float, float]:
    """A 95% bootstrap interval over the targets' `groups`, or else the targets. NaN for under three."""
    ratings = np.asarray(matrix, dtype=float)
    labels = np.arange(len(ratings)) if groups is None else np.asarray(groups)
    labels = labels[_paired(ratings)]
    if len(np.unique(labels)) < 3:
        return np.nan, np.nan
    return with_interval(_alpha(resampled_weights(labels) @ _sums(ratings)))[1:]


def _paired(ratings: Floats) -> Bools:
    return np.asarray(np.sum(~np.isnan(ratings), axis=1) > 1)


def _sums(ratings: Floats) -> Floats:
    """For each target rated twice or more: its count, sum, sum of squares and disagreement."""
    design = Design(ratings[_paired(ratings)])
    count, total, squares = design.per_target, design.values.sum(axis=1), np.sum(design.values**2, axis=1)
    return np.column_stack([count, total, squares, (count * squares - total**2) / (count - 1)])


def _alpha(sums: Floats) -> Floats:
    count, total, squares, observed = sums.T
    with np.errstate(invalid="ignore", divide="ignore"):
        expected = (count * squares - total**2) / (count - 1)
        return np.where(expected > 1e-12 * squares, 1 - observed / expected, np.nan)
