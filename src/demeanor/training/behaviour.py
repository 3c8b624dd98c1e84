"""Training a behaviour network on all of a study's codes at once."""

import copy
import logging
from collections.abc import Callable

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.core.arrays import Floats, Ints
from demeanor.core.schedule import Schedule
from demeanor.io.networks import Network
from demeanor.stats.folds import group_order, validation_rows
from demeanor.training.behaviour_networks import Recurrent, ReducedContext
from demeanor.training.export import to_onnx
from demeanor.training.loop import fit, shuffled_batches, tensor
from demeanor.training.paper_networks import Standardise

log = logging.getLogger(__name__)
_SEQUENCES_FOR_SCALING = 100
_VALIDATION_ONE_IN = 5
_ROUND_UPDATES, _SHORTEST_ROUND = 150, 5
_LEAST_GAIN, _PATIENCE = 0.01, 3


def train_behaviour(
    build: Callable[[int, int], Recurrent | ReducedContext],
    sequence: Callable[[int], Floats],
    targets: Floats,
    groups: Ints,
    schedule: Schedule,
    *,
    two_classes: bool,
    as_published: bool = False,
    seed: int = 0,
) -> Network:
    """The result maps one subject's rows to a logit per code, or to standardised scores if not `two_classes`.

    `build(width, n_codes)` makes the network and `sequence(i)` reads subject i's rows. NaN targets are masked.
    `as_published` runs the whole schedule. Otherwise its epochs are only a limit: see `_until_converged`.
    """
    fifth = group_order(groups, seed) % _VALIDATION_ONE_IN == _VALIDATION_ONE_IN - 1
    held_out = validation_rows(groups, seed) if as_published else fifth
    rows, validation = np.flatnonzero(~held_out), np.flatnonzero(held_out)
    sample = np.concatenate([sequence(row)[::4] for row in rows[:: len(rows) // _SEQUENCES_FOR_SCALING + 1]])
    torch.manual_seed(seed)
    network = build(sample.shape[1], targets.shape[1])
    standardise = _standardiser(
        tensor(sample), network.shape[0] if isinstance(network, Recurrent) else sample.shape[1]
    )

    def outputs(batch: Ints) -> Tensor:
        return network.batch([standardise(tensor(sequence(row))) for row in batch])

    def batches(rng: Generator) -> list[Ints]:
        return [rows[batch] for batch in shuffled_batches(len(rows), schedule.batch, rng)]

    @torch.no_grad()
    def validation_loss() -> float:
        scores = torch.cat(
            [outputs(batch) for batch in np.array_split(validation, len(validation) // 32 + 1)]
        )
        wanted = tensor(targets[validation])
        ours, constant = (
            [
                masked_loss(*code, two_classes=two_classes).item()
                for code in zip(guess.T, wanted.T, strict=True)
            ]
            for guess in (scores, torch.zeros_like(scores))
        )
        # A code that cannot be learned is soon overfitted. That must not stop the others from being learned.
        return float(np.mean(ours if as_published else np.minimum(ours, constant)))

    def run(epochs: int, number: int) -> float:
        fit(
            network,
            batches,
            lambda batch, _: masked_loss(outputs(batch), tensor(targets[batch]), two_classes=two_classes),
            schedule.lasting(epochs),
            validation_loss=validation_loss if len(validation) else None,
            seed=seed + number,
        )
        return validation_loss() if len(validation) else 0

    a_round = max(_ROUND_UPDATES * schedule.batch // len(rows), _SHORTEST_ROUND)
    _until_converged(network, run, schedule.epochs, schedule.epochs if as_published else a_round)
    whole = nn.Sequential(standardise, network)
    return Network(to_onnx(whole, tensor(sequence(0)), outputs=["codes"], free_axes={0: "rows"}))


def masked_loss(outputs: Tensor, targets: Tensor, *, two_classes: bool) -> Tensor:
    """The mean over the ratings that exist."""
    known = ~targets.isnan()
    measure = F.binary_cross_entropy_with_logits if two_classes else F.mse_loss
    return measure(outputs[known], targets[known], reduction="sum") / known.sum().clamp(min=1)


def _until_converged(network: nn.Module, run: Callable[[int, int], float], epochs: int, a_round: int) -> None:
    """Train in rounds until several in a row do not lower the validation loss. Keep the best weights.

    `run(epochs, number)` trains one round and gives that loss. A round is a number of updates rather than of
    epochs, as a small study needs as many updates as a large one.
    """
    best, best_weights, idle = np.inf, network.state_dict(), 0
    for number, first in enumerate(range(0, epochs, a_round)):
        loss = run(min(a_round, epochs - first), number)
        log.debug("round %d: validation loss %.4f", number + 1, loss)
        idle = 0 if loss < best * (1 - _LEAST_GAIN) else idle + 1
        if loss <= best:
            best, best_weights = loss, copy.deepcopy(network.state_dict())
        if idle == _PATIENCE:
            break
    network.load_state_dict(best_weights)


def _standardiser(sample: Tensor, n_channels: int) -> Standardise:
    """One mean and spread for each channel, shared by its time steps if a row has several."""
    spread, centre = torch.std_mean(sample.reshape(len(sample), n_channels, -1), dim=(0, 2), correction=0)
    # A unit that almost never fires must not be blown up.
    spread += 0.05 * spread.median() + 1e-3
    return Standardise(*(part.repeat_interleave(sample.shape[1] // n_channels) for part in (centre, spread)))
