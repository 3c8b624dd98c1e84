"""The second paper's encoders: windowed functionals, and their place in the behaviour manifold."""

from dataclasses import replace
from functools import partial

import numpy as np

from demeanor.core.citations import SECOND_PAPER
from demeanor.core.errors import ModelError
from demeanor.core.frames import Frames, numbered
from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.encoders.encoder import ENCODERS, Encoder
from demeanor.encoders.speech import Speech
from demeanor.io.networks import Network

WINDOWS = (5, 20)
"""Seconds."""
SAMPLES = "manifold-samples"
# Seconds of speech from one sample to the next. Encoding it all would slow `analyze` by a fifth.
_SAMPLE_EVERY = 20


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


def samples(speech: Speech, network: Network) -> Frames:
    """The manifold's windows of 5 s, for a quarter of the speech."""
    last = max(len(speech.joined) // RATE - 5, 0)
    starts = np.arange(last % _SAMPLE_EVERY // 2, last + 1, _SAMPLE_EVERY)
    sampled = Speech(speech.joined, Spans(np.column_stack([starts, starts + 5])))
    return speech.on_file_clock(manifold(sampled, network, window_seconds=5)[::5])


_encoder = partial(Encoder, citation=SECOND_PAPER)
for _seconds in WINDOWS:
    _raw, _placed = (partial(encode, window_seconds=_seconds) for encode in (functionals, manifold))
    _name = f"manifold-{_seconds}s"
    ENCODERS.register(_encoder(f"lld420-{_seconds}s", _raw, "acoustic functionals"))
    ENCODERS.register(_encoder(_name, _placed, "a behaviour manifold", weights=f"{_name}.onnx"))
ENCODERS.register(_encoder(SAMPLES, samples, "a behaviour manifold", weights="manifold-5s.onnx"))
