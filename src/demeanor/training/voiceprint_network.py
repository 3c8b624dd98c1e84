"""A small x-vector network (Snyder et al. 2018), which turns a few seconds of speech into a voiceprint."""

import numpy as np
import torch
from scipy.fft import dct
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.acoustics.logmel import N_BANDS
from demeanor.speakers.voiceprint import SIZE

_WIDTH = 224


class VoiceprintNetwork(nn.Module):
    """Log mel (batch, frames, bands) to vectors of length one (batch, SIZE)."""

    to_cepstrum: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer(
            "to_cepstrum", torch.tensor(dct(np.eye(N_BANDS, dtype=np.float32), norm="ortho"))
        )
        self.patches = nn.Sequential(_patches(1, 16, size=5), _patches(16, 32, size=3))
        self.narrow = _layer(32 * N_BANDS // 4, _WIDTH, taps=1)
        self.blocks = nn.ModuleList(_layer(_WIDTH, _WIDTH, taps=3, dilation=gap) for gap in (1, 2, 3))
        self.widen = _layer(_WIDTH, 2 * _WIDTH, taps=1)
        pooled = 4 * _WIDTH + 2 * N_BANDS
        self.head = nn.Sequential(
            nn.BatchNorm1d(pooled), nn.Linear(pooled, SIZE), nn.BatchNorm1d(SIZE, affine=False)
        )

    def forward(self, mel: Tensor) -> Tensor:
        # With the one channel last in memory, a CPU trains the first layers faster.
        patches = self.patches(mel[..., None].permute(0, 3, 1, 2))
        states = self.narrow(patches.permute(0, 3, 1, 2).flatten(1, 2))
        for block in self.blocks:
            states = states + block(states)
        # The fine shape of the long-term spectrum changes little with emotion, so the head sees it directly.
        cepstra = (mel @ self.to_cepstrum).transpose(1, 2)
        return F.normalize(self.head(torch.cat([*_moments(self.widen(states)), *_moments(cepstra)], dim=1)))


def _moments(values: Tensor) -> tuple[Tensor, Tensor]:
    mean = values.mean(dim=2)
    return mean, ((values - mean[..., None]).square().mean(dim=2) + 1e-4).sqrt()


def _patches(inputs: int, outputs: int, *, size: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, 2, size // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _layer(inputs: int, outputs: int, *, taps: int, dilation: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv1d(inputs, outputs, taps, 1, taps // 2 * dilation, dilation, bias=False),
        nn.ReLU(inplace=True),
        nn.BatchNorm1d(outputs),
    )
