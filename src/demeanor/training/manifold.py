"""The second paper's network: each window learns to reconstruct its neighbours, with no ratings."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from scipy.stats import ortho_group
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
EPOCHS = 30
_BOTTLENECK = 64
_REACH, _N_TARGETS = 6, 5
# Small inputs keep tanh almost straight, and the output is scaled back up. A network that bends more fits
# its own corpora better, and other recordings worse.
_GENTLE_INPUT, _GENTLE_OUTPUT = 0.1, 30.0
_RECONSTRUCTION = 0.3


class _Recentre(nn.Module):
    def forward(self, windows: Tensor) -> Tensor:
        return windows - windows.mean(dim=0)


def train_manifold(
    sequences: Sequence[Floats],
    *,
    size: str,
    epochs: int = EPOCHS,
    per_speaker: bool = False,
    target: Literal["neighbours", "contrast", "itself"] = "neighbours",
    checkpoint: Path | None = None,
) -> Network:
    """The published form. The result maps one speaker's windows, shape (n, width), to (n, 64).

    Each sequence is one speaker's or one recording's windows, and `per_speaker` subtracts its mean first.
    A window reconstructs its "neighbours", their "contrast" with that mean, or "itself", as a control.
    """
    sequences = [rows for rows in sequences if len(rows) > 1]
    if not sequences:
        raise StudyError(
            "No recording is longer than one window.", "Give longer recordings, or a shorter window."
        )
    recentre, lengths = _Recentre() if per_speaker else nn.Identity(), list(map(len, sequences))
    windows = torch.cat([recentre(tensor(rows)) for rows in sequences])
    standardise = _standardiser(windows)
    wanted = windows = standardise(windows)
    if target == "contrast":
        wanted = torch.cat(list(map(_Recentre(), windows.split(lengths))))
    network = _autoencoder(windows.shape[1], size)

    def loss(batch: Tensor, others: Tensor) -> Tensor:
        # Squared error to the mean of five targets has the gradient of the five errors, for a fifth of the work.
        return F.mse_loss(
            network(windows[batch]), wanted[batch] if target == "itself" else wanted[others].mean(dim=1)
        )

    # Without decay the encoder keeps its random first response to whatever the decoder learns to ignore.
    _fit(network, loss, lengths, Schedule(epochs=epochs, rate=1e-3, batch=128, weight_decay=1.0), checkpoint)
    return _exported(nn.Sequential(recentre, standardise, network[0]), windows)


def train_through_channels(
    altered: Floats,
    clean: Floats,
    states: Floats | None,
    *,
    size: str,
    epochs: int,
    checkpoint: Path | None = None,
) -> Network:
    """A window heard through a random channel reconstructs its `clean` neighbours, both (passages, n, width).

    Its 64 coordinates are also drawn to a teacher's `states` in those neighbours, (passages, seconds, 64).
    """
    windows, wanted = (tensor(each).flatten(end_dim=1) for each in (altered, clean))
    standardise, wanted = _standardiser(windows, _GENTLE_INPUT), _standardiser(wanted)(wanted)
    inner, decoder = _autoencoder(windows.shape[1], size)
    enlarge = Standardise(torch.zeros(1), torch.full((1,), 1 / _GENTLE_OUTPUT))
    encoder = nn.Sequential(standardise, nn.Dropout(0.1), inner, enlarge)
    if states is not None:
        means = sliding_window_view(states, states.shape[1] - clean.shape[1] + 1, axis=1).mean(axis=3)
        # Turned at random, so that no coordinate is a faint component, which standardising would blow up.
        places = tensor(np.concatenate(means) @ ortho_group.rvs(_BOTTLENECK, random_state=0))

    def loss(batch: Tensor, others: Tensor) -> Tensor:
        points = encoder(windows[batch])
        error = _RECONSTRUCTION * F.mse_loss(decoder(points), wanted[others].mean(dim=1))
        return error if states is None else error + F.mse_loss(points, places[others].mean(dim=1))

    schedule = Schedule(epochs=epochs, rate=1e-3, batch=128, weight_decay=0.1)
    _fit(nn.Sequential(encoder, decoder), loss, [clean.shape[1]] * len(clean), schedule, checkpoint)
    return _exported(encoder, windows)


def draw_neighbours(rows: Ints, starts: Ints, ends: Ints, rng: Generator) -> Ints:
    """For each row, five others within six of it and inside its [start, end). They repeat only if too few exist."""
    candidates = rows[:, None] + np.r_[-_REACH:0, 1 : _REACH + 1]
    outside = (candidates < starts[:, None]) | (candidates >= ends[:, None])
    order = np.argsort(rng.random(candidates.shape) + outside, axis=1)
    picks = np.take_along_axis(order, np.arange(_N_TARGETS) % (~outside).sum(axis=1, keepdims=True), axis=1)
    return np.take_along_axis(candidates, picks, axis=1)


def _fit(
    network: nn.Module,
    loss: Callable[[Tensor, Tensor], Tensor],
    lengths: Sequence[int],
    schedule: Schedule,
    checkpoint: Path | None,
) -> None:
    """`loss` takes the rows of a batch and of their neighbours, in sequences of these `lengths` laid end to end."""
    ends = np.repeat(np.cumsum(lengths), lengths)
    starts = ends - np.repeat(lengths, lengths)

    def batch_loss(batch: Ints, rng: Generator) -> Tensor:
        others = draw_neighbours(batch, starts[batch], ends[batch], rng)
        return loss(torch.from_numpy(batch), torch.from_numpy(others))

    batches = partial(shuffled_batches, len(ends), schedule.batch)
    fit(network, batches, batch_loss, schedule, checkpoint=checkpoint)


def _standardiser(windows: Tensor, spread: float = 1) -> Standardise:
    return Standardise(windows.mean(dim=0), (windows.std(dim=0) + 1e-6) / spread)


def _exported(encoder: nn.Module, windows: Tensor) -> Network:
    return Network(to_onnx(encoder, windows[:2], outputs=["points"], free_axes={0: "windows"}))


def _autoencoder(width: int, size: str) -> nn.Sequential:
    torch.manual_seed(0)
    down, up = SIZES[size]
    return nn.Sequential(_layers(width, *down, _BOTTLENECK), _layers(_BOTTLENECK, *up, width))


def _layers(*widths: int) -> nn.Sequential:
    """Tanh between layers, and none after the last."""
    parts = [part for inputs, outputs in pairwise(widths) for part in (nn.Linear(inputs, outputs), nn.Tanh())]
    return nn.Sequential(*parts[:-1])
