"""The second paper's encoders: windowed functionals, and their place in the behaviour manifold."""

from dataclasses import replace

import numpy as np

from demeanor.core.errors import ModelError
from demeanor.core.frames import Frames, numbered
from demeanor.encoders.speech import Speech
from demeanor.io.networks import Network

WINDOWS = (5, 20)
"""Seconds."""


def check_window(seconds: int) -> None:
    if seconds not in WINDOWS:
        raise ModelError(f"There is no manifold for windows of {seconds} s.", "Choose 5 or 20.")


def functionals(speech: Speech, *, window_seconds: int) -> Frames:
    """lld420 of the joined speech, a row a second."""
    from demeanor.acoustics.lld420 import lld420

    return speech.on_file_clock(lld420(speech.joined, window_seconds=window_seconds))


def manifold(speech: Speech, network: Network, *, window_seconds: int) -> Frames:
    frames = functionals(speech, window_seconds=window_seconds)
    if not len(frames):
        return frames
    (points,) = network(frames.values.astype(np.float32))
    return replace(frames, values=points, columns=numbered("manifold", points.shape[1]))
