"""Training ER, then the EC heads on its frozen layers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.schedule import Schedule
from demeanor.encoders.paper import LAYER_SHAPES, OUTPUTS, SECOND, seconds_of
from demeanor.io.networks import Network
from demeanor.training.export import read_weights, to_onnx
from demeanor.training.loop import DEVICE, fit, shuffled_batches, tensor
from demeanor.training.paper_networks import EmotionPrimitives, EmotionRegression


def train_paper_networks(
    features: Sequence[Floats],
    intensities: Floats,
    held_out: Bools,
    schedule: Schedule,
    *,
    as_published: bool,
    checkpoint: Path | None = None,
) -> Network:
    """`features` holds each clip's kaldi84 and `intensities` its six values in [0, 1], NaN where unknown.

    The `held_out` clips choose ER's epoch. Unless `as_published`, ER drops some of its input columns at random,
    and the heads train briefly on one second of each clip.
    """
    torch.manual_seed(0)
    rows, validation = np.flatnonzero(~held_out), np.flatnonzero(held_out)
    spread = (
        np.concatenate([features[row][::10] for row in rows.tolist()]).std(axis=0, dtype=np.float32) + 1e-3
    )
    network = EmotionPrimitives(EmotionRegression(tensor(spread))).to(DEVICE)

    def crops(clips: Ints, rng: Generator) -> Tensor:
        starts = [rng.integers(max(len(features[clip]) - SECOND, 0) + 1) for clip in clips]
        return tensor(
            [seconds_of(features[c][s : s + SECOND])[0] for c, s in zip(clips, starts, strict=True)]
        )

    def error(clips: Ints, rng: Generator) -> Tensor:
        inputs, targets = crops(clips, rng), tensor(2 * intensities[clips] - 1)
        if network.regression.training and not as_published:
            inputs = inputs * (torch.rand_like(inputs[:, :, :1]) > 0.15) / 0.85
        known = ~targets.isnan()
        return F.mse_loss(network.regression(inputs)[known], targets[known])

    def validation_error() -> float:
        rng = np.random.default_rng(0)
        return float(
            np.mean([error(validation[b], rng).item() for b in shuffled_batches(len(validation), 256, rng)])
        )

    fit(
        network.regression,
        lambda rng: [rows[batch] for batch in shuffled_batches(len(rows), schedule.batch, rng)],
        error,
        schedule,
        validation_loss=validation_error if len(validation) else None,
        checkpoint=checkpoint,
    )

    rng = np.random.default_rng(0)
    seen, steps = (np.tile(rows, 8), len(rows) // schedule.batch + 1) if as_published else (rows, 50)
    with torch.no_grad():
        parts = np.array_split(seen, len(seen) // 256 + 1)
        hidden = torch.cat([network.regression.layers(crops(part, rng))[-1] for part in parts])
    for head, intensity in zip(network.heads, intensities[seen].T, strict=True):
        _fit_head(head, hidden, intensity, schedule, steps)
    return _exported(network)


def untrained(trained: Network) -> Network:
    """Random networks that scale their input as `trained` does: the control for claims about transfer."""
    torch.manual_seed(0)
    spread = read_weights(trained)["regression.standardise.scale"].ravel()
    return _exported(EmotionPrimitives(EmotionRegression(tensor(spread))))


def _exported(network: EmotionPrimitives) -> Network:
    second = torch.zeros(1, *LAYER_SHAPES[0])
    return Network(to_onnx(network, second, outputs=OUTPUTS, free_axes={0: "batch", 2: "frames"}))


def _fit_head(head: nn.Module, hidden: Tensor, intensity: Floats, schedule: Schedule, steps: int) -> None:
    classes = [np.flatnonzero(intensity == 0), np.flatnonzero(intensity > 0)]
    if not all(map(len, classes)):
        # The corpus lacks this emotion, so the head always says absent.
        for parameter in head.parameters():
            nn.init.zeros_(parameter)
        return
    half = schedule.batch // 2
    labels = tensor(np.repeat([0, 1], half)).long()

    def balanced(rng: Generator) -> list[Ints]:
        return list(np.hstack([rng.choice(members, (steps, half)) for members in classes]))

    fit(
        head,
        balanced,
        lambda batch, _: F.cross_entropy(head(hidden[torch.from_numpy(batch)]), labels),
        schedule,
    )
