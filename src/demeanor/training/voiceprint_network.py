"""A thin residual network under an x-vector's pooling (Snyder et al. 2018): from speech to a voiceprint."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.fft import dct
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.acoustics.logmel import N_BANDS
from demeanor.speakers.voiceprint import SIZE
from demeanor.training.loop import half_precision

_WIDTH = 192
# Each stage's channels, and its strides in time and in frequency.
_STAGES = ((16, 2, 2), (32, 2, 2), (48, 1, 2))


class VoiceprintNetwork(nn.Module):
    """Log mel (batch, frames, bands) to vectors of length one (batch, SIZE), and arousal (batch, 1)."""

    to_cepstrum: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer(
            "to_cepstrum", torch.tensor(dct(np.eye(N_BANDS, dtype=np.float32), norm="ortho"))
        )
        self.patches, channels, bands = nn.Sequential(), 1, N_BANDS
        for wider, *stride in _STAGES:
            narrowing = _patches(channels, wider, size=5 if channels == 1 else 3, stride=stride)
            self.patches.extend([narrowing, nn.ReLU(inplace=True), _Residual(wider)])
            channels, bands = wider, bands // stride[1]
        self.narrow = _layer(channels * bands, _WIDTH, taps=1)
        self.blocks = nn.ModuleList(_layer(_WIDTH, _WIDTH, taps=3, dilation=gap) for gap in (1, 2))
        self.widen = _layer(_WIDTH, 2 * _WIDTH, taps=1)
        pooled = 4 * _WIDTH + 2 * N_BANDS
        self.norm = nn.BatchNorm1d(pooled)
        self.head = nn.Sequential(nn.Linear(pooled, SIZE), nn.BatchNorm1d(SIZE, affine=False))
        self.arousal = nn.Linear(pooled, 1).requires_grad_(False)

    def forward(self, mel: Tensor) -> tuple[Tensor, Tensor]:
        pooled = self.pooled(mel)
        return F.normalize(self.head(pooled)), self.arousal(pooled)

    def pooled(self, mel: Tensor) -> Tensor:
        with half_precision(mel):
            # With the one channel last in memory, the first layers train faster.
            patches = self.patches(mel[..., None].permute(0, 3, 1, 2))
            states = self.narrow(patches.permute(0, 3, 1, 2).flatten(1, 2))
            for block in self.blocks:
                states = states + block(states)
            states = self.widen(states)
        # The fine shape of the long-term spectrum changes little with emotion, so the head sees it directly.
        cepstra = (mel @ self.to_cepstrum).transpose(1, 2)
        moments: Tensor = self.norm(torch.cat([*_moments(states.float()), *_moments(cepstra)], dim=1))
        return moments


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.change = nn.Sequential(_patches(channels, channels), nn.ReLU(True), _patches(channels, channels))
        nn.init.zeros_(self.change.get_parameter("2.1.weight"))

    def forward(self, patches: Tensor) -> Tensor:
        return F.relu(patches + self.change(patches))


def _moments(values: Tensor) -> tuple[Tensor, Tensor]:
    mean = values.mean(dim=2)
    return mean, ((values - mean[..., None]).square().mean(dim=2) + 1e-4).sqrt()


def _patches(inputs: int, outputs: int, *, size: int = 3, stride: Sequence[int] = (1, 1)) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, (stride[0], stride[1]), size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


def _layer(inputs: int, outputs: int, *, taps: int, dilation: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv1d(inputs, outputs, taps, 1, taps // 2 * dilation, dilation, bias=False),
        nn.ReLU(inplace=True),
        nn.BatchNorm1d(outputs),
    )
