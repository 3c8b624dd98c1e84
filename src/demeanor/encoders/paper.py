"""The first paper's encoders: the layers of its emotion network ER, and the decisions of its EC heads."""

from collections.abc import Callable
from functools import partial

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.core.citations import FIRST_PAPER
from demeanor.core.emotions import BASIC_EMOTIONS
from demeanor.core.frames import Frames, numbered
from demeanor.encoders.encoder import ENCODERS, Encoder
from demeanor.encoders.speech import Speech
from demeanor.io.networks import Network

OUTPUTS = ("conv1", "conv2", "conv3", "conv4", "presence")
SECOND = 100
"""Frames of kaldi84."""
LAYER_SHAPES = ((84, SECOND), (96, 46), (96, 21), (96, 9), (128, 4))
"""Channels and length of a second, after 0 to 4 convolutions."""
FIELD, STRIDE = 50, 16
"""The frames that one output of the last convolution sees, and the frames between two."""
_SHORTEST_TAIL = 30
_BATCH = 64


def count_seconds(n_frames: int) -> int:
    """A tail under 0.3 s is dropped."""
    return (n_frames + SECOND - _SHORTEST_TAIL) // SECOND


def seconds_of(features: Floats) -> Floats:
    """Frames (n, 84) as seconds (n_seconds, 84, 100). A tail repeats to fill its second."""
    seconds = np.empty((count_seconds(len(features)), *LAYER_SHAPES[0]), np.float32)
    for index, second in enumerate(seconds):
        second[:] = np.resize(features[index * SECOND : (index + 1) * SECOND], second.shape[::-1]).T
    return seconds


def layer(speech: Speech, network: Network, *, depth: int) -> Frames:
    """Each second after `depth` convolutions, flattened; after the fourth, its maximum over time."""
    seconds = seconds_of(speech.kaldi84.values)
    if depth:
        seconds = _run(network, seconds, f"conv{depth}", LAYER_SHAPES[depth])
    rows = seconds.max(axis=2) if depth == 4 else seconds.reshape(-1, np.prod(LAYER_SHAPES[depth]))
    return _timed(speech, rows.astype(np.float16), numbered(f"er{depth}", rows.shape[1]), SECOND, SECOND)


def presence(features: Floats, network: Network) -> Floats:
    """The probability that each emotion is present in each second of kaldi84, shape (n_seconds, 6)."""
    return _run(network, seconds_of(features), "presence", (len(BASIC_EMOTIONS),))


def majority(chances: Floats, clips: Ints) -> Floats:
    """For each clip, 1 if an emotion is present in most of its seconds. In a tie, their mean chance decides."""
    return 1.0 * (np.bincount(clips, np.sign(chances - 0.5) + 1e-3 * (chances - 0.5)) > 0)


def decisions(speech: Speech, network: Network) -> Frames:
    """1 where an EC head finds its emotion in a second, else 0."""
    present = presence(speech.kaldi84.values, network) > 0.5
    return _timed(speech, present.astype(np.float16), BASIC_EMOTIONS, SECOND, SECOND)


def unbroken(speech: Speech, network: Network) -> Frames:
    """The last convolution over the whole of the joined speech, a row every 160 ms."""
    features = speech.kaldi84.values
    rows: list[Floats] = [np.empty((0, LAYER_SHAPES[4][0]), np.float32)]
    for first in range(0, len(features) - FIELD + 1, 400 * STRIDE):
        block = features[first : first + 399 * STRIDE + FIELD]
        rows.append(network(np.ascontiguousarray(block.T[None]))[OUTPUTS.index("conv4")][0].T)
    values = np.concatenate(rows).astype(np.float16)
    return _timed(speech, values, numbered("er4", values.shape[1]), STRIDE, FIELD)


def _run(network: Network, seconds: Floats, output: str, shape: tuple[int, ...]) -> Floats:
    results = np.empty((len(seconds), *shape), np.float32)
    for first in range(0, len(seconds), _BATCH):
        results[first : first + _BATCH] = network(seconds[first : first + _BATCH])[OUTPUTS.index(output)]
    return results


def _timed(speech: Speech, values: Floats, columns: tuple[str, ...], step: int, length: int) -> Frames:
    start = np.arange(len(values)) * step
    end = np.minimum(start + length, len(speech.kaldi84))
    return speech.on_file_clock(Frames(values, start / SECOND, end / SECOND, columns))


def _register(name: str, encode: Callable[..., Frames], description: str) -> None:
    ENCODERS.register(Encoder(name, encode, description, citation=FIRST_PAPER, weights="er.onnx"))


for _depth in range(5):
    _register(f"er{_depth}", partial(layer, depth=_depth), "the layers of an emotion network")
_register("er-unbroken", unbroken, "the layers of an emotion network")
_register("ec", decisions, "second-by-second decisions on six emotions")
