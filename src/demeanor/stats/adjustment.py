"""What some variables explain by least squares, so that what is left can be judged."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from demeanor.core.arrays import Bools, Floats

Variable = tuple[str, np.ndarray]
"""A name, which several may share, and each row's number or category."""
# The F statistic at which a term enters: about p = 0.01.
_ENTER = 7.0
_ROWS_A_TERM, _MOST_CELLS = 4, 20


@dataclass(frozen=True, eq=False)
class Adjustment:
    """`design` is (rows, terms), with a constant first, and is fitted on `rows`.

    `names` are the variables that explain something, the strongest first.
    """

    design: Floats
    rows: Bools
    names: list[str]

    @property
    def n_terms(self) -> int:
        return len(self.design.T) - 1

    def fitted(self, values: Floats) -> Floats:
        own = self.design[self.rows]
        return np.asarray(self.design @ np.linalg.lstsq(own.T @ own, own.T @ values[self.rows])[0])


def adjust(variables: Sequence[Variable], target: Floats, rows: Bools) -> Adjustment:
    """Categories always enter. Their combinations, and numbers and their bends, enter one at a time while they help.

    `target` is (rows, columns), and only the given `rows` of it are looked at.
    """
    categories = [(name, values) for name, values in variables if values.dtype.kind == "U"]
    terms = [("", np.ones(len(rows)))] + [
        (name, term) for name, values in categories for term in _dummies(values)
    ]
    forced = len(terms)
    terms += [
        (name, term) for name, values in variables if values.dtype.kind != "U" for term in _shapes(values)
    ]
    if len(categories) > 1:
        combinations = np.column_stack([values for _, values in categories])
        _, cells = np.unique(combinations, axis=0, return_inverse=True)
        together = " with ".join(name for name, _ in categories)
        terms += [(together, term) for term in _dummies(cells.ravel())] if cells.max() < _MOST_CELLS else []
    design = np.column_stack([term for _, term in terms])
    # Sums of squares and products, from which each term is swept as it enters.
    sums = np.hstack([design[rows], target[rows]])
    sums = sums.T @ sums
    negligible, chosen, strengths = 1e-9 * sums.diagonal()[: len(terms)], list[int](), Counter[str]()
    for step in range(len(terms)):
        spare, error = np.split(sums.diagonal(), [len(terms)])
        products = sums[: len(terms), len(terms) :]
        gains = np.square(products).sum(axis=1) / np.where(spare > negligible, spare, np.inf)
        f = gains * (rows.sum() - len(chosen) - 1) / np.fmax(error.sum() - gains, 1e-9)
        term = step if step < forced else int(f.argmax())
        if step >= forced and (f[term] < _ENTER or len(chosen) * _ROWS_A_TERM > rows.sum()):
            break
        if spare[term] > negligible[term]:
            chosen.append(term)
            strengths[terms[term][0]] += f[term] - 1
            sums = sums - np.outer(sums[term], sums[term] / sums[term, term])
    return Adjustment(
        design[:, chosen], rows, [name for name, f in strengths.most_common() if name and f > _ENTER - 1]
    )


def _dummies(labels: np.ndarray) -> list[Floats]:
    return [1.0 * (labels == label) for label in np.unique(labels)]


def _shapes(numbers: np.ndarray) -> list[Floats]:
    known = np.isfinite(numbers)
    if not known.any() or np.ptp(numbers[known]) == 0:
        return []
    filled = np.where(known, numbers, np.median(numbers[known])).astype(float)
    scaled = (filled - filled.mean()) / filled.std()
    low, middle, high = np.quantile(scaled, [1 / 3, 1 / 2, 2 / 3])
    return [scaled, np.fmin(scaled, low), np.fmax(scaled, high), 1.0 * (scaled > middle), 1.0 * ~known]
