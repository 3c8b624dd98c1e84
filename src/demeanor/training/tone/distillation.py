"""Teaching the tone network: a larger network learns the emotions, and the small one learns from it."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.core.arrays import Ints
from demeanor.core.schedule import Schedule
from demeanor.encoders.tone import FLOOR
from demeanor.training.conditioning import conditioned
from demeanor.training.loop import DEVICE, fit, tensor
from demeanor.training.mels import log_mels
from demeanor.training.tone.examples import Examples, altered, masked_cross_entropy
from demeanor.training.tone.networks import ToneNetwork, ToneTeacher

_TEACHER_FLOOR = FLOOR / 10 + 1e-5
_TEACHER_PENALTY = 0.03
# What the student's loss gives to the labels, the teacher's verdicts and the teacher's states.
_LABELS, _VERDICTS, _STATES = 0.2, 0.8, 10.0
_SOFTENING = 2

Loss = Callable[[Tensor, Tensor], Tensor]
"""From clean speech (clips, samples) and its targets (clips, 7)."""


def fit_teacher(
    teacher: ToneTeacher, examples: Examples, schedule: Schedule, checkpoint: Path | None
) -> None:
    """Small steps under a small head keep what Whisper knows, which is what carries to other corpora."""

    def loss(speech: Tensor, targets: Tensor) -> Tensor:
        logits, _ = teacher.hear(altered(speech, _TEACHER_FLOOR))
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
        logits, states = student.hear(altered(speech))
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


def _fit(
    network: nn.Module,
    loss: Loss,
    examples: Examples,
    schedule: Schedule,
    checkpoint: Path | None,
    rate_factors: dict[str, float],
) -> None:
    def batches(rng: Generator) -> list[Ints]:
        return examples.batches(schedule.batch, rng)

    def batch_loss(batch: Ints, rng: Generator) -> Tensor:
        return loss(examples.cut(batch, rng), tensor(examples.targets[batch[:, 0]]))

    def run_examples() -> None:
        rng = np.random.default_rng(0)
        for batch in batches(rng)[: max(600 // schedule.batch, 4)]:
            batch_loss(batch, rng)

    with conditioned(network.to(DEVICE).train(), run_examples):
        fit(network, batches, batch_loss, schedule, rate_factors=rate_factors, checkpoint=checkpoint)
