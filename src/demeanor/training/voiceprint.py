"""Training the voiceprint network: `python -m demeanor.training.voiceprint DATA` rebuilds the shipped one."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.acoustics.logmel import HOP, N_BANDS
from demeanor.core.arrays import Bools, Ints
from demeanor.core.schedule import Schedule
from demeanor.core.signal import RATE
from demeanor.io.atomic import replacing
from demeanor.io.audio import read_samples
from demeanor.io.networks import SHIPPED
from demeanor.speakers.clip import without_pauses
from demeanor.speakers.voiceprint import SIZE
from demeanor.training.bank import Bank
from demeanor.training.channels import Channels
from demeanor.training.export import to_onnx
from demeanor.training.loop import DEVICE, fit, tensor
from demeanor.training.mels import log_mels
from demeanor.training.voiceprint_network import VoiceprintNetwork
from demeanor.training.voices import Voice, list_voices

SCHEDULE = Schedule(epochs=90, rate=5e-3, batch=256, decay=1.0, weight_decay=0.4, warmup_steps=30)
_STEPS_AN_EPOCH = 100
# A voice at another speed counts as another person.
_SPEEDS = np.exp(0.07 * np.arange(-2, 3))
# The people in one recording share a microphone, so it is mostly the room and its noise that vary.
_CHANNELS = Channels(echoing=0.7, telephones=0.04, colour_db=0.7, worst_snr_db=8)
_SCALE, _MARGIN = 30, 0.2
_MOODY = 4


class Pieces:
    """Random stretches of each voice's speech. `speech` holds the voices' files in order."""

    def __init__(self, voices: Sequence[Voice], speech: Bank) -> None:
        self._speech = speech
        owners = np.repeat(np.arange(len(voices)), [len(voice.files) for voice in voices])
        self._clips = np.repeat(np.arange(len(owners)), np.maximum(speech.lengths // (3 * RATE // 2), 1))
        self._counts = np.bincount(owners[self._clips])
        # Voices with little speech are drawn more than their share, and so are those heard in several moods.
        moody = np.array([len({row.get("emotion") for row in voice.rows}) > 1 for voice in voices])
        chances = np.bincount(owners, speech.lengths) ** 0.7 * np.where(moody, _MOODY, 1)
        self._chances = chances / chances.sum()

    def draw(self, n: int, rng: Generator) -> Ints:
        """`n` rows of voice, speed and clip, in pairs that are one voice at one speed."""
        voices = rng.choice(len(self._chances), n // 2, replace=False, p=self._chances).repeat(2)
        clips = self._clips[np.cumsum(self._counts)[voices] - 1 - rng.integers(self._counts[voices])]
        return np.column_stack([voices, rng.integers(len(_SPEEDS), size=n // 2).repeat(2), clips])

    def mels(self, rows: Ints, rng: Generator) -> Tensor:
        length = int(rng.choice([96, 128, 176])) * HOP
        return log_mels(_CHANNELS(self._speech.cut(rows[:, 2], length, _SPEEDS[rows[:, 1]], rng)))


def train_voiceprint(
    voices: Sequence[Voice], speech: Bank, schedule: Schedule = SCHEDULE
) -> VoiceprintNetwork:
    """Learn both to name each piece's voice, by a margin (Wang et al. 2018), and to find its twin in the batch."""
    pieces = Pieces(voices, speech)
    torch.manual_seed(0)
    network, names = VoiceprintNetwork(), nn.Embedding(len(_SPEEDS) * len(voices), SIZE)
    nn.init.normal_(names.weight, std=0.05)
    for weight in network.parameters():
        if weight.ndim > 1:
            weight.register_hook(_orthogonalized)
    doubtful = tensor(_may_be_one_person(voices), bool)
    rows = torch.arange(schedule.batch, device=DEVICE)

    def batches(rng: Generator) -> list[Ints]:
        return [pieces.draw(schedule.batch, rng) for _ in range(_STEPS_AN_EPOCH)]

    def loss(batch: Ints, rng: Generator) -> Tensor:
        prints = network(pieces.mels(batch, rng))
        voice, speed, _ = tensor(batch, np.int64).T
        name = speed * len(voices) + voice
        cosines = prints @ F.normalize(names.weight).T - _MARGIN * F.one_hot(name, len(names.weight))
        named = (_SCALE * cosines).masked_fill(doubtful[voice].tile(len(_SPEEDS)), -100)
        twins = (12 * prints @ prints.T).masked_fill(
            doubtful[voice][:, voice] | (rows[:, None] == rows), -100
        )
        return F.cross_entropy(named, name) + F.cross_entropy(twins, rows ^ 1)

    fit(nn.ModuleList([network, names]), batches, loss, schedule)
    return network


def save_voiceprint(network: VoiceprintNetwork, path: Path) -> None:
    with replacing(path) as draft:
        example = torch.zeros(1, 200, N_BANDS)
        draft.write_bytes(to_onnx(network, example, outputs=["voiceprint"], free_axes={1: "frames"}))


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


def main(data: Path) -> None:
    voices = list_voices(data, "training")
    speech = Bank(without_pauses(read_samples(file)) for voice in voices for file in voice.files)
    save_voiceprint(train_voiceprint(voices, speech), SHIPPED / "voiceprint.onnx")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
