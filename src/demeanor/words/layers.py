"""A transformer's layers as ONNX nodes, from weights as Hugging Face names them."""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from demeanor.core.arrays import Floats
from demeanor.io.graph import Graph

# Seven bits, because sums of eight-bit products overflow on processors without VNNI.
INT8_TOP = 63


class Layers(Graph):
    """Weights are int8, which a CPU runs fastest, or `half` floats."""

    def __init__(self, weights: Path, *, half: bool = False) -> None:
        super().__init__()
        self._weights, self._half = weights, half
        self.dtype = np.float16 if half else np.float32
        with safe_open(weights, "np") as file:
            self._names = {name.removeprefix("model.") for name in file.keys()}  # noqa: SIM118

    def layers(self, stack: str) -> list[str]:
        count = sum(name.startswith(stack) and name.endswith("fc1.bias") for name in self._names)
        return [f"{stack}.layers.{index}" for index in range(count)]

    def weight(self, name: str) -> Floats:
        # Opened each time, or all of the file would stay in memory.
        with safe_open(self._weights, "np") as file:
            return np.asarray(file.get_tensor(f"model.{name}"), self.dtype)

    def parameters(self, name: str) -> list[Floats]:
        """A layer's weight, and its bias if it has one."""
        return [
            self.weight(f"{name}.{part}")
            for part in ("weight", "bias")[: 1 + (f"{name}.bias" in self._names)]
        ]

    def norm(self, states: str, name: str) -> str:
        return self.op("LayerNormalization", states, *self.parameters(name))

    def dense(self, states: str, name: str, *, by_row: bool = False) -> str:
        weight, *bias = self.parameters(name)
        if self._half:
            product = self.op("MatMul", states, weight.T)
        else:
            levels, scales = in_int8(weight)
            if not by_row:
                return self._int8_product(states, levels.T, scales, "", *bias)
            product = self.product_by_row(states, levels.T, scales)
        return self.op("Add", product, *bias) if bias else product

    def product_by_row(self, rows: str, levels: Any, scales: Any) -> str:
        """`rows` times int8 `levels`. Each row has a scale of its own, so that a large one blurs no other."""
        peaks = self.peaks(rows, -1)
        return self.op("Mul", self._int8_product(self.op("Div", rows, peaks), levels, scales), peaks)

    def _int8_product(self, *inputs: Any) -> str:
        return self.op("DynamicQuantizeMatMul", *inputs, domain="com.microsoft")

    def peaks(self, values: str, axis: int) -> str:
        return self.op("Add", self.op("ReduceMax", self.op("Abs", values), [axis]), np.float32(1e-9))

    def cast(self, values: str, dtype: type) -> str:
        from onnx import helper

        return self.op("Cast", values, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def in_int8(weight: Floats) -> tuple[Any, Floats]:
    """Whole numbers, and each row's scale."""
    scales = np.maximum(np.abs(weight).max(axis=1), 1e-12) / INT8_TOP
    return np.rint(weight / scales[:, None]).astype(np.int8), scales
