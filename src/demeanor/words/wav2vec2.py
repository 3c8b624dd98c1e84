"""The letters that wav2vec 2.0 (Baevski et al. 2020) hears, run from its published weights without torch."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.progress import progress
from demeanor.core.signal import RATE, Signal
from demeanor.io.networks import Download, Network
from demeanor.io.quantized import quantized

if TYPE_CHECKING:
    from onnx import ModelProto

WAV2VEC2 = Download(
    "facebook/wav2vec2-base-960h",
    "model.safetensors",
    "8aa76ab2243c81747a1f832954586bc566090c83a0ac167df6f31f0fa917d74a",
)
LETTERS = "ETAONIHSRDLUMWCFGYPBVK'XJQZ"
HOP = 320
_BLOCK, _CONTEXT = 600, 25


def hear_letters(signal: Signal) -> Floats:
    """Log probabilities for each frame of `HOP` samples: column 0 is no letter, then come `LETTERS`."""
    total = len(signal) // HOP
    heard = np.empty((total, 1 + len(LETTERS)), np.float32)
    for first in progress(range(0, total, _BLOCK), "Aligning the transcript"):
        opens = max(first - _CONTEXT, 0)
        samples = signal[opens * HOP : (first + _BLOCK + _CONTEXT) * HOP]
        scaled = np.pad((samples - samples.mean()) / (samples.std() + 1e-9), (0, RATE // 10))
        rows = _network()(scaled[None, None])[0][first - opens :][: min(_BLOCK, total - first)]
        # The first five classes are the blank, three that go unused, and the space between words.
        heard[first : first + _BLOCK] = np.column_stack(
            [np.logaddexp.reduce(rows[:, :5], axis=1), rows[:, 5:]]
        )
    return heard


@cache
def _network() -> Network:
    return quantized(WAV2VEC2, lambda path: _Graph(path).model(), operator="MatMul")


class _Graph:
    """The network as ONNX. A value is the name of a node's output; states have shape (frames, width)."""

    def __init__(self, path: Path) -> None:
        from safetensors.numpy import load_file

        self._weights = {name.removeprefix("wav2vec2."): value for name, value in load_file(path).items()}
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def model(self) -> "ModelProto":
        from onnx import TensorProto, helper

        states = self._dense(
            self._norm(self._features("samples"), "feature_projection."), "feature_projection.projection"
        )
        states = self._norm(self._op("Add", states, self._positions(states)), "encoder.")
        for layer in range(12):
            states = self._layer(states, f"encoder.layers.{layer}.")
        heard = self._op("LogSoftmax", self._dense(states, "lm_head"))
        first = helper.make_tensor_value_info("samples", TensorProto.FLOAT, [1, 1, "samples"])
        last = helper.make_tensor_value_info(heard, TensorProto.FLOAT, ["frames", 32])
        graph = helper.make_graph(self._nodes, "wav2vec2", [first], [last], self._constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)

    def _features(self, samples: str) -> str:
        name = "feature_extractor.conv_layers."
        states = self._op("Conv", samples, self._weights[f"{name}0.conv.weight"], strides=[5])
        states = self._op("InstanceNormalization", states, *self._pair(f"{name}0.layer_norm"))
        # These stay float32: their values range too widely for int8, which drops letters.
        for layer in range(1, 7):
            weight = self._weights[f"{name}{layer}.conv.weight"]
            states = self._op("Conv", self._op("Gelu", states), weight, strides=[2])
        return self._op("Transpose", self._op("Squeeze", self._op("Gelu", states), [0]))

    def _positions(self, states: str) -> str:
        length, direction, bias = (
            self._weights[f"encoder.pos_conv_embed.conv.{part}"] for part in ("weight_g", "weight_v", "bias")
        )
        weight = length * direction / np.linalg.norm(direction, axis=(0, 1))
        columns = self._op("Unsqueeze", self._op("Transpose", states), [0])
        mixed = self._op("Conv", columns, weight, bias, group=16, pads=[64, 63])
        return self._op("Gelu", self._op("Transpose", self._op("Squeeze", mixed, [0])))

    def _layer(self, states: str, name: str) -> str:
        def heads(part: str, order: list[int]) -> str:
            projected = self._dense(states, f"{name}attention.{part}_proj")
            return self._op("Transpose", self._op("Reshape", projected, [-1, 12, 64]), perm=order)

        query = self._op("Mul", heads("q", [1, 0, 2]), np.float32(64**-0.5))
        shares = self._op("Softmax", self._op("MatMul", query, heads("k", [1, 2, 0])))
        attended = self._op("Transpose", self._op("MatMul", shares, heads("v", [1, 0, 2])), perm=[1, 0, 2])
        attended = self._dense(self._op("Reshape", attended, [-1, 768]), f"{name}attention.out_proj")
        states = self._norm(self._op("Add", states, attended), name)
        wide = self._op("Gelu", self._dense(states, f"{name}feed_forward.intermediate_dense"))
        narrow = self._dense(wide, f"{name}feed_forward.output_dense")
        return self._norm(self._op("Add", states, narrow), f"{name}final_")

    def _dense(self, states: str, name: str) -> str:
        weight, bias = self._pair(name)
        return self._op("Add", self._op("MatMul", states, weight.T), bias)

    def _norm(self, states: str, prefix: str) -> str:
        return self._op("LayerNormalization", states, *self._pair(f"{prefix}layer_norm"))

    def _pair(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _op(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node. An input that is not a value becomes a constant."""
        from onnx import helper, numpy_helper

        output = f"value{len(self._nodes)}"
        names = [item if isinstance(item, str) else f"{output}.{i}" for i, item in enumerate(inputs)]
        self._constants += [
            numpy_helper.from_array(np.asarray(item), name)
            for item, name in zip(inputs, names, strict=True)
            if not isinstance(item, str)
        ]
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output
