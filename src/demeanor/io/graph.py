"""Building an ONNX graph a node at a time, to run published weights without torch."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike


class Graph:
    """A value is the name of a node's output."""

    def __init__(self) -> None:
        from onnx import ModelProto

        self._model = ModelProto(ir_version=9)

    def input(self, name: str, dtype: DTypeLike = np.float32) -> str:
        from onnx import helper

        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._model.graph.input.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def op(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node. An input that is not a value becomes a constant."""
        from onnx import helper, numpy_helper

        graph = self._model.graph
        output = f"value{len(graph.node)}"
        names = [item if isinstance(item, str) else f"{output}.{i}" for i, item in enumerate(inputs)]
        for item, name in zip(inputs, names, strict=True):
            if not isinstance(item, str):
                graph.initializer.append(numpy_helper.from_array(np.asarray(item), name))
        graph.node.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def serialized(self, *outputs: str) -> bytes:
        from onnx import helper

        self._model.graph.output.extend(map(helper.make_empty_tensor_value_info, outputs))
        self._model.opset_import.extend(
            [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        )
        return bytes(self._model.SerializeToString())
