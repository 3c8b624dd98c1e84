"""Agreement on categories. `counts` is (targets, labels): how many coders gave each label, and 0 throughout for none.

Each function gives a figure for each row of `weights`, which are those of a bootstrap or a row of ones.
"""

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.stats.resampling import Weights


def label_counts(labels: Floats, n_labels: int) -> Floats:
    """From labels' indices, shape (targets, coders), with NaN for none."""
    return np.column_stack([np.sum(labels == label, axis=1, dtype=float) for label in range(n_labels)])


def one_against_rest(counts: Floats, label: int) -> Floats:
    return np.column_stack([counts[:, label], counts.sum(axis=1) - counts[:, label]])


def shares(counts: Floats) -> Floats:
    return np.asarray(counts / np.fmax(counts.sum(axis=1, keepdims=True), 1e-12))


def cohen_kappa(
    first: Floats, second: Floats, weights: Weights | Floats, chance: Floats | None = None
) -> Floats:
    """Between one coder from each of two sets, over the targets that both labelled. Each target counts once.

    `chance` is each target's agreement by chance, where more is known of it than the labels' overall shares.
    """
    both = np.sign(first.sum(axis=1) * second.sum(axis=1))
    first, second = (shares(side) * both[:, None] for side in (first, second))
    return _kappa(np.sum(first * second, axis=1), first, second, weights, chance)


def fleiss_kappa(counts: Floats, weights: Weights | Floats, chance: Floats | None = None) -> Floats:
    """Among the coders, over the targets that two or more labelled."""
    coders = counts.sum(axis=1)
    paired = shares(counts) * (coders > 1)[:, None]
    return _kappa(
        np.sum(paired * (counts - 1), axis=1) / np.fmax(coders - 1, 1), paired, paired, weights, chance
    )


def nominal_alpha(counts: Floats, weights: Weights | Floats) -> Floats:
    """Krippendorff's, over the targets that two or more labelled."""
    counts = counts * (counts.sum(axis=1, keepdims=True) > 1)
    coders = counts.sum(axis=1)
    observed = weights @ ((coders**2 - np.sum(counts**2, axis=1)) / np.fmax(coders - 1, 1))
    totals = weights @ counts
    n = totals.sum(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(1 - observed * (n - 1) / (n**2 - np.sum(totals**2, axis=-1)))


def _kappa(
    agreed: Floats, first: Floats, second: Floats, weights: Weights | Floats, chance: Floats | None
) -> Floats:
    counted = first.sum(axis=1)
    n = weights @ counted
    with np.errstate(invalid="ignore", divide="ignore"):
        if chance is None:
            expected = np.sum((weights @ first) * (weights @ second), axis=-1) / n**2
        else:
            expected = (weights @ (chance * counted)) / n
        return np.where(expected < 1 - 1e-9, ((weights @ agreed) / n - expected) / (1 - expected), np.nan)
