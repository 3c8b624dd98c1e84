"""Training the default emotion encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from torch import Tensor

from demeanor.core.arrays import Floats, Ints
from demeanor.core.schedule import Schedule
from demeanor.core.signal import RATE
from demeanor.features.logmel import N_BANDS, log_mel
from demeanor.primitives.tone import TOKEN
from demeanor.training.augment import change_speed, crop, random_channel
from demeanor.training.conditioning import conditioned
from demeanor.training.loop import DEVICE, fit, tensor
from demeanor.training.tone_network import ToneNetwork

_BATCHES_FOR_CONDITIONING = 10


@dataclass(frozen=True, eq=False)
class Examples:
    """Clips of speech. `targets` is (n, 7), NaN where a class is unknown; `draws` is how often an epoch sees each."""

    speech: Sequence[Floats]
    targets: Floats
    draws: Floats


def fit_tone(
    network: ToneNetwork,
    examples: Examples,
    schedule: Schedule,
    *,
    channel_share: float,
    checkpoint: Path | None = None,
) -> None:
    """Every clip, emotional or calm, has the same chance `channel_share` of a random room and microphone."""
    lengths = np.array([len(clip) for clip in examples.speech])

    def batches(rng: Generator) -> list[Ints]:
        drawn = np.repeat(np.arange(len(lengths)), (examples.draws + rng.random(len(lengths))).astype(int))
        # Clips of like length share a batch and need no padding. Long ones are cut to every length, or
        # length alone would tell the corpora apart.
        wanted = np.minimum(
            lengths[drawn] * rng.uniform(0.85, 1, len(drawn)), rng.uniform(1.0, 4.0, len(drawn)) * RATE
        )
        plan = np.column_stack([drawn, wanted.astype(int)])[np.argsort(wanted)]
        groups = np.array_split(plan, max(len(plan) // schedule.batch, 1))
        return [groups[i] for i in rng.permutation(len(groups))]

    def heard(index: int, length: int, rng: Generator) -> Floats:
        speed = rng.uniform(0.92, 1.08)
        samples = crop(
            change_speed(crop(examples.speech[index], int(length * speed) + 8, rng), speed), length, rng
        )
        if rng.random() < channel_share:
            samples = random_channel(samples, rng, babble=examples.speech)
        return _masked(log_mel(samples), rng)

    def mels(batch: Ints, rng: Generator) -> Tensor:
        length = max(int(batch[:, 1].mean()) // TOKEN, 8) * TOKEN
        return tensor([heard(index, length, rng) for index in batch[:, 0]])

    def loss(batch: Ints, rng: Generator) -> Tensor:
        return masked_cross_entropy(
            network.clip_logits(mels(batch, rng)), tensor(examples.targets[batch[:, 0]])
        )

    def run_examples() -> None:
        rng = np.random.default_rng(0)
        for batch in batches(rng)[:_BATCHES_FOR_CONDITIONING]:
            network.states(mels(batch, rng))

    with conditioned(network.to(DEVICE), run_examples):
        fit(network, batches, loss, schedule, rate_factors={"head": 10}, checkpoint=checkpoint)


def masked_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """A class whose target is NaN is left out of the softmax, so it is neither rewarded nor punished."""
    log_probabilities = logits.masked_fill(targets.isnan(), -1e4).log_softmax(dim=1)
    return -(targets.nan_to_num() * log_probabilities).sum(dim=1).mean()


def _masked(mel: Floats, rng: Generator) -> Floats:
    """Blank a few bands and a few frames, as in SpecAugment (Park et al. 2019)."""
    if rng.random() < 0.5:
        band, frame = rng.integers(N_BANDS), rng.integers(len(mel))
        mel[:, band : band + rng.integers(12)] = mel[frame : frame + rng.integers(len(mel) // 8)] = mel.mean()
    return mel
