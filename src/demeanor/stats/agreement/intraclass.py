"""Intraclass correlations."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from demeanor.stats.agreement.design import Anova, Design

Kind = Literal["agreement", "consistency", "one-way"]
_FORMS = {
    "one-way": "ICC(1,1): one-way random",
    "agreement": "ICC(2,1): two-way random, absolute agreement",
    "consistency": "ICC(3,1): two-way mixed, consistency",
}


@dataclass(frozen=True)
class Icc:
    """The reliability of one rater and of the mean of `raters`, with 95% intervals."""

    form: str
    single: float
    single_interval: tuple[float, float]
    average: float
    average_interval: tuple[float, float]
    raters: float
    """The harmonic mean of the number of ratings per target."""


def icc(matrix: ArrayLike, *, kind: Kind = "agreement") -> Icc:
    """The ICC of ratings of shape (n_targets, n_raters), with NaN for none. Every rating is used.

    If raters share so few targets that their biases would use up most of the evidence, the form is
    one-way whatever `kind` says. All is NaN with no variation, or under two targets rated twice.
    """
    design = Design(matrix)
    if np.sum(design.per_target > 1) < 2 or np.ptp(design.values[design.seen > 0]) == 0:
        return Icc("", np.nan, (np.nan, np.nan), np.nan, (np.nan, np.nan), np.nan)
    anova = design.two_way()
    if kind == "one-way" or 2 * anova.residual.df < anova.raters.df or anova.targets.df == 0:
        kind, anova = "one-way", design.one_way()
    raters = float(1 / np.mean(1 / design.per_target))
    single, low, high = _estimate(anova, with_bias=kind == "agreement")

    def averaged(reliability: float) -> float:
        spread = 1 + (raters - 1) * reliability
        return -np.inf if spread <= 0 else raters * reliability / spread

    return Icc(_FORMS[kind], single, (low, high), averaged(single), (averaged(low), averaged(high)), raters)


def _estimate(anova: Anova, *, with_bias: bool) -> tuple[float, float, float]:
    """The ICC and its limits: McGraw and Wong's (1996), with the weights of this design for theirs."""
    from scipy.special import fdtri

    targets, raters, residual = anova.targets, anova.raters, anova.residual
    # One rater's error variance, as shares of the raters' and the residual mean squares.
    share = 1 / raters.weight if with_bias else 0.0
    error = share * raters.value + (1 - share) * residual.value
    if error <= 1e-12 * targets.value:
        return (1.0, 1.0, 1.0) if targets.value > 0 else (np.nan, np.nan, np.nan)

    def reliability(between: float) -> float:
        variance = (between - residual.value) / targets.weight
        return max(variance / (variance + error), -1.0) if variance + error > 0 else -1.0

    odds = max(targets.value - residual.value, 0) / error
    parts = odds * share * raters.value, (1 + odds * (1 - share)) * residual.value
    spread = parts[0] ** 2 / raters.df + parts[1] ** 2 / residual.df
    df = sum(parts) ** 2 / spread if spread > 0 else residual.df
    low, high = (reliability(targets.value / float(fdtri(targets.df, df, tail))) for tail in (0.975, 0.025))
    return reliability(targets.value), low, high
