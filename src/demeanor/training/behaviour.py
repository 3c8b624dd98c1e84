"""Training a behaviour network on all of a study's codes at once."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.core.arrays import Floats, Ints
from demeanor.core.schedule import Schedule
from demeanor.io.networks import Network
from demeanor.stats.folds import validation_rows
from demeanor.training.behaviour_networks import Recurrent, ReducedContext
from demeanor.training.export import to_onnx
from demeanor.training.loop import fit, shuffled_batches, tensor
from demeanor.training.paper_networks import Standardise

_SEQUENCES_FOR_SCALING = 100


def train_behaviour(
    build: Callable[[int, int], Recurrent | ReducedContext],
    sequence: Callable[[int], Floats],
    targets: Floats,
    groups: Ints,
    schedule: Schedule,
    *,
    two_classes: bool,
) -> Network:
    """The result maps one subject's rows to a logit per code, or to standardised scores if not `two_classes`.

    `build(width, n_codes)` makes the network and `sequence(i)` reads subject i's rows. NaN targets are masked.
    """
    held_out = validation_rows(groups)
    rows, validation = np.flatnonzero(~held_out), np.flatnonzero(held_out)
    sample = np.concatenate([sequence(row)[::4] for row in rows[:: len(rows) // _SEQUENCES_FOR_SCALING + 1]])
    torch.manual_seed(0)
    network = build(sample.shape[1], targets.shape[1])
    standardise = _standardiser(
        tensor(sample), network.shape[0] if isinstance(network, Recurrent) else sample.shape[1]
    )

    def loss(batch: Ints, _: object = None) -> Tensor:
        outputs = network.batch([standardise(tensor(sequence(row))) for row in batch])
        return masked_loss(outputs, tensor(targets[batch]), two_classes=two_classes)

    fit(
        network,
        lambda rng: [rows[batch] for batch in shuffled_batches(len(rows), schedule.batch, rng)],
        loss,
        schedule,
        validation_loss=(lambda: loss(validation).item()) if len(validation) else None,
    )
    whole = nn.Sequential(standardise, network)
    return Network(to_onnx(whole, tensor(sequence(0)), outputs=["codes"], free_axes={0: "rows"}))


def masked_loss(outputs: Tensor, targets: Tensor, *, two_classes: bool) -> Tensor:
    """The mean over the ratings that exist."""
    known = ~targets.isnan()
    measure = F.binary_cross_entropy_with_logits if two_classes else F.mse_loss
    return measure(outputs[known], targets[known], reduction="sum") / known.sum().clamp(min=1)


def _standardiser(sample: Tensor, n_channels: int) -> Standardise:
    """One mean and spread for each channel, shared by its time steps if a row has several."""
    spread, centre = torch.std_mean(sample.reshape(len(sample), n_channels, -1), dim=(0, 2), correction=0)
    # A unit that almost never fires must not be blown up.
    spread += 0.05 * spread.median() + 1e-3
    return Standardise(*(part.repeat_interleave(sample.shape[1] // n_channels) for part in (centre, spread)))
