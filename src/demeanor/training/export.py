"""Trained networks as ONNX, so that using them needs no torch."""

import copy
import io
import warnings
from collections.abc import Mapping, Sequence

import onnx
import torch
from torch import Tensor, nn

from demeanor.core.arrays import Floats
from demeanor.io.networks import Network


def to_onnx(
    network: nn.Module, example: Tensor, *, outputs: Sequence[str], free_axes: Mapping[int, str]
) -> bytes:
    """A network of one input, named "input", whose `free_axes` may have any length."""
    file = io.BytesIO()
    # The tracing exporter is deprecated, but it alone keeps a GRU's length free, and it is far quicker.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            copy.deepcopy(network).cpu().eval(),
            (example.cpu(),),
            file,  # type: ignore[arg-type]
            input_names=["input"],
            output_names=list(outputs),
            dynamic_axes={"input": dict(free_axes)},
            opset_version=20,
            dynamo=False,
        )
    return file.getvalue()


def read_weights(network: Network) -> dict[str, Floats]:
    """The weights of an exported network by their names in torch, with any in int8 scaled back."""
    stored = {
        each.name: onnx.numpy_helper.to_array(each)
        for each in onnx.load_from_string(network.graph).graph.initializer
    }
    rounded = [name.removesuffix("_quantized") for name in stored if name.endswith("_quantized")]
    return stored | {name: stored[f"{name}_quantized"] * stored[f"{name}_scale"] for name in rounded}
