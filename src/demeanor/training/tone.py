"""Training the default emotion encoder."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.random import Generator
from torch import Tensor

from demeanor.acoustics.logmel import N_BANDS
from demeanor.core.arrays import Floats, Ints
from demeanor.core.schedule import Schedule
from demeanor.core.signal import RATE
from demeanor.io.networks import Network, in_int8
from demeanor.primitives.tone import TOKEN, WINDOW_SECONDS, spectrum
from demeanor.training.augment import change_speed, crop, random_channel
from demeanor.training.conditioning import conditioned
from demeanor.training.export import to_onnx
from demeanor.training.loop import DEVICE, fit, tensor
from demeanor.training.whisper_networks import ToneNetwork

_BATCHES_FOR_CONDITIONING = 24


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
    longest = WINDOW_SECONDS * RATE
    short_lengths = np.append(lengths[lengths <= longest], longest)

    def batches(rng: Generator) -> list[Ints]:
        drawn = np.repeat(np.arange(len(lengths)), (examples.draws + rng.random(len(lengths))).astype(int))
        # Long clips are cut to the lengths of the short ones, or length alone would tell the corpora apart.
        usual = np.where(lengths[drawn] > longest, rng.choice(short_lengths, len(drawn)), lengths[drawn])
        wanted = usual * rng.uniform(0.7, 1.05, len(drawn))
        # Clips of like length share a batch, and need no padding.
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
        return _masked(spectrum(samples), rng)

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
            network.clip_logits(mels(batch, rng))

    with conditioned(network.to(DEVICE).train(), run_examples):
        fit(network, batches, loss, schedule, rate_factors={"head": 10}, checkpoint=checkpoint)


def export_tone(network: ToneNetwork, *, neutral_bias: float = 0, temperature: float = 1) -> Network:
    """In int8, with `neutral_bias` added to the last logit and all of them then divided by `temperature`."""
    network = copy.deepcopy(network)
    with torch.no_grad():
        network.head.get_parameter("1.bias")[-1] += neutral_bias
        for parameter in network.head[1].parameters():
            parameter.div_(temperature)
    graph = to_onnx(
        network, torch.zeros(1, 200, N_BANDS), outputs=["logits", "states"], free_axes={1: "frames"}
    )
    return in_int8(onnx.load_from_string(graph), operator="MatMul")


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
