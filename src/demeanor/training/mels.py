"""`acoustics.logmel` for a batch, on the device that trains."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional as F

from demeanor.acoustics.logmel import FLOOR, HOP, N_BANDS, filters
from demeanor.core.arrays import Floats
from demeanor.training.channels import between, chance
from demeanor.training.loop import DEVICE, tensor


def log_mels(speech: Tensor, *, floor: Floats | float = FLOOR) -> Tensor:
    """From (clips, samples) to (clips, frames, bands)."""
    window, bands = _filters()
    frames = F.pad(speech, [len(window) // 2] * 2).unfold(1, len(window), HOP)[:, : speech.shape[1] // HOP]
    power = torch.view_as_real(torch.fft.rfft(frames * window)).square().sum(dim=3) @ bands
    return (power / (power.mean(dim=(1, 2), keepdim=True) + 1e-20) + tensor(floor)).log10() / 4 + 0.6


def masked(mels: Tensor) -> Tensor:
    """Half of the clips lose a few bands and a few frames, as in SpecAugment (Park et al. 2019)."""
    n, length, _ = mels.shape

    def stripe(size: int, widest: float) -> Tensor:
        past = torch.arange(size, device=DEVICE) - between(n, 0, size)
        return (past > 0) & (past < between(n, 0, widest))

    hidden = stripe(N_BANDS, 12)[:, None] | stripe(length, length / 8)[..., None]
    return torch.where(hidden & chance(n, 0.5)[..., None], mels.mean(dim=(1, 2), keepdim=True), mels)


@cache
def _filters() -> tuple[Tensor, ...]:
    return tuple(map(tensor, filters()))
