"""Short names for array types, and the mean of an array with gaps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def mean_of_known(values: Floats, *, axis: int) -> Floats:
    """The mean without NaNs; quietly NaN where there is nothing else."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(values, axis=axis) / np.sum(~np.isnan(values), axis=axis))
