"""Training the voiceprint network: `python -m demeanor.training.voiceprint DATA` rebuilds the shipped one."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.core.arrays import Bools, Ints
from demeanor.core.schedule import Schedule
from demeanor.io.audio import read_samples
from demeanor.io.networks import SHIPPED
from demeanor.speakers.clip import without_pauses
from demeanor.speakers.voiceprint import SIZE
from demeanor.training.bank import Bank
from demeanor.training.loop import DEVICE, fit, tensor
from demeanor.training.voiceprint_export import save_voiceprint
from demeanor.training.voiceprint_network import VoiceprintNetwork
from demeanor.training.voiceprint_pieces import SPEEDS, Pieces
from demeanor.training.voices import Voice, list_voices

SCHEDULE = Schedule(epochs=90, rate=5e-3, batch=256, decay=1.0, weight_decay=0.4, warmup_steps=30)
_STEPS_AN_EPOCH = 100
_SCALE, _MARGIN = 30, 0.2
# How aroused each acted emotion sounds. Speech with no label counts as calm.
_AROUSAL = {"anger": 1, "fear": 0.5, "disgust": 0.3, "sadness": -0.2, "disappointment": -0.2} | dict.fromkeys(
    ("happiness", "surprise", "enthusiasm"), 0.7
)
_RIDGE = 0.1


def train_voiceprint(voices: Sequence[Voice], pieces: Pieces, schedule: Schedule) -> VoiceprintNetwork:
    """Learn both to name each piece's voice, by a margin (Wang et al. 2018), and to find its twin in the batch."""
    torch.manual_seed(0)
    network, names = VoiceprintNetwork(), nn.Embedding(len(SPEEDS) * len(voices), SIZE)
    nn.init.normal_(names.weight, std=0.05)
    for weight in network.parameters():
        if weight.ndim > 1 and weight.requires_grad:
            weight.register_hook(_orthogonalized)
    doubtful = tensor(_may_be_one_person(voices), bool)
    rows = torch.arange(schedule.batch, device=DEVICE)

    def batches(rng: Generator) -> list[Ints]:
        return [pieces.draw(schedule.batch, rng) for _ in range(_STEPS_AN_EPOCH)]

    def loss(batch: Ints, rng: Generator) -> Tensor:
        prints, _ = network(pieces.mels(batch, rng))
        voice, speed, _ = tensor(batch, np.int64).T
        name = speed * len(voices) + voice
        cosines = prints @ F.normalize(names.weight).T - _MARGIN * F.one_hot(name, len(names.weight))
        named = (_SCALE * cosines).masked_fill(doubtful[voice].tile(len(SPEEDS)), -100)
        twins = (12 * prints @ prints.T).masked_fill(
            doubtful[voice][:, voice] | (rows[:, None] == rows), -100
        )
        return F.cross_entropy(named, name) + F.cross_entropy(twins, rows ^ 1)

    fit(nn.ModuleList([network, names]), batches, loss, schedule)
    rng = np.random.default_rng(0)
    drawn = batches(rng)
    with torch.no_grad():
        pooled = torch.cat([network.pooled(pieces.mels(batch, rng)) for batch in drawn])
    emotions = [row.get("emotion", "") for voice in voices for row in voice.rows or [{}]]
    fit_arousal(network.arousal, pooled, [emotions[clip] for clip in np.concatenate(drawn)[:, 2]])
    return network


@torch.no_grad()
def fit_arousal(head: nn.Linear, pooled: Tensor, emotions: Sequence[str]) -> None:
    """A ridge regression on the finished network's standardized statistics."""
    arousal = tensor([_AROUSAL.get(emotion, 0) for emotion in emotions])
    centre, scale = pooled.mean(dim=0), pooled.std(dim=0) + 1e-9
    inputs = (pooled - centre) / scale
    gram = inputs.T @ inputs + _RIDGE * len(inputs) * torch.eye(len(scale), device=DEVICE)
    weights = torch.linalg.solve(gram, inputs.T @ (arousal - arousal.mean())) / scale
    head.weight.copy_(weights)
    head.bias.copy_(arousal.mean() - centre @ weights)


def _may_be_one_person(voices: Sequence[Voice]) -> Bools:
    """Roles in different dialogues may share an actor, so they are not pushed apart."""
    dialogues = np.array([voice.dialogue or "" for voice in voices])
    return np.asarray(np.outer(dialogues != "", dialogues != "") & (dialogues[:, None] != dialogues))


def _orthogonalized(gradient: Tensor) -> Tensor:
    """With its singular values made nearly equal, as in Muon (Jordan et al. 2024), to save steps."""
    matrix: Tensor = gradient.flatten(1) / (gradient.norm() + 1e-12)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix.reshape(gradient.shape)


def main(data: Path, path: Path = SHIPPED / "voiceprint.onnx", schedule: Schedule = SCHEDULE) -> None:
    voices = list_voices(data, "training")
    speech = Bank(without_pauses(read_samples(file)) for voice in voices for file in voice.files)
    pieces, rng = Pieces(voices, speech), np.random.default_rng(0)
    typical = pieces.mels(pieces.draw(schedule.batch, rng), rng).cpu().numpy()
    save_voiceprint(train_voiceprint(voices, pieces, schedule), typical, path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
