"""How each rater differs from the rest."""

import numpy as np
from numpy.typing import ArrayLike

from demeanor.core.arrays import Floats
from demeanor.stats.agreement.design import Design

# The variances of raters' biases that are equally likely beforehand, as shares of the ratings' variance.
_BIASES = np.geomspace(1e-3, 1, 30)
# Likewise for the true means of raters' caseloads, with each one's chance: most labs deal targets at random.
_CASELOADS = {0.0: 0.95, 0.3: 0.05}
_FEWEST_DF = 3


def rater_effects(matrix: ArrayLike) -> Floats:
    """Each rater's additive bias, shape (n_raters,), for ratings of shape (n_targets, n_raters) with NaN.

    These are the predictions of a model with random targets and raters, so they sum to 0 and are shrunk
    as far as the evidence is thin. Raters' means count as evidence too, as if targets were dealt at random,
    unless the targets that they share say otherwise. A rater with no ratings gets 0.
    """
    design = Design(matrix)
    effects = np.zeros(len(design.active))
    if design.active.sum() < 2 or design.total == 0:
        return effects
    variance = design.total / (design.size - 1)
    residual, targets = _variances(design, variance)
    within, within_sums = (part / residual for part in design.rater_equations())
    overall, overall_sums = (part / residual for part in design.rater_equations(residual / targets))
    # What raters' means add to their comparisons on shared targets, with the overall mean eliminated.
    common = overall.sum(axis=0)
    between = overall - within - np.outer(common, common) / common.sum()
    between_sums = overall_sums - within_sums - common * overall_sums.sum() / common.sum()

    estimates, likelihoods = [], []
    for spread, chance in _CASELOADS.items():
        # A difference between raters' caseloads blurs the evidence of their means, and only that.
        blur = np.eye(len(common)) + spread * variance * between
        blurred, blurred_sums = np.linalg.solve(blur, between), np.linalg.solve(blur, between_sums)
        fit = (spread * variance * between_sums @ blurred_sums - np.linalg.slogdet(blur).logabsdet) / 2
        estimate, likelihood = _shrunk(within + blurred, within_sums + blurred_sums, variance * _BIASES)
        estimates.append(estimate)
        likelihoods.append(likelihood + fit + np.log(chance))
    weights = np.exp(np.concatenate(likelihoods) - np.max(likelihoods))
    effects[design.active] = weights @ np.concatenate(estimates) / weights.sum()
    return effects


def _shrunk(equations: Floats, sums: Floats, priors: Floats) -> tuple[Floats, Floats]:
    """For each prior variance of the biases, their best prediction and its log likelihood."""
    strengths, directions = np.linalg.eigh(equations)
    evidence = sums @ directions
    gains = priors[:, None] / (1 + priors[:, None] * strengths.clip(0))
    likelihood = np.sum(gains * evidence**2 + np.log(gains / priors[:, None]), axis=1) / 2
    return gains * evidence @ directions.T, likelihood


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
