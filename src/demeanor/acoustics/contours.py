"""Smoothing and slopes along time, which is the last axis. The end values repeat outwards."""

import numpy as np

from demeanor.core.arrays import Floats


def _extended(values: Floats, reach: int) -> Floats:
    return np.concatenate([values[..., :1]] * reach + [values] + [values[..., -1:]] * reach, axis=-1)


def deltas(values: Floats) -> Floats:
    """The least-squares slope over two frames either side, per frame."""
    wide = _extended(values, 2)
    return (wide[..., 3:-1] - wide[..., 1:-3] + 2 * (wide[..., 4:] - wide[..., :-4])) / 10


def smoothed(values: Floats) -> Floats:
    """The mean over three frames."""
    wide = _extended(values, 1)
    return (wide[..., :-2] + values + wide[..., 2:]) / 3
