"""Training the default emotion encoder, and the larger network that teaches it."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.acoustics.logmel import N_BANDS
from demeanor.core.arrays import Floats, Ints
from demeanor.core.progress import progress
from demeanor.core.schedule import Schedule
from demeanor.core.signal import RATE
from demeanor.io.networks import Network, in_int8
from demeanor.primitives.tone import FLOOR, TOKEN, WINDOW_SECONDS, spectrum
from demeanor.training.bank import Bank
from demeanor.training.channels import Channels
from demeanor.training.conditioning import conditioned
from demeanor.training.export import to_onnx
from demeanor.training.loop import DEVICE, fit, tensor
from demeanor.training.mels import log_mels, masked
from demeanor.training.rounding import even_out
from demeanor.training.tone_networks import ToneNetwork, ToneTeacher

_CHANNELS = Channels(echoing=0.5, telephones=0.2, colour_db=3.5, worst_snr_db=4)
_SPEED_RANGE = 0.2
_TEACHER_FLOOR = FLOOR / 10 + 1e-5
_TEACHER_PENALTY, _HEAD_PENALTY = 0.03, 0.06
# What the student's loss gives to the labels, the teacher's verdicts and the teacher's states.
_LABELS, _VERDICTS, _STATES = 0.2, 0.8, 10.0
_SOFTENING = 2

Loss = Callable[[Tensor, Tensor], Tensor]
"""From clean speech (clips, samples) and its targets (clips, 7)."""


@dataclass(frozen=True, eq=False)
class Examples:
    """`targets` is (n, 7), NaN where a class is unknown; `draws` is how often an epoch sees each clip."""

    speech: Bank
    targets: Floats
    draws: Floats


def fit_teacher(
    teacher: ToneTeacher, examples: Examples, schedule: Schedule, checkpoint: Path | None
) -> None:
    """Small steps under a small head keep what Whisper knows, which is what carries to other corpora."""

    def loss(speech: Tensor, targets: Tensor) -> Tensor:
        logits, _ = teacher.hear(_altered(speech, _TEACHER_FLOOR))
        return masked_cross_entropy(logits, targets) + _TEACHER_PENALTY * teacher.head_weights.square().sum()

    _fit(teacher, loss, examples, schedule, checkpoint, {"head": 60})


def distil(
    student: ToneNetwork,
    teacher: ToneTeacher,
    examples: Examples,
    schedule: Schedule,
    checkpoint: Path | None,
) -> None:
    """From a random channel, the student learns what the teacher makes of the clean speech, token by token."""
    teacher.to(DEVICE).eval()
    bridge = nn.Sequential(nn.BatchNorm1d(student.n_states), nn.Linear(student.n_states, teacher.n_states))
    nn.init.zeros_(bridge.get_parameter("1.weight"))

    def loss(speech: Tensor, targets: Tensor) -> Tensor:
        logits, states = student.hear(_altered(speech, FLOOR))
        with torch.no_grad():
            verdicts, wanted = teacher.hear(log_mels(speech, floor=_TEACHER_FLOOR))
            wanted = wanted.unflatten(1, (states.shape[1], -1)).mean(dim=2)
            wanted = wanted - wanted.mean(dim=0)
            wanted = wanted / wanted.std(dim=(0, 1))
        errors = bridge(states.flatten(0, 1)).reshape(wanted.shape) - wanted
        # A clip's mean state varies a third as much as a token's, and is what carries the emotion.
        mimicry = sum(
            F.smooth_l1_loss(each, torch.zeros_like(each)) for each in (errors, 3 * errors.mean(dim=1))
        )
        agreement = _SOFTENING**2 * F.cross_entropy(
            logits / _SOFTENING, (verdicts / _SOFTENING).softmax(dim=1)
        )
        return _LABELS * masked_cross_entropy(logits, targets) + _VERDICTS * agreement + _STATES * mimicry

    both = nn.ModuleDict({"student": student, "bridge": bridge})
    _fit(both, loss, examples, schedule, checkpoint, {"student.head": 5, "bridge": 2})


def fit_head(network: ToneNetwork, examples: Examples, *, epochs: int, afresh: bool) -> None:
    """Only the head learns, and it is held near where it was or, `afresh`, near zero.

    Such a head carries to other corpora better than one that grew with the states, and a small corpus cannot
    make it forget the rest.
    """
    network.to(DEVICE).eval()
    rng = np.random.default_rng(0)
    batches = [batch for _ in range(epochs) for batch in _plan(examples, 64, rng)]
    with torch.no_grad():
        heard = (_altered(_cut(examples, batch, rng), FLOOR) for batch in progress(batches, "Listening"))
        states = torch.cat([network.states(mels).mean(dim=1) for mels in heard])
        if afresh:
            network.reset_head(states)
        states, anchor = network.head[0](states), network.head_weights.clone()
    targets, layer = tensor(examples.targets[np.concatenate(batches)[:, 0]]), network.head[1]
    optimizer = torch.optim.LBFGS(layer.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        drift = (network.head_weights - anchor).square().sum()
        total = masked_cross_entropy(layer(states), targets) + _HEAD_PENALTY * drift
        total.backward()
        return total

    optimizer.step(loss)


def ready_for_int8(network: ToneNetwork, speech: Iterable[Floats]) -> None:
    """`speech` is some typical clips."""
    mels = [tensor(spectrum(clip[: int(WINDOW_SECONDS * RATE)]))[None] for clip in speech]
    even_out(network.to(DEVICE).trunk, lambda: [network.states(mel) for mel in mels])


def export_tone(network: ToneNetwork, *, neutral_bias: float = 0, temperature: float = 1) -> Network:
    """Calibrated, and in int8."""
    network = copy.deepcopy(network)
    network.calibrate(neutral_bias=neutral_bias, temperature=temperature)
    graph = to_onnx(
        network, torch.zeros(1, 200, N_BANDS), outputs=["logits", "states"], free_axes={1: "frames"}
    )
    return in_int8(onnx.load_from_string(graph), operator="MatMul")


def masked_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """A class whose target is NaN is left out of the softmax, so it is neither rewarded nor punished."""
    log_probabilities = logits.masked_fill(targets.isnan(), -1e4).log_softmax(dim=1)
    return -(targets.nan_to_num() * log_probabilities).sum(dim=1).mean()


def _altered(speech: Tensor, floor: Floats) -> Tensor:
    """Emotional and calm clips go through the same channels."""
    return masked(log_mels(_CHANNELS(speech), floor=floor))


def _fit(
    network: nn.Module,
    loss: Loss,
    examples: Examples,
    schedule: Schedule,
    checkpoint: Path | None,
    rate_factors: dict[str, float],
) -> None:
    def batches(rng: Generator) -> list[Ints]:
        return _plan(examples, schedule.batch, rng)

    def batch_loss(batch: Ints, rng: Generator) -> Tensor:
        return loss(_cut(examples, batch, rng), tensor(examples.targets[batch[:, 0]]))

    def run_examples() -> None:
        rng = np.random.default_rng(0)
        for batch in batches(rng)[: max(600 // schedule.batch, 4)]:
            batch_loss(batch, rng)

    with conditioned(network.to(DEVICE).train(), run_examples):
        fit(network, batches, batch_loss, schedule, rate_factors=rate_factors, checkpoint=checkpoint)


def _plan(examples: Examples, size: int, rng: Generator) -> list[Ints]:
    """An epoch's batches, as rows of clip and length. Clips of like length share one, and need no padding."""
    lengths, longest = examples.speech.lengths, 1.15 * WINDOW_SECONDS * RATE
    drawn = np.repeat(np.arange(len(lengths)), (examples.draws + rng.random(len(lengths))).astype(int))
    # Long clips are cut to the lengths of the short ones, or length alone would tell the corpora apart.
    short = rng.choice(np.append(lengths[lengths <= longest], longest), len(drawn))
    wanted = np.where(lengths[drawn] > longest, short, lengths[drawn]) * rng.uniform(0.7, 1.05, len(drawn))
    rows = np.column_stack([drawn, wanted.astype(int)])[np.argsort(wanted)]
    groups = np.array_split(rows, max(len(rows) // size, 1))
    return [groups[index] for index in rng.permutation(len(groups))]


def _cut(examples: Examples, batch: Ints, rng: Generator) -> Tensor:
    clips, lengths = batch.T
    speeds = np.exp(rng.uniform(-_SPEED_RANGE, _SPEED_RANGE, len(clips)))
    return examples.speech.cut(clips, max(int(lengths.mean()) // TOKEN, 4) * TOKEN, speeds, rng)
