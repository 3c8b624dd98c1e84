"""The default emotion network: the first layers of Whisper-tiny's encoder, at half its frame rate."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.core.arrays import Floats
from demeanor.core.emotions import EMOTIONS
from demeanor.features.logmel import N_BANDS

_WIDTH = 384
_HEADS = 6
_MAX_TOKENS = 250


class Dense(nn.Module):
    """A linear layer whose weight is stored as ONNX wants it, so that it keeps its name in the export."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) * 0.002)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, values: Tensor) -> Tensor:
        return values @ self.weight + self.bias


class Layer(nn.Module):
    """One transformer layer, with Whisper's names for its parts."""

    def __init__(self) -> None:
        super().__init__()
        self.self_attn_layer_norm = nn.LayerNorm(_WIDTH)
        self.self_attn = nn.ModuleDict(
            {f"{part}_proj": Dense(_WIDTH, _WIDTH) for part in ("q", "k", "v", "out")}
        )
        self.final_layer_norm = nn.LayerNorm(_WIDTH)
        self.fc1 = Dense(_WIDTH, 4 * _WIDTH)
        self.fc2 = Dense(4 * _WIDTH, _WIDTH)

    def forward(self, tokens: Tensor) -> Tensor:
        normed = self.self_attn_layer_norm(tokens)
        query, key, value = (
            self.self_attn[f"{part}_proj"](normed)
            .reshape(tokens.shape[0], -1, _HEADS, _WIDTH // _HEADS)
            .transpose(1, 2)
            for part in "qkv"
        )
        attended = F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        tokens = tokens + self.self_attn["out_proj"](attended)
        return tokens + self.fc2(F.gelu(self.fc1(self.final_layer_norm(tokens))))  # type: ignore[no-any-return]


class ToneNetwork(nn.Module):
    """Log mel (batch, frames, bands) to emotion logits and each layer's states, one token per four frames."""

    def __init__(self, n_layers: int) -> None:
        super().__init__()
        self.conv1 = Dense(6 * N_BANDS, _WIDTH)
        self.conv2 = Dense(3 * _WIDTH, _WIDTH)
        self.positions = nn.Parameter(torch.zeros(_MAX_TOKENS, _WIDTH), requires_grad=False)
        self.layers = nn.ModuleList(Layer() for _ in range(n_layers))
        # Clips differ by a tenth of the states' size, so the head learns only once they are standardised.
        width = n_layers * _WIDTH
        self.head = nn.Sequential(nn.BatchNorm1d(width, momentum=0.02), Dense(width, len(EMOTIONS)))

    @classmethod
    def from_whisper(cls, weights: Path, n_layers: int) -> Self:
        network = cls(n_layers)
        prefix = "model.encoder."
        with safe_open(weights, "pt") as file:
            names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
            state = {name.removeprefix(prefix): file.get_tensor(name) for name in names}
        state["positions"] = state.pop("embed_positions.weight")[:_MAX_TOKENS].T
        # Each tap of the first convolution starts as the mean of two frames, which halves all later work.
        state["conv1.weight"] = state["conv1.weight"].repeat_interleave(2, dim=2) / 2
        flipped = {name: value.permute(*range(value.ndim)[::-1]) for name, value in state.items()}
        own = network.state_dict()
        network.load_state_dict(
            own | {name: flipped[name].reshape(own[name].shape) for name in own if name in state}
        )
        return network

    @classmethod
    def from_exported(cls, weights: Mapping[str, Floats]) -> Self:
        """To go on training an encoder, from what `read_weights` finds in it."""
        network = cls(len({name.split(".")[1] for name in weights if name.startswith("layers.")}))
        own = network.state_dict()
        network.load_state_dict(own | {name: torch.tensor(weights[name]) for name in own if name in weights})
        return network

    def states(self, mel: Tensor) -> Tensor:
        """Every layer's output side by side, shape (batch, frames / 4, layers * 384)."""
        # Both convolutions are products over stacked neighbours, which int8 runs quickly.
        tokens = F.gelu(self.conv1(_with_neighbours(mel.reshape(mel.shape[0], -1, 2 * N_BANDS), stride=1)))
        tokens = F.gelu(self.conv2(_with_neighbours(tokens, stride=2)))
        positions = self.positions[: tokens.shape[1]]
        tokens = tokens + positions
        states = []
        for layer in self.layers:
            tokens = layer(tokens)
            # Left in, the positions would make a mean over tokens depend on their number.
            states.append(tokens - positions)
        return torch.cat(states, dim=2)

    def clip_logits(self, mel: Tensor) -> Tensor:
        return self.head(self.states(mel).mean(dim=1))  # type: ignore[no-any-return]

    def forward(self, mel: Tensor) -> tuple[Tensor, Tensor]:
        """One clip's logits and states by token. The head is linear, so logits average to `clip_logits`."""
        states = self.states(mel)[0]
        return self.head(states), states


def _with_neighbours(values: Tensor, *, stride: int) -> Tensor:
    edge = torch.zeros_like(values[:, :1])
    padded = torch.cat([edge, values, edge], dim=1)
    return torch.cat([padded[:, :-2:stride], values[:, ::stride], padded[:, 2::stride]], dim=2)
