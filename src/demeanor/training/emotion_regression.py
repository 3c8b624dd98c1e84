"""Training ER: as the first paper did, or with random channels and a teacher."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.schedule import Schedule
from demeanor.encoders.paper import LAYER_SHAPES, SECOND
from demeanor.training.behaviour import masked_loss
from demeanor.training.loop import fit, shuffled_batches, tensor
from demeanor.training.paper_networks import EmotionRegression

PASSAGE_SECONDS = 14
# Most of a second's state is its words, which ER cannot follow. Half a passage's mean is the manner of speaking.
_EACH_SECOND, _HALF_PASSAGE = 0.3, 6.0
_JITTER_FRAMES = 25


def fit_as_published(
    clips: Sequence[Floats], intensities: Floats, held_out: Bools, schedule: Schedule, checkpoint: Path | None
) -> EmotionRegression:
    """On a random second of each clip's kaldi84. `intensities` is (clips, 6), in [0, 1] or NaN."""
    network = _new_network(clips, held_out)

    def loss(batch: Ints, rng: Generator) -> Tensor:
        seconds = tensor([random_second(clips[clip], rng) for clip in batch.tolist()])
        return _regression_loss(network(seconds), intensities[batch])

    _fit(network, loss, held_out, schedule, checkpoint)
    return network


def fit_to_teacher(
    passages: Floats,
    intensities: Floats,
    states: Floats,
    held_out: Bools,
    schedule: Schedule,
    checkpoint: Path | None,
) -> EmotionRegression:
    """`passages` is kaldi84, (n, frames, 84). `intensities` and the teacher's `states` are (n, seconds, width).

    Six intensities alone let the last convolution forget all else, so the teacher's states must be
    readable from it too.
    """
    network, bridge = _new_network(passages, held_out), nn.Linear(LAYER_SHAPES[4][0], states.shape[2])

    def loss(batch: Ints, rng: Generator) -> Tensor:
        frames = tensor(passages[batch]).roll(int(rng.integers(-_JITTER_FRAMES, _JITTER_FRAMES + 1)), dims=1)
        *_, convolved, hidden = network.layers(frames.reshape(-1, SECOND, frames.shape[2]).transpose(1, 2))
        errors = bridge(convolved.amax(dim=2)) - tensor(np.concatenate(states[batch]))
        halves = errors.unflatten(0, (2 * len(batch), -1)).mean(dim=1)
        mimicry: Tensor = _EACH_SECOND * errors.square().mean() + _HALF_PASSAGE * halves.square().mean()
        return _regression_loss(network.intensity(hidden), np.concatenate(intensities[batch])) + mimicry

    with _batch_normalised(network.convolutions):
        _fit(nn.ModuleList([network, bridge]), loss, held_out, schedule, checkpoint)
    return network


def random_second(frames: Floats, rng: Generator) -> Floats:
    """Shape (84, 100). A shorter clip repeats."""
    start = rng.integers(max(len(frames) - SECOND, 0) + 1)
    return np.resize(frames[start : start + SECOND], (SECOND, frames.shape[1])).T


def _new_network(features: Sequence[Floats] | Floats, held_out: Bools) -> EmotionRegression:
    rows = np.flatnonzero(~held_out)
    sample = np.concatenate([features[row][::10] for row in rows[:: len(rows) // 1000 + 1].tolist()])
    torch.manual_seed(0)
    return EmotionRegression(tensor(sample.std(axis=0, dtype=np.float32) + 1e-3))


def _regression_loss(outputs: Tensor, intensities: Floats) -> Tensor:
    return masked_loss(outputs, tensor(2 * intensities - 1), two_classes=False)


@contextmanager
def _batch_normalised(layers: nn.Sequential) -> Iterator[None]:
    """Each convolution trains under batch normalisation, which is then folded in, leaving the paper's layers."""
    blocks = [layer for layer in layers if isinstance(layer, nn.Sequential)]
    for block, (channels, _) in zip(blocks, LAYER_SHAPES[1:], strict=True):
        block.insert(1, nn.BatchNorm1d(channels))
    yield
    for block in blocks:
        block[0] = fuse_conv_bn_eval(block[0], block.pop(1))  # type: ignore[type-var, arg-type]


def _fit(
    network: nn.Module,
    loss: Callable[[Ints, Generator], Tensor],
    held_out: Bools,
    schedule: Schedule,
    checkpoint: Path | None,
) -> None:
    def batches(chosen: Bools, rng: Generator) -> list[Ints]:
        rows = np.flatnonzero(chosen)
        return [rows[batch] for batch in shuffled_batches(len(rows), schedule.batch, rng)]

    def validation_loss() -> float:
        rng = np.random.default_rng(0)
        return sum(len(batch) * loss(batch, rng).item() for batch in batches(held_out, rng)) / int(
            held_out.sum()
        )

    fit(
        network,
        lambda rng: batches(~held_out, rng),
        loss,
        schedule,
        validation_loss=validation_loss if held_out.any() else None,
        checkpoint=checkpoint,
    )
