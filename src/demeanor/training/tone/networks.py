"""The default emotion encoder and its teacher: Whisper's first layers, under a linear head."""

from collections.abc import Mapping, Sequence
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.core.arrays import Floats
from demeanor.core.emotions import EMOTIONS
from demeanor.encoders.tone import FLOOR, NEUTRAL
from demeanor.training.loop import half_precision
from demeanor.training.whisper_networks import SMALL, TINY, Dense, Trunk

REPLAY = ("replay_states", "calm_states")


class EmotionNetwork(nn.Module):
    """The head reads the layers in `read`. It is linear, so a clip's logits are the mean of its tokens'."""

    floor = FLOOR

    def __init__(self, trunk: Trunk, *, read: Sequence[int]) -> None:
        super().__init__()
        self.trunk, self.read, self.n_states = trunk, read, len(read) * trunk.width
        # Clips differ by a tenth of the states' size, so the head learns only once they are standardised.
        self.head = nn.Sequential(
            nn.BatchNorm1d(self.n_states, momentum=0.02), Dense(self.n_states, len(EMOTIONS))
        )

    def states(self, mels: Tensor) -> Tensor:
        """Shape (clips, tokens, n_states), at the last layer's rate."""
        with half_precision(mels):
            layers = self.trunk(mels, self.read)
        # Whisper parks huge values in a few tokens, which would otherwise decide their seconds.
        return torch.cat([F.layer_norm(layer, [self.trunk.width]) for layer in layers], dim=2)

    def hear(self, mels: Tensor) -> tuple[Tensor, Tensor]:
        """Each clip's logits, and its states."""
        states = self.states(mels)
        return self.head(states.mean(dim=1)), states

    @property
    def head_weights(self) -> Tensor:
        return self.head.get_parameter("1.weight")

    @torch.no_grad()
    def lean_to_neutral(self, bias: float) -> None:
        self.head.get_parameter("1.bias")[NEUTRAL] += bias

    @torch.no_grad()
    def reset_head(self, states: Tensor) -> None:
        """Start the head afresh, on the mean and variance of these clips' `states`."""
        for name, value in {"0.weight": 1, "0.bias": 0, "1.weight": 0, "1.bias": 0}.items():
            self.head.get_parameter(name).fill_(value)
        self.head.get_buffer("0.running_mean").copy_(states.mean(dim=0))
        self.head.get_buffer("0.running_var").copy_(states.var(dim=0))


class ToneTeacher(EmotionNetwork):
    """Whisper-small's last three layers hear words more than voices, and are left out."""

    floor = FLOOR / 10 + 1e-5

    def __init__(self) -> None:
        super().__init__(Trunk(SMALL, 9), read=(5, 8))


class ToneNetwork(EmotionNetwork):
    """Whisper-tiny at three eighths of the work: two layers at half of its token rate, and two at a quarter."""

    replay_states: Tensor
    """The mean states of some typical clips, on which fine-tuning keeps the old outputs."""
    calm_states: Tensor
    """The same, of calm conversation in rooms that were never trained on."""

    def __init__(self, trunk: Trunk | None = None, *, read: Sequence[int] = (1, 3)) -> None:
        super().__init__(trunk or Trunk(TINY, 4, merged=2, halved_after=1), read=read)
        self.arousal, self.rate = Dense(self.n_states, 1), Dense(self.n_states, 1)
        for layer in (self.arousal, self.rate):
            nn.init.zeros_(layer.weight)
        for name in REPLAY:
            self.register_buffer(name, torch.empty(0, self.n_states), persistent=False)

    def forward(self, mel: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """One clip's `OUTPUTS`."""
        states = self.states(mel)[0]
        standardised = self.head[0](states)
        prosody = torch.cat([self.arousal(standardised), self.rate(standardised)], dim=1)
        return self.head[1](standardised), states, prosody

    @classmethod
    def from_exported(cls, weights: Mapping[str, Floats]) -> Self:
        """To go on training an encoder, from what `read_weights` finds in it."""
        network = cls()
        names = [name for name, value in network.state_dict().items() if value.is_floating_point()]
        network.load_state_dict({name: torch.tensor(weights[name]) for name in names}, strict=False)
        for name in REPLAY:
            setattr(network, name, torch.tensor(weights[name]).float())
        return network
