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
from demeanor.training.conditioning import conditioned
from demeanor.training.loop import DEVICE, fit, tensor
from demeanor.training.mels import log_mels
from demeanor.training.tone.examples import Examples, altered, masked_cross_entropy
from demeanor.training.tone.networks import EmotionNetwork, ToneNetwork

_TEACHER_PENALTY = 0.03
# What the student's loss gives to the labels, the teacher's logits and the teacher's states.
_LABELS, _LOGITS, _STATES = 0.2, 0.8, 10.0
_TEMPERATURE = 2


def fit_teacher(
    teacher: EmotionNetwork, examples: Examples, schedule: Schedule, checkpoint: Path | None
) -> None:
    """Small steps under a small head keep what Whisper knows, which is what carries to other corpora."""

    def loss(batch: Ints, rng: Generator) -> Tensor:
        logits, _ = teacher.hear(altered(examples.cut(batch, rng), teacher.floor))
        targets = tensor(examples.targets[batch[:, 0]])
        return masked_cross_entropy(logits, targets) + _TEACHER_PENALTY * teacher.head_weights.square().sum()

    _fit(teacher, loss, examples, schedule, checkpoint, {"head": 60})


def distil(
    student: ToneNetwork,
    teacher: EmotionNetwork,
    examples: Examples,
    schedule: Schedule,
    checkpoint: Path | None,
) -> None:
    """From a random channel, the student learns what the teacher makes of the clean speech, token by token."""
    teacher.to(DEVICE).eval()
    bridge = nn.Sequential(nn.BatchNorm1d(student.n_states), nn.Linear(student.n_states, teacher.n_states))
    (nn.init.eye_ if isinstance(teacher, ToneNetwork) else nn.init.zeros_)(bridge.get_parameter("1.weight"))

    def loss(batch: Ints, rng: Generator) -> Tensor:
        speech = examples.cut(batch, rng)
        mixture = examples.mixture(batch, speech, rng)
        states = student.states(altered(mixture.sound(speech)))
        with torch.no_grad():
            taught, wanted = teacher.hear(log_mels(speech, floor=teacher.floor))
            wanted = wanted.unflatten(1, (states.shape[1], -1)).mean(dim=2)
            wanted = wanted - wanted.mean(dim=0)
            wanted = mixture.arranged(wanted / wanted.std(dim=(0, 1)))
        errors = bridge(states.flatten(0, 1)).reshape(wanted.shape) - wanted
        # A clip's mean state varies a third as much as a token's, and is what carries the emotion.
        mimicry = sum(
            F.smooth_l1_loss(each, torch.zeros_like(each)) for each in (errors, 3 * errors.mean(dim=1))
        )
        means, sources = mixture.segments(states)
        logits, soft_targets = (
            student.head(means),
            (taught[tensor(sources, int)] / _TEMPERATURE).softmax(dim=1),
        )
        agreement = _TEMPERATURE**2 * F.cross_entropy(logits / _TEMPERATURE, soft_targets)
        labels = masked_cross_entropy(logits, tensor(examples.targets[batch[sources, 0]]))
        return _LABELS * labels + _LOGITS * agreement + _STATES * mimicry

    both = nn.ModuleDict({"student": student, "bridge": bridge})
    _fit(both, loss, examples, schedule, checkpoint, {"student.head": 5, "bridge": 2})


def _fit(
    network: nn.Module,
    loss: Callable[[Ints, Generator], Tensor],
    examples: Examples,
    schedule: Schedule,
    checkpoint: Path | None,
    rate_factors: dict[str, float],
) -> None:
    def batches(rng: Generator) -> list[Ints]:
        return examples.batches(schedule.batch, rng)

    def run_examples() -> None:
        rng = np.random.default_rng(0)
        for batch in batches(rng)[: max(600 // schedule.batch, 4)]:
            loss(batch, rng)

    with conditioned(network.to(DEVICE).train(), run_examples):
        fit(network, batches, loss, schedule, rate_factors=rate_factors, checkpoint=checkpoint)
