"""Ridge regression whose penalty is chosen by leaving each group out, in closed form."""

from typing import NamedTuple

import numpy as np

from demeanor.core.arrays import Floats, Ints

# For features scaled to a total variance of 1.
_PENALTIES = np.logspace(-3, 1, 9)


class RidgeFit(NamedTuple):
    """`weights` is (features, codes). `held_out`, (subjects, codes), scores each group from the others."""

    weights: Floats
    held_out: Floats


def fit_ridge(features: Floats, targets: Floats, groups: Ints) -> RidgeFit:
    """`features` and `targets` are centred and hold no NaN. Each code gets its own penalty."""
    n, width = features.shape
    # Whichever Gram matrix is smaller, so that time grows in proportion to a large study.
    variances, vectors = np.linalg.eigh(features @ features.T if n <= width else features.T @ features)
    real = variances > 1e-8
    variances, vectors = variances[real], vectors[:, real]
    basis = vectors if n <= width else features @ (vectors / np.sqrt(variances))
    projected = basis.T @ targets

    # A group's held-out errors are its fitted errors, times the inverse of I minus its block of the hat matrix.
    kept = variances / (variances + _PENALTIES[:, None])
    errors = targets - basis @ (kept[:, :, None] * projected)
    for rows in _groups_by_size(groups):
        part = basis[rows]
        for index, shares in enumerate(kept):
            root = np.concatenate([part * np.sqrt(shares), np.full((*rows.shape, 1), n**-0.5)], axis=2)
            errors[index, rows] = _without_own_pull(root, errors[index, rows])

    best = np.square(errors).sum(axis=1).argmin(axis=0)
    weights = features.T @ (basis @ (projected / (variances[:, None] + _PENALTIES[best])))
    return RidgeFit(weights, targets - errors[best, :, np.arange(len(best))].T)


def _without_own_pull(root: Floats, errors: Floats) -> Floats:
    """Solve `(I - root @ root.T) x = errors` for each group, by Woodbury's identity if that is smaller."""
    _, size, rank = root.shape
    flipped = root.swapaxes(1, 2)
    if size <= rank:
        return np.linalg.solve(np.eye(size) - root @ flipped, errors)
    return errors + root @ np.linalg.solve(np.eye(rank) - flipped @ root, flipped @ errors)


def _groups_by_size(groups: Ints) -> list[Ints]:
    """For each size of group, the rows of those groups, shape (n_groups, size)."""
    _, index, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(index, kind="stable")
    return [order[sizes[index[order]] == size].reshape(-1, size) for size in np.unique(sizes)]
