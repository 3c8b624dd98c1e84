"""Whisper (Radford et al. 2023) as two ONNX graphs, built from its published weights without torch.

A step of the decoder waits on memory, not on sums. So several clips share each step, and what the encoder heard
is kept in int8.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from demeanor.words.layers import INT8_TOP, Layers, in_int8

HEAD_WIDTH = 64
_SCALE = np.float32(HEAD_WIDTH**-0.5)


def encoder(weights: Path, *, half: bool = False) -> bytes:
    """From a log mel spectrum (1, bands, 3000) to each decoder layer's keys, values and the scales of both."""
    graph = Layers(weights, half=half)
    op = graph.op
    states = graph.cast(graph.input("spectrum"), graph.dtype)
    for stride in (1, 2):
        states = op(
            "Gelu",
            op("Conv", states, *graph.parameters(f"encoder.conv{stride}"), pads=[1, 1], strides=[stride]),
        )
    positions = graph.weight("encoder.embed_positions.weight")
    states = op("Add", op("Transpose", states, perm=[0, 2, 1]), positions)
    for layer in graph.layers("encoder"):
        normed = graph.norm(states, f"{layer}.self_attn_layer_norm")
        parts = [graph.dense(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv"]
        attended = op(
            "MultiHeadAttention", *parts, num_heads=positions.shape[1] // HEAD_WIDTH, domain="com.microsoft"
        )
        states = op("Add", states, graph.dense(attended, f"{layer}.self_attn.out_proj"))
        states = _feed_forward(graph, states, layer)
    states = graph.norm(states, "encoder.layer_norm")
    heard = []
    for layer in graph.layers("decoder"):
        for part, order in (("k", [0, 2, 3, 1]), ("v", [0, 2, 1, 3])):
            projected = graph.cast(graph.dense(states, f"{layer}.encoder_attn.{part}_proj"), np.float32)
            scales = op("Div", graph.peaks(projected, 1), np.float32(INT8_TOP))
            levels = op("QuantizeLinear", op("Div", projected, scales), np.float32(1), np.int8(0))
            heard += [_heads(graph, levels, order), _heads(graph, scales)]
    return graph.serialized(*heard)


def decoder(weights: Path, alignment_heads: Sequence[Sequence[int]]) -> bytes:
    """One step for each hypothesis of each clip.

    It takes tokens (clips, hypotheses), their position, each one's row in the past, the encoder's outputs and
    the past. It gives logits, the attention (clips, heads, hypotheses, 1500) of the `alignment_heads`, which
    are (layer, head), and the new past.
    """
    graph = Layers(weights)
    op, layers = graph.op, graph.layers("decoder")
    tokens, position, parents = (graph.input(name, np.int64) for name in ("tokens", "position", "parents"))
    kinds = {"keys": np.int8, "key_scales": np.float32, "values": np.int8, "value_scales": np.float32}
    heard = {
        layer: [graph.input(f"{layer}.{name}", kind) for name, kind in kinds.items()] for layer in layers
    }
    table, scales = in_int8(graph.weight("decoder.embed_tokens.weight"))
    states = op(
        "Mul", graph.cast(op("Gather", table, tokens), np.float32), op("Gather", scales[:, None], tokens)
    )
    states = op("Add", states, op("Gather", graph.weight("decoder.embed_positions.weight"), position))
    attention, past = [], []
    for index, layer in enumerate(layers):
        states, *remembered = _self_attention(
            graph, states, layer, parents, n_heads=table.shape[1] // HEAD_WIDTH
        )
        states, shares = _cross_attention(graph, states, layer, *heard[layer])
        states = _feed_forward(graph, states, layer)
        attention += [op("Gather", shares, [head], axis=1) for at, head in alignment_heads if at == index]
        past += remembered
    logits = graph.dense(graph.norm(states, "decoder.layer_norm"), "decoder.embed_tokens")
    return graph.serialized(logits, op("Concat", *attention, axis=1), *past)


def _self_attention(
    graph: Layers, states: str, layer: str, parents: str, *, n_heads: int
) -> tuple[str, str, str]:
    op, normed = graph.op, graph.norm(states, f"{layer}.self_attn_layer_norm")
    query, *newest = (
        op("Reshape", graph.dense(normed, f"{layer}.self_attn.{part}_proj"), [-1, n_heads, 1, HEAD_WIDTH])
        for part in "qkv"
    )
    keys, values = (
        op("Concat", op("Gather", graph.input(f"{layer}.past_{part}"), parents), row, axis=2)
        for part, row in zip(("keys", "values"), newest, strict=True)
    )
    shares = op("Softmax", op("MatMul", op("Mul", query, _SCALE), op("Transpose", keys, perm=[0, 1, 3, 2])))
    attended = op("Reshape", op("MatMul", shares, values), op("Shape", states))
    return op("Add", states, graph.dense(attended, f"{layer}.self_attn.out_proj")), keys, values


def _cross_attention(
    graph: Layers, states: str, layer: str, keys: str, key_scales: str, values: str, value_scales: str
) -> tuple[str, str]:
    op, normed = graph.op, graph.norm(states, f"{layer}.encoder_attn_layer_norm")
    query = op("Mul", _heads(graph, graph.dense(normed, f"{layer}.encoder_attn.q_proj")), key_scales)
    shares = op("Softmax", graph.product_by_row(query, keys, _SCALE))
    attended = op(
        "Transpose",
        op("Mul", graph.product_by_row(shares, values, np.float32(1)), value_scales),
        perm=[0, 2, 1, 3],
    )
    merged = op("Reshape", attended, [0, 0, -1])
    return op("Add", states, graph.dense(merged, f"{layer}.encoder_attn.out_proj")), shares


def _feed_forward(graph: Layers, states: str, layer: str) -> str:
    wide = graph.op("Gelu", graph.dense(graph.norm(states, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
    # A few frames are far larger than the rest here.
    return graph.op("Add", states, graph.dense(wide, f"{layer}.fc2", by_row=True))


def _heads(graph: Layers, states: str, order: Sequence[int] = (0, 2, 1, 3)) -> str:
    """(clips, rows, width) as (clips, heads, rows, HEAD_WIDTH), or in another `order`."""
    return graph.op("Transpose", graph.op("Reshape", states, [0, 0, -1, HEAD_WIDTH]), perm=order)
