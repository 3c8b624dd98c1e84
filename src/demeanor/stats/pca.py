"""Principal components."""

import numpy as np

from demeanor.core.arrays import Floats


def principal_axes(centred: Floats, count: int | None = None) -> tuple[Floats, Floats]:
    """The sum of squares along each axis, largest first, and the first `count` axes as columns.

    scikit-learn's would add a second of imports to `analyze`.
    """
    if count is not None and len(centred) < centred.shape[1]:
        _, lengths, axes = np.linalg.svd(centred, full_matrices=False)
        return lengths**2, axes[:count].T
    squares, axes = np.linalg.eigh(centred.T @ centred)
    return squares[::-1], axes[:, ::-1][:, :count]
