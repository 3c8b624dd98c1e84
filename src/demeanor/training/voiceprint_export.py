"""The voiceprint network as ONNX, with its convolutions in int8, which more than halves their time."""

from collections.abc import Iterable
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static

from demeanor.acoustics.logmel import N_BANDS
from demeanor.core.arrays import Floats
from demeanor.io.atomic import replacing
from demeanor.training.export import to_onnx
from demeanor.training.voiceprint_network import VoiceprintNetwork

_ROUNDED = ("/patches/", "/narrow/", "/blocks.", "/widen/")
# The first layer reads the spectrum, whose range is too wide for eight bits.
_FIRST = "/patches/patches.0/"


class _Examples(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, mels: Iterable[Floats]) -> None:
        self._inputs = ({"input": mel[None]} for mel in mels)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._inputs, None)


def save_voiceprint(network: VoiceprintNetwork, mels: Iterable[Floats], path: Path) -> None:
    """`mels` are typical inputs, which set the range of each layer."""
    example = torch.zeros(1, 200, N_BANDS)
    graph = to_onnx(network, example, outputs=["voiceprint", "arousal"], free_axes={1: "frames"})
    save_in_int8(onnx.load_from_string(graph), mels, path)


def save_in_int8(model: onnx.ModelProto, mels: Iterable[Floats], path: Path) -> None:
    names = [node.name for node in model.graph.node if node.op_type in ("Conv", "Relu", "Add")]
    with replacing(path) as draft:
        quantize_static(
            model,
            draft,
            _Examples(mels),
            QuantFormat.QOperator,
            nodes_to_quantize=[
                name for name in names if name.startswith(_ROUNDED) and not name.startswith(_FIRST)
            ],
            activation_type=QuantType.QUInt8,
            per_channel=True,
            # Seven bits, because sums of eight-bit products overflow on processors without VNNI.
            reduce_range=True,
        )
