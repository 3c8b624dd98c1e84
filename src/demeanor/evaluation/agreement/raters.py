"""How each rater differs from the rest."""

import numpy as np
from numpy.typing import ArrayLike

from demeanor.core.arrays import Floats
from demeanor.evaluation.agreement.design import Design

# The variances of raters' biases that are equally likely beforehand, as shares of the ratings' variance.
_PRIOR = np.geomspace(1e-3, 1, 30)
_FEWEST_DF = 3


def rater_effects(matrix: ArrayLike) -> Floats:
    """Each rater's additive bias, shape (n_raters,), for ratings of shape (n_targets, n_raters) with NaN.

    These are the predictions of a model with random targets and raters, so they sum to 0 and are shrunk
    as far as the evidence is thin. Raters who share no targets are compared by their means, which
    assumes that targets were dealt to them at random. A rater with no ratings gets 0.
    """
    design = Design(matrix)
    effects = np.zeros(len(design.active))
    if design.active.sum() < 2 or design.total == 0:
        return effects
    variance = design.total / (design.size - 1)
    residual, targets = _variances(design, variance)
    equations, sums = design.rater_equations(residual / targets)
    # Eliminate the overall mean too.
    common = equations.sum(axis=0)
    equations = equations - np.outer(common, common) / common.sum()
    sums = sums - common * sums.sum() / common.sum()

    # Along the equations' eigenvectors the biases are independent, so their variance is cheap to average over.
    strengths, directions = np.linalg.eigh(equations / residual)
    evidence = sums @ directions / residual
    prior = variance * _PRIOR[:, None]
    gains = prior / (1 + prior * strengths.clip(0))
    likelihood = np.sum(gains * evidence**2 + np.log(gains / prior), axis=1) / 2
    weights = np.exp(likelihood - likelihood.max())
    effects[design.active] = directions @ (weights @ gains / weights.sum() * evidence)
    return effects


def _variances(design: Design, variance: float) -> tuple[float, float]:
    """The residual and the targets' variance."""
    anova = design.two_way()
    if anova.residual.df >= _FEWEST_DF and anova.targets.df > 0:
        targets = (anova.targets.value - anova.residual.value) / anova.targets.weight
        return max(anova.residual.value, 1e-6 * variance), max(targets, 1e-3 * variance)
    # With next to no shared targets the two cannot be told apart, and only their sum matters.
    df = design.size - len(design.per_rater)
    within = (design.total - design.between_raters) / df if df >= _FEWEST_DF else variance
    return (max(within, 1e-6 * variance) / 2,) * 2


def correlations_with_rest(matrix: ArrayLike) -> Floats:
    """Each rater's Pearson correlation with the mean of the others, shape (n_raters,).

    NaN for a rater who shares under three targets, or where either side does not vary.
    """
    ratings = np.asarray(matrix, dtype=float)
    counts, totals = np.sum(~np.isnan(ratings), axis=1), np.nansum(ratings, axis=1)
    correlations = np.full(ratings.shape[1], np.nan)
    for rater, own in enumerate(ratings.T):
        shared = ~np.isnan(own) & (counts > 1)
        rest = (totals[shared] - own[shared]) / (counts[shared] - 1)
        if len(rest) >= 3 and min(np.ptp(rest), np.ptp(own[shared])) > 1e-9:
            correlations[rater] = np.corrcoef(own[shared], rest)[0, 1]
    return correlations
