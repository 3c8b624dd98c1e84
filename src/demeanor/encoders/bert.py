"""A published BERT or RoBERTa sentence encoder, run in eight bits without torch."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.io.graph import Graph
from demeanor.io.networks import Download, Network
from demeanor.io.quantized import derived

_N_HEADS = 12
# Weights and states get a scale for each block. With one for a whole matrix, a few outlying
# states blur the rest, and rounding makes up a tenth of a row's variance.
_BLOCK = 128


@dataclass(frozen=True)
class Bert:
    """The files of a model on Hugging Face, and the settings from its `config.json`."""

    weights: Download
    vocabulary: Download
    n_layers: int
    width: int
    epsilon: float
    first_position: int = 0
    """RoBERTa counts positions from 2."""

    def tokens(self, text: str) -> list[int]:
        """With the marks of start and end."""
        return list(self._tokenizer.encode(text).ids)

    def __call__(self, tokens: list[int]) -> Floats:
        """Each layer's mean state, shape (n_layers, width)."""
        return np.concatenate(self._network(np.array(tokens, np.int64)))

    def prepare(self) -> bytes:
        """The graph, which is built once and kept beside the download."""
        return derived(self.weights, "means.onnx", lambda path: _BertGraph(self, path).means())

    @cached_property
    def _network(self) -> Network:
        return Network(self.prepare())

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.vocabulary.require()))
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()


class _BertGraph(Graph):
    """States have shape (tokens, width): one text at a time, so that no other can affect it."""

    def __init__(self, bert: Bert, path: Path) -> None:
        from safetensors.numpy import load_file

        super().__init__()
        self._bert, self._weights = bert, load_file(path)

    def means(self) -> bytes:
        states, means = self._embed(self.input("tokens", np.int64)), []
        for index in range(self._bert.n_layers):
            states = self._layer(states, f"encoder.layer.{index}")
            means.append(self.op("ReduceMean", states, [0]))
        return self.serialized(*means)

    def _embed(self, tokens: str) -> str:
        from onnx import TensorProto

        words, positions, types = (
            self._weights.pop(f"embeddings.{table}_embeddings.weight")
            for table in ("word", "position", "token_type")
        )
        # The vocabulary is most of the weights.
        states = self.op("Cast", self.op("Gather", words.astype(np.float16), tokens), to=TensorProto.FLOAT)
        offsets = positions[self._bert.first_position :] + types[0]
        return self._add_and_norm(
            states, self.op("Slice", offsets, [0], self.op("Shape", tokens)), "embeddings"
        )

    def _layer(self, states: str, name: str) -> str:
        def heads(part: str, order: list[int]) -> str:
            projected = self._dense(states, f"{name}.attention.self.{part}")
            return self.op("Transpose", self.op("Reshape", projected, [0, _N_HEADS, -1]), perm=order)

        logits = self.op("MatMul", heads("query", [1, 0, 2]), heads("key", [1, 2, 0]))
        shares = self.op("Softmax", self.op("Mul", logits, np.float32((self._bert.width / _N_HEADS) ** -0.5)))
        attended = self.op("Transpose", self.op("MatMul", shares, heads("value", [1, 0, 2])), perm=[1, 0, 2])
        attended = self._dense(self.op("Reshape", attended, [0, -1]), f"{name}.attention.output.dense")
        states = self._add_and_norm(states, attended, f"{name}.attention.output")
        wide = self.op("Gelu", self._dense(states, f"{name}.intermediate.dense"))
        return self._add_and_norm(states, self._dense(wide, f"{name}.output.dense"), f"{name}.output")

    def _dense(self, states: str, name: str) -> str:
        weight, bias = self._parameters(name)
        n_outputs, n_inputs = weight.shape
        blocks = weight.reshape(n_outputs, -1, _BLOCK)
        scales = np.abs(blocks).max(axis=2, keepdims=True).clip(min=1e-12) / 127
        levels = (np.rint(blocks / scales) + 128).astype(np.uint8)
        # Accuracy level 4 rounds the states to eight bits too.
        settings = {"K": n_inputs, "N": n_outputs, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        product = self.op("MatMulNBits", states, levels, scales.ravel(), domain="com.microsoft", **settings)
        return self.op("Add", product, bias)

    def _add_and_norm(self, states: str, change: str, name: str) -> str:
        total, parameters = self.op("Add", states, change), self._parameters(f"{name}.LayerNorm")
        return self.op("LayerNormalization", total, *parameters, epsilon=self._bert.epsilon)

    def _parameters(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
