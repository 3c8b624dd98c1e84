"""Whisper's encoder (Radford et al. 2023), for a few seconds of sound with no padding."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.acoustics.logmel import N_BANDS

TINY, SMALL = 384, 768
"""Widths."""
_HEAD_WIDTH = 64
_MAX_FRAMES = 1000


class Dense(nn.Module):
    """A linear layer whose weight is stored as ONNX wants it, so that it keeps its name in the export."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) * 0.002)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, values: Tensor) -> Tensor:
        # In place, so that a product in half precision stays in it.
        return (values @ self.weight).add_(self.bias)


class Layer(nn.Module):
    """One transformer layer, with Whisper's names for its parts."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.self_attn_layer_norm = nn.LayerNorm(width)
        self.self_attn = nn.ModuleDict(
            {f"{part}_proj": Dense(width, width) for part in ("q", "k", "v", "out")}
        )
        self.final_layer_norm = nn.LayerNorm(width)
        self.fc1 = Dense(width, 4 * width)
        self.fc2 = Dense(4 * width, width)
        self.n_heads = width // _HEAD_WIDTH

    def normed_inputs(self) -> list[tuple[nn.LayerNorm, list[nn.Module]]]:
        """Each norm, and the layers that read it."""
        attention = [self.self_attn[f"{part}_proj"] for part in "qkv"]
        return [(self.self_attn_layer_norm, attention), (self.final_layer_norm, [self.fc1])]

    def forward(self, tokens: Tensor) -> Tensor:
        normed = self.self_attn_layer_norm(tokens)
        query, key, value = (
            self.self_attn[f"{part}_proj"](normed)
            .reshape(tokens.shape[0], -1, self.n_heads, _HEAD_WIDTH)
            .transpose(1, 2)
            for part in "qkv"
        )
        attended = F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        tokens = tokens + self.self_attn["out_proj"](attended)
        return tokens + self.fc2(F.gelu(self.fc1(self.final_layer_norm(tokens))))  # type: ignore[no-any-return]


class Trunk(nn.Module):
    """Each token covers `2 * merged` frames of log mel, and twice as many after the layer `halved_after`."""

    def __init__(
        self, width: int, n_layers: int, *, merged: int = 1, halved_after: int | None = None
    ) -> None:
        super().__init__()
        self.width, self.merged, self.halved_after = width, merged, halved_after
        self.conv1 = Dense(3 * merged * N_BANDS, width)
        self.conv2 = Dense(3 * width, width)
        self.positions = nn.Parameter(torch.zeros(_MAX_FRAMES // (2 * merged), width), requires_grad=False)
        self.layers = nn.ModuleList(Layer(width) for _ in range(n_layers))

    def load_whisper(self, weights: Path) -> None:
        prefix = "model.encoder."
        with safe_open(weights, "pt") as file:
            names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
            state = {name.removeprefix(prefix): file.get_tensor(name) for name in names}
        state["positions"] = state.pop("embed_positions.weight")[: len(self.positions)].T
        # Each tap of the first convolution starts as the mean of the frames that it merges.
        state["conv1.weight"] = state["conv1.weight"].repeat_interleave(self.merged, dim=2) / self.merged
        own = self.state_dict()
        for name in own.keys() & state:
            own[name].copy_(state[name].permute(*range(state[name].ndim)[::-1]).reshape(own[name].shape))

    def forward(self, mels: Tensor, read: Sequence[int]) -> list[Tensor]:
        """From (clips, frames, bands) to the output of each layer in `read`, shape (clips, tokens, width)."""
        # Both convolutions are products over stacked neighbours, which int8 runs quickly.
        frames = mels.reshape(mels.shape[0], -1, self.merged * N_BANDS)
        tokens = F.gelu(self.conv1(_with_neighbours(frames, stride=1)))
        tokens = F.gelu(self.conv2(_with_neighbours(tokens, stride=2)))
        positions = self.positions[: tokens.shape[1]][None]
        tokens = tokens + positions
        states = []
        for depth, layer in enumerate(self.layers):
            tokens = layer(tokens)
            if depth == self.halved_after:
                tokens, positions = ((each[:, ::2] + each[:, 1::2]) / 2 for each in (tokens, positions))
            if depth in read:
                # Left in, the positions would make a mean over tokens depend on their number.
                states.append(tokens - positions)
        return states


def _with_neighbours(values: Tensor, *, stride: int) -> Tensor:
    edge = torch.zeros_like(values[:, :1])
    padded = torch.cat([edge, values, edge], dim=1)
    return torch.cat([padded[:, :-2:stride], values[:, ::stride], padded[:, 2::stride]], dim=2)
