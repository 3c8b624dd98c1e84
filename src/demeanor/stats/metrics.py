"""Figures of merit. Each skips what is NaN, and takes weights so that a bootstrap is one product."""

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.stats.resampling import Weights

_BINS = 10


def correlation(first: Floats, second: Floats, weights: Weights | Floats | None = None) -> Floats:
    """Pearson's r, once for each row of `weights`. NaN if either side is constant or there are under 3 pairs."""
    known = ~np.isnan(first + second)
    weights = np.ones(len(first)) if weights is None else weights
    if known.sum() < 3:
        return np.asarray(weights @ np.full(len(first), np.nan))
    x, y = (np.where(known, side - side[known].mean(), 0) for side in (first, second))
    n, sx, sy, sxx, syy, sxy = (weights @ np.column_stack([known, x, y, x * x, y * y, x * y])).T
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = np.sqrt((n * sxx - sx**2) * (n * syy - sy**2))
        return np.where(spread > 1e-9, (n * sxy - sx * sy) / spread, np.nan)


def weighted_accuracy(truth: Floats, predicted: Floats, weights: Weights | Floats | None = None) -> Floats:
    """The mean of the classes' recalls: the papers' WA for two classes, and unweighted accuracy for more."""
    weights = np.ones(len(truth)) if weights is None else weights
    members = truth[:, None] == np.unique(truth[~np.isnan(truth)])
    with np.errstate(invalid="ignore", divide="ignore"):
        recalls = (weights @ (members & (truth == predicted)[:, None])) / (weights @ members)
        return np.asarray(recalls.sum(axis=-1) / np.float64(members.shape[1]))


def uncertainty_reduction(accuracy_before: Floats, accuracy_after: Floats) -> Floats:
    """The first paper's PUR, in bits. It rises for accuracy below chance too, so show it beside accuracy."""
    return _entropy(accuracy_before) - _entropy(accuracy_after)


def calibration_error(probabilities: Floats, vote_shares: Floats) -> float:
    """Expected gap between the leading class's probability and the share of listeners who chose that class."""
    rows, leading = np.arange(len(probabilities)), probabilities.argmax(axis=1)
    confidence = probabilities[rows, leading]
    bins = (confidence * _BINS).astype(int).clip(max=_BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - vote_shares[rows, leading])).sum() / len(rows))


def _entropy(share: Floats) -> Floats:
    share = np.clip(share, 1e-12, 1 - 1e-12)
    return np.asarray(-share * np.log2(share) - (1 - share) * np.log2(1 - share))
