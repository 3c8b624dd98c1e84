"""Who speaks when inside each ten seconds, by pyannote's segmentation network (Plaquet and Bredin 2023)."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from demeanor.core.arrays import Bools, Floats
from demeanor.core.signal import Signal
from demeanor.io.networks import Download, Network
from demeanor.io.quantized import quantized
from demeanor.speakers.filterbank import STRIDE, filterbank

if TYPE_CHECKING:
    from onnx import ModelProto

SEGMENTATION = Download(
    "onnx-community/pyannote-segmentation-3.0",
    "onnx/model.onnx",
    "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
    revision="733a93b6473d019a773298e08cefa686894b1854",
)
HOP, TRACKS = 360, 3
_WINDOW, _FRAMES, _WINDOWS_AT_ONCE = 160_000, 442, 4
# A frame sees 1,081 samples, and stands for the middle `HOP` of them.
_LEAD = 360
# The network's classes are nobody, each of three voices alone, and each pair.
_VOICES = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], bool)
# The mean and the deviation that the network gives a window before it filters it.
_MEAN, _DEVIATION = 0.045326, 0.0098868
_FILTERS, _PEAKS = "/sincnet/conv1d.0/Concat_2_output_0", "/sincnet/pool1d.0/MaxPool_output_0"


def segment(signal: Signal) -> Iterator[Bools]:
    """Which of three voices is heard in each frame of `HOP` samples, a window at a time, shape (n, 3).

    The windows follow one another, and the order of the voices differs in each.
    """
    return (_VOICES[classes.argmax(axis=1)] for classes in _classes(signal))


def prepare() -> None:
    """Convert the downloaded network now, which spares the first recording a second or two."""
    _network()


def _classes(signal: Signal) -> Iterator[Floats]:
    total = len(signal) // HOP
    for batch in range(0, total, _WINDOWS_AT_ONCE * _FRAMES):
        firsts = np.arange(batch, total, _FRAMES)[:_WINDOWS_AT_ONCE]
        # The last window reaches back, so that it too has ten seconds to go on.
        openings = firsts.clip(0, max(total - _FRAMES, 0))
        heard = _network()(np.stack([_window(signal, opens * HOP - _LEAD) for opens in openings]))[0]
        for classes, first, opens in zip(heard, firsts, openings, strict=True):
            yield classes[first - opens : total - opens]


def _window(signal: Signal, start: int) -> Floats:
    samples = np.pad(signal[max(start, 0) : start + _WINDOW], (max(-start, 0), 0))
    padded = np.pad(samples - samples.mean(), (0, _WINDOW - len(samples)))
    scaled = padded * np.float32(_DEVIATION / (padded.std() + 1e-9))
    return np.asarray(scaled[: _WINDOW // STRIDE * STRIDE].reshape(-1, STRIDE))


@cache
def _network() -> Network:
    return quantized(SEGMENTATION, _lightened, operator="LSTM", name=f"strides-{STRIDE}-{HOP}")


def _lightened(path: Path) -> "ModelProto":
    """The last pooling takes four steps, not three. That spares the LSTMs a quarter, and they do as well."""
    import onnx

    whole = onnx.shape_inference.infer_shapes(onnx.load(path))
    rest = onnx.utils.Extractor(whole).extract_model([_PEAKS], ["logits"])
    for setting in [node for node in rest.graph.node if node.op_type == "MaxPool"][-1].attribute:
        if setting.name in ("kernel_shape", "strides"):
            setting.ints[0] = 4
    del rest.graph.value_info[:]
    filters = next(weight for weight in whole.graph.initializer if weight.name == _FILTERS)
    first = filterbank(onnx.numpy_helper.to_array(filters)[:, 0], _MEAN)
    return onnx.compose.merge_models(first, rest, [("peaks", _PEAKS)])
