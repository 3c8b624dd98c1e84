"""The two-way analysis of variance of targets by raters, with any cells missing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from demeanor.core.arrays import Floats


class MeanSquare(NamedTuple):
    """Its expectation is the residual variance plus `weight` times the source's own variance."""

    value: float
    df: int
    weight: float = 0.0


def mean_square(squares: float, df: int, total_weight: float = 0.0) -> MeanSquare:
    return (
        MeanSquare(max(squares, 0) / df, df, total_weight / df) if df > 0 else MeanSquare(np.nan, 0, np.nan)
    )


@dataclass(frozen=True)
class Anova:
    targets: MeanSquare
    raters: MeanSquare
    residual: MeanSquare


class Design:
    """Ratings, shape (n_targets, n_raters) with NaN for none, centred and without empty rows or columns."""

    def __init__(self, matrix: ArrayLike) -> None:
        ratings = np.asarray(matrix, dtype=float)
        seen = ~np.isnan(ratings)
        self.active = seen.any(axis=0)
        """The columns that were kept."""
        kept = np.ix_(seen.any(axis=1), self.active)
        self.seen = seen[kept].astype(float)
        self.size = int(seen.sum())
        self.values = np.nan_to_num(ratings[kept] - (np.nanmean(ratings) if self.size else 0))
        self.per_target, self.per_rater = self.seen.sum(axis=1), self.seen.sum(axis=0)
        self.total = float(np.sum(self.values**2))
        """The sum of squares about the mean."""
        self.between_targets = float(np.sum(self.values.sum(axis=1) ** 2 / self.per_target))
        self.between_raters = float(np.sum(self.values.sum(axis=0) ** 2 / self.per_rater))

    def rater_equations(self, shrinkage: float = 0.0) -> tuple[Floats, Floats]:
        """The normal equations of the raters' effects, once the targets' effects are eliminated.

        `shrinkage` is the residual variance over the targets' variance; at 0, targets are fixed effects.
        """
        weighted = self.seen.T / (self.per_target + shrinkage)
        matrix = np.diag(self.per_rater) - weighted @ self.seen
        return matrix, self.values.sum(axis=0) - weighted @ self.values.sum(axis=1)

    def two_way(self) -> Anova:
        """Each source after the other (Henderson's third method): the usual table if no cell is missing."""
        n_targets, n_raters = self.seen.shape
        matrix, sums = self.rater_equations()
        strengths, directions = np.linalg.eigh(matrix)
        compared = strengths > 1e-8
        rank = int(compared.sum())
        by_raters = float(np.sum((sums @ directions[:, compared]) ** 2 / strengths[compared]))
        residual = self.total - self.between_targets - by_raters
        by_targets = self.total - self.between_raters - residual
        return Anova(
            mean_square(by_targets, n_targets + rank - n_raters, self.size - n_raters),
            mean_square(by_raters, rank, float(np.trace(matrix))),
            mean_square(residual, self.size - n_targets - rank),
        )

    def one_way(self) -> Anova:
        """With the differences between raters left in the residual."""
        n_targets = len(self.seen)
        weight = self.size - float(np.sum(self.per_target**2)) / max(self.size, 1)
        residual = mean_square(self.total - self.between_targets, self.size - n_targets)
        return Anova(
            mean_square(self.between_targets, n_targets - 1, weight), residual._replace(weight=1), residual
        )
