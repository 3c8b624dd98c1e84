"""The bootstrap over groups."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.prose import figure

_RESAMPLES = 1000
# A resample as large as the study gives intervals that are too narrow for few groups. Drawing this many fewer widens
# them as Student's t does.
_FEWER = 4


@dataclass(frozen=True, eq=False)
class Weights:
    """How much each subject counts in the study itself, and then in each resample.

    It multiplies like an array of shape (1 + resamples, subjects), but is kept by group.
    """

    by_group: Floats
    group: Ints
    sizes: Floats | float = 1.0

    def __matmul__(self, values: Floats | Bools) -> Floats:
        columns = np.asarray(values, float).reshape(len(values), -1).T
        totals = np.array(
            [np.bincount(self.group, column * self.sizes, self.by_group.shape[1]) for column in columns]
        )
        return (self.by_group @ totals.T).reshape(len(self), *values.shape[1:])

    def __len__(self) -> int:
        return len(self.by_group)


class Interval(NamedTuple):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{figure(self.value)} [{figure(self.low)}, {figure(self.high)}]"


def resampled_weights(
    groups: Ints, seed: int = 0, *, among: Bools | None = None, fitted: float = 0.0
) -> Weights:
    """Only groups with a subject `among` some are drawn. `fitted` is the share of the evidence that a fit used up."""
    names, index = np.unique(groups, return_inverse=True)
    drawn = np.unique(index if among is None else index[among])
    size = max(round(len(drawn) * (1 - fitted)) - _FEWER, 3)
    weights = np.zeros((1 + _RESAMPLES, len(names)))
    weights[0] = 1
    if len(drawn):
        counts = np.random.default_rng(seed).multinomial(
            size, np.full(len(drawn), 1 / len(drawn)), _RESAMPLES
        )
        weights[1:, drawn] = counts * (len(drawn) / size)
    return Weights(weights, index)


def with_interval(figures: Floats) -> Interval:
    """From a metric computed with `resampled_weights`."""
    resampled = figures[1:][np.isfinite(figures[1:])]
    low, high = np.quantile(resampled, [0.025, 0.975]) if len(resampled) else (np.nan, np.nan)
    return Interval(float(figures[0]), float(low), float(high))


def bounded(name: str, figures: Floats) -> dict[str, float]:
    """`with_interval`, as three columns of a table."""
    return dict(zip((name, f"{name}_low", f"{name}_high"), with_interval(figures), strict=True))
