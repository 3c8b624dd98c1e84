"""Principal components."""

import numpy as np

from demeanor.core.arrays import Floats


def principal_axes(centred: Floats) -> tuple[Floats, Floats]:
    """The sum of squares along each axis, largest first, and the axes as columns.

    scikit-learn's would add a second of imports to `analyze`.
    """
    squares, axes = np.linalg.eigh(centred.T @ centred)
    return squares[::-1], axes[:, ::-1]
