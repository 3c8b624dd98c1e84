"""Networks made from Whisper-tiny's encoder (Radford et al. 2023)."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.acoustics.logmel import N_BANDS
from demeanor.core.arrays import Floats
from demeanor.core.emotions import EMOTIONS

_WIDTH = 384
_HEADS = 6
_MAX_FRAMES = 1000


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


class Trunk(nn.Module):
    """Whisper's encoder, on log mel of shape (batch, frames, bands). Each token covers `2 * merged` frames."""

    def __init__(self, n_layers: int, *, merged: int) -> None:
        super().__init__()
        self.merged = merged
        self.conv1 = Dense(3 * merged * N_BANDS, _WIDTH)
        self.conv2 = Dense(3 * _WIDTH, _WIDTH)
        self.positions = nn.Parameter(torch.zeros(_MAX_FRAMES // (2 * merged), _WIDTH), requires_grad=False)
        self.layers = nn.ModuleList(Layer() for _ in range(n_layers))

    def load_whisper(self, weights: Path) -> Self:
        prefix = "model.encoder."
        with safe_open(weights, "pt") as file:
            names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
            state = {name.removeprefix(prefix): file.get_tensor(name) for name in names}
        state["positions"] = state.pop("embed_positions.weight")[: len(self.positions)].T
        # Each tap of the first convolution starts as the mean of the frames that it merges.
        state["conv1.weight"] = state["conv1.weight"].repeat_interleave(self.merged, dim=2) / self.merged
        return self._load({name: value.permute(*range(value.ndim)[::-1]) for name, value in state.items()})

    def _load(self, state: Mapping[str, Tensor]) -> Self:
        own = self.state_dict()
        self.load_state_dict(
            own | {name: state[name].reshape(own[name].shape) for name in own if name in state}
        )
        return self

    def by_layer(self, mel: Tensor) -> list[Tensor]:
        """Each layer's output, shape (batch, tokens, 384)."""
        # Both convolutions are products over stacked neighbours, which int8 runs quickly.
        frames = mel.reshape(mel.shape[0], -1, self.merged * N_BANDS)
        tokens = F.gelu(self.conv1(_with_neighbours(frames, stride=1)))
        tokens = F.gelu(self.conv2(_with_neighbours(tokens, stride=2)))
        positions = self.positions[: tokens.shape[1]]
        tokens = tokens + positions
        states = []
        for layer in self.layers:
            tokens = layer(tokens)
            # Left in, the positions would make a mean over tokens depend on their number.
            states.append(tokens - positions)
        return states


class FrozenWhisper(Trunk):
    """The whole encoder as published. One clip to the states of its second and fourth layers, by token."""

    def __init__(self) -> None:
        super().__init__(4, merged=1)

    def forward(self, mel: Tensor) -> Tensor:
        return torch.cat(self.by_layer(mel)[1::2], dim=2)[0]


class ToneNetwork(Trunk):
    """The first layers at half of the frame rate, which halves the work, under a linear head for emotions."""

    def __init__(self, n_layers: int) -> None:
        super().__init__(n_layers, merged=2)
        # Clips differ by a tenth of the states' size, so the head learns only once they are standardised.
        width = n_layers * _WIDTH
        self.head = nn.Sequential(nn.BatchNorm1d(width, momentum=0.02), Dense(width, len(EMOTIONS)))
        self.keeps_statistics = False

    @classmethod
    def from_exported(cls, weights: Mapping[str, Floats]) -> Self:
        """To go on training an encoder, from what `read_weights` finds in it."""
        network = cls(len({name.split(".")[1] for name in weights if name.startswith("layers.")}))
        network.keeps_statistics = True
        return network._load({name: torch.tensor(value) for name, value in weights.items()})

    def train(self, mode: bool = True) -> Self:
        """Fine-tuning keeps the head's statistics, or a corpus of one mood would become the new normal."""
        super().train(mode)
        self.head[0].train(mode and not self.keeps_statistics)
        return self

    def states(self, mel: Tensor) -> Tensor:
        return torch.cat(self.by_layer(mel), dim=2)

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
