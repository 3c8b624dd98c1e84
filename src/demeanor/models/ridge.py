"""Ridge regression whose penalty is chosen by leaving each group out, in closed form."""

from typing import NamedTuple

import numpy as np

from demeanor.core.arrays import Floats, Ints

# For features scaled to a total variance of 1. Beyond this many rows they grow in proportion.
_PENALTIES, _ROWS = np.logspace(-3, 1, 9), 400
_SMALL_GROUP = 4


class RidgeFit(NamedTuple):
    """`weights` is (features, codes). `held_out`, (subjects, codes), scores each group from the others."""

    weights: Floats
    held_out: Floats


def fit_ridge(features: Floats, targets: Floats, groups: Ints, unwanted: Floats | None = None) -> RidgeFit:
    """`features` and `targets` are centred and hold no NaN. Each code gets its own penalty.

    Each row of `unwanted` is a change in the features that should leave the score alone, and is penalised as an error.
    """
    n, penalties = len(features), _PENALTIES * max(len(features) / _ROWS, 1)
    rows = features if unwanted is None else np.vstack([features, unwanted], dtype=features.dtype)
    # Whichever Gram matrix is smaller, so that time grows in proportion to a large study.
    wide = len(rows) <= rows.shape[1]
    variances, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    real = variances > 1e-4 * penalties[0]
    variances, vectors = variances[real], vectors[:, real]
    basis = vectors[:n] if wide else features @ (vectors / np.sqrt(variances))
    projected = basis.T @ targets.astype(basis.dtype)

    kept = (variances / (variances + penalties[:, None])).astype(basis.dtype)
    errors = targets - np.moveaxis(np.tensordot(basis, kept[:, :, None] * projected, (1, 1)), 1, 0)
    for members in _groups_by_size(groups):
        errors[:, members] = _without_own_pull(basis[members], kept, errors[:, members], n)
    best = np.square(errors).sum(axis=1).argmin(axis=0)
    shrunk = projected / (variances[:, None] + penalties[best])
    weights = rows.T @ (vectors @ shrunk) if wide else (vectors * np.sqrt(variances)) @ shrunk
    return RidgeFit(weights, targets - errors[best, :, np.arange(len(best))].T)


def _without_own_pull(basis: Floats, kept: Floats, errors: Floats, n: int) -> Floats:
    """A group's held-out errors are its fitted errors, times the inverse of I minus its block of the hat matrix.

    `basis` is (groups, size, rank), `kept` (penalties, rank), and `errors` (penalties, groups, size, codes).
    """
    _, size, rank = basis.shape
    if size <= _SMALL_GROUP:
        blocks = np.moveaxis(np.tensordot(basis[:, :, None] * basis[:, None], kept, (3, 1)), 3, 0)
        return np.linalg.solve(np.eye(size) - blocks - 1 / n, errors)
    for shares, own in zip(kept, errors, strict=True):
        root = np.concatenate(
            [basis * np.sqrt(shares), np.full((len(basis), size, 1), n**-0.5, basis.dtype)], axis=2
        )
        flipped = root.swapaxes(1, 2)
        if size <= rank:
            own[:] = np.linalg.solve(np.eye(size) - root @ flipped, own)
        else:  # By Woodbury's identity.
            own += root @ np.linalg.solve(np.eye(rank + 1) - flipped @ root, flipped @ own)
    return errors


def _groups_by_size(groups: Ints) -> list[Ints]:
    """For each size of group, the rows of those groups, shape (n_groups, size)."""
    _, index, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(index, kind="stable")
    return [order[sizes[index[order]] == size].reshape(-1, size) for size in np.unique(sizes)]
