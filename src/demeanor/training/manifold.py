"""The second paper's network: each window learns to reconstruct its neighbours, with no labels."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.core.arrays import Floats, Ints
from demeanor.core.errors import StudyError
from demeanor.core.schedule import Schedule
from demeanor.io.networks import Network
from demeanor.training.export import to_onnx
from demeanor.training.loop import fit, shuffled_batches, tensor
from demeanor.training.paper_networks import Standardise

# Hidden layers on the way to the 64 of the manifold, and on the way back.
SIZES = {"large": ((300, 200), (200, 300)), "small": ((200,), ())}
_BOTTLENECK = 64
_REACH, _N_TARGETS = 6, 5


class _Recentre(nn.Module):
    def forward(self, windows: Tensor) -> Tensor:
        return windows - windows.mean(dim=0)


def train_manifold(
    sequences: Sequence[Floats],
    *,
    size: str,
    epochs: int,
    per_speaker: bool = False,
    plain_autoencoder: bool = False,
    checkpoint: Path | None = None,
) -> Network:
    """The result maps one speaker's windows, shape (n, width), to (n, 64).

    Each sequence is one speaker's or one recording's windows. `per_speaker` subtracts its mean first.
    `plain_autoencoder` reconstructs the window itself, as a control.
    """
    sequences = [rows for rows in sequences if len(rows) > 1]
    if not sequences:
        raise StudyError(
            "No recording is longer than one window.", "Give longer recordings, or a shorter window."
        )
    recentre = _Recentre() if per_speaker else nn.Identity()
    windows = torch.cat([recentre(tensor(rows)) for rows in sequences])
    standardise = Standardise(windows.mean(dim=0), windows.std(dim=0) + 1e-6)
    windows = standardise(windows)
    lengths = np.array([len(rows) for rows in sequences])
    ends = np.repeat(np.cumsum(lengths), lengths)
    starts = ends - np.repeat(lengths, lengths)

    torch.manual_seed(0)
    down, up = SIZES[size]
    encoder = _layers(windows.shape[1], *down, _BOTTLENECK)
    network = nn.Sequential(encoder, _layers(_BOTTLENECK, *up, windows.shape[1]))

    def loss(batch: Ints, rng: Generator) -> Tensor:
        others = (
            batch[:, None] if plain_autoencoder else draw_neighbours(batch, starts[batch], ends[batch], rng)
        )
        # Squared error to the mean of five targets has the gradient of the five errors, for a fifth of the work.
        return F.mse_loss(
            network(windows[torch.from_numpy(batch)]), windows[torch.from_numpy(others)].mean(dim=1)
        )

    # Without decay the encoder keeps its random first response to whatever the decoder learns to ignore.
    schedule = Schedule(epochs=epochs, rate=1e-3, batch=128, weight_decay=1.0)
    fit(
        network,
        lambda rng: shuffled_batches(len(windows), schedule.batch, rng),
        loss,
        schedule,
        checkpoint=checkpoint,
    )
    whole = nn.Sequential(recentre, standardise, encoder)
    return Network(to_onnx(whole, windows[:2], outputs=["points"], free_axes={0: "windows"}))


def draw_neighbours(rows: Ints, starts: Ints, ends: Ints, rng: Generator) -> Ints:
    """For each row, five others within six of it and inside its [start, end). They repeat only if too few exist."""
    candidates = rows[:, None] + np.r_[-_REACH:0, 1 : _REACH + 1]
    outside = (candidates < starts[:, None]) | (candidates >= ends[:, None])
    order = np.argsort(rng.random(candidates.shape) + outside, axis=1)
    picks = np.take_along_axis(order, np.arange(_N_TARGETS) % (~outside).sum(axis=1, keepdims=True), axis=1)
    return np.take_along_axis(candidates, picks, axis=1)


def _layers(*widths: int) -> nn.Sequential:
    """Tanh between layers, and none after the last."""
    parts = [part for inputs, outputs in pairwise(widths) for part in (nn.Linear(inputs, outputs), nn.Tanh())]
    return nn.Sequential(*parts[:-1])
