"""Dealing groups into folds, without looking at a rating."""

import numpy as np
from numpy.typing import ArrayLike

from demeanor.core.arrays import Bools, Ints

_VALIDATION_SHARE, _VALIDATION_GROUPS = 0.2, 10


def group_order(groups: ArrayLike, seed: int = 0) -> Ints:
    """Each subject's group's place in a shuffle."""
    names, index = np.unique(np.asarray(groups), return_inverse=True)
    return np.random.default_rng(seed).permutation(len(names))[index]


def assign_folds(groups: Ints, n_folds: int, seed: int = 0) -> Ints:
    return group_order(groups, seed) % n_folds


def validation_rows(groups: Ints, seed: int = 0) -> Bools:
    """The ten groups that choose a network's epoch, or a fifth of them in a small study."""
    count = min(_VALIDATION_GROUPS, int(_VALIDATION_SHARE * len(np.unique(groups))))
    return group_order(groups, seed) < count
