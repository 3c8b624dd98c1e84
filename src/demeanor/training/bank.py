"""A corpus's speech as one tensor, from which a whole batch is cut at once."""

from collections.abc import Iterable
from tempfile import TemporaryFile

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional as F

from demeanor.core.arrays import Floats, Ints
from demeanor.training.loop import DEVICE, tensor


class Bank:
    """Clips at one level, 115 MB an hour. Without a GPU they wait on disk."""

    def __init__(self, clips: Iterable[Floats]) -> None:
        with TemporaryFile() as file:
            sizes = [file.write((clip / (clip.std() + 1e-9)).astype(np.float16).data) for clip in clips]
            file.flush()
            self._samples = torch.from_numpy(np.memmap(file, np.float16)).to(DEVICE)
        self.lengths: Ints = np.array(sizes) // 2
        self._offsets = np.cumsum(self.lengths) - self.lengths

    def cut(self, clips: Ints, length: int, speeds: Floats, rng: Generator) -> Tensor:
        """Shape (len(clips), length): a random stretch of each, faster and higher by its speed. Short clips loop."""
        spare = np.maximum(self.lengths[clips] - length * speeds, 0)
        places = np.array([self._offsets[clips], self.lengths[clips], rng.random(len(clips)) * spare])
        offsets, lengths, starts = tensor(places, np.int64)[..., None]
        needed = int(length * speeds.max()) + 4
        stretches = self._samples[offsets + (starts + torch.arange(needed, device=DEVICE)) % lengths].float()
        # Each stretch is resampled as a picture one pixel high.
        across = torch.arange(length, device=DEVICE) * tensor(2 * speeds / (needed - 1))[:, None] - 1
        grid = torch.stack([across, torch.zeros_like(across)], dim=2)[:, None]
        return F.grid_sample(stretches[:, None, None], grid, "bicubic", "border", align_corners=True)[:, 0, 0]
