"""Training the voiceprint network: `python -m demeanor.training.voiceprint DATA` rebuilds the shipped one."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.acoustics.logmel import N_BANDS, log_mel
from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.schedule import Schedule
from demeanor.core.signal import RATE, Joined
from demeanor.io.atomic import replacing
from demeanor.io.audio import read_samples
from demeanor.io.networks import SHIPPED
from demeanor.speakers.activity import detect_activity
from demeanor.speakers.voiceprint import SIZE
from demeanor.training.augment import change_speed, mix, noise, random_channel, reverberate
from demeanor.training.export import to_onnx
from demeanor.training.loop import DEVICE, fit, tensor
from demeanor.training.voiceprint_network import VoiceprintNetwork
from demeanor.training.voices import Voice, list_voices

SCHEDULE = Schedule(epochs=18, rate=3e-3, batch=64, decay=1.0, weight_decay=0.1, warmup_steps=30)
_STEPS_AN_EPOCH = 200
# A voice at another speed counts as another person.
_SPEEDS = (0.88, 1.0, 1.13)


class Pieces:
    """Each voice's speech, cut to about three seconds and heard through random channels."""

    def __init__(self, voices: Sequence[Voice]) -> None:
        cut = [[piece for file in voice.files for piece in _pieces(file)] for voice in voices]
        self._speech = [piece for pieces in cut for piece in pieces]
        self._counts = np.array([len(pieces) for pieces in cut])
        # Voices with little speech are drawn more than their share, and so are those heard in several moods.
        moody = np.array([len({row.get("emotion") for row in voice.rows}) > 1 for voice in voices])
        self._chances = self._counts**0.7 * (1 + moody)
        self._heard: dict[tuple[int, int], Floats] = {}

    def draw(self, n: int, rng: Generator) -> Ints:
        """`n` rows of voice, speed and piece: two pieces of each voice, all at one speed."""
        chances = self._chances / self._chances.sum()
        voices = rng.choice(len(chances), n // 2, replace=False, p=chances).repeat(2)
        pieces = np.cumsum(self._counts)[voices] - 1 - rng.integers(self._counts[voices])
        return np.column_stack([voices, np.full(n, rng.integers(len(_SPEEDS))), pieces])

    def mel(self, speed: int, piece: int, n_frames: int, rng: Generator) -> Floats:
        # A new room costs as much as the network's step, so each is used about ten times.
        if (speed, piece) not in self._heard or rng.random() < 0.1:
            samples = _elsewhere(change_speed(self._speech[piece], _SPEEDS[speed]), rng)
            self._heard[speed, piece] = log_mel(samples).astype(np.float16)
        mel = self._heard[speed, piece]
        start = rng.integers(max(len(mel) - n_frames, 0) + 1)
        return mel.take(range(start, start + n_frames), axis=0, mode="wrap")


def train_voiceprint(
    voices: Sequence[Voice], schedule: Schedule = SCHEDULE, *, checkpoint: Path | None = None
) -> VoiceprintNetwork:
    """Learn both to name each piece's voice and to find its twin in the batch."""
    pieces = Pieces(voices)
    torch.manual_seed(0)
    network, namer = VoiceprintNetwork(), nn.Linear(SIZE, len(_SPEEDS) * len(voices), bias=False)
    nn.init.zeros_(namer.weight)
    for weight in network.parameters():
        if weight.ndim > 1:
            weight.register_hook(_orthogonalized)
    doubtful = torch.tensor(_may_be_one_person(voices), device=DEVICE)
    rows = torch.arange(schedule.batch, device=DEVICE)

    def batches(rng: Generator) -> list[Ints]:
        return [pieces.draw(schedule.batch, rng) for _ in range(_STEPS_AN_EPOCH)]

    def loss(batch: Ints, rng: Generator) -> Tensor:
        n_frames = int(rng.choice([96, 128, 176]))
        prints = network(tensor([pieces.mel(speed, piece, n_frames, rng) for _, speed, piece in batch]))
        voice, speed, _ = torch.tensor(batch, device=DEVICE).T
        names = (16 * namer(prints)).masked_fill(doubtful[voice].tile(len(_SPEEDS)), -100)
        twins = (12 * prints @ prints.T).masked_fill(
            doubtful[voice][:, voice] | (rows[:, None] == rows), -100
        )
        return F.cross_entropy(names, speed * len(voices) + voice) + F.cross_entropy(twins, rows ^ 1)

    both = nn.ModuleDict({"network": network, "namer": namer})
    fit(both, batches, loss, schedule, rate_factors={"namer": 0.7}, checkpoint=checkpoint)
    _whiten(network, pieces)
    return network


def save_voiceprint(network: VoiceprintNetwork, path: Path) -> None:
    with replacing(path) as draft:
        example = torch.zeros(1, 200, N_BANDS)
        draft.write_bytes(to_onnx(network, example, outputs=["voiceprint"], free_axes={1: "frames"}))


@torch.no_grad()
def _whiten(network: VoiceprintNetwork, pieces: Pieces) -> None:
    """Add a last layer that shrinks the directions in which one person's voiceprints vary."""
    rng = np.random.default_rng(0)
    batches = (pieces.draw(64, rng) for _ in range(90))
    prints = torch.cat(
        [network(tensor([pieces.mel(1, row[2], 128, rng) for row in rows])) for rows in batches]
    )
    differences = (prints[0::2] - prints[1::2]).cpu()
    spreads, axes = torch.linalg.eigh(differences.T @ differences)
    layer = nn.Linear(SIZE, SIZE, bias=False)
    layer.weight.copy_(axes / (spreads / spreads.mean() + 0.3).sqrt() @ axes.T)
    network.head.append(layer.to(DEVICE))


def _pieces(file: Path) -> list[Floats]:
    samples = read_samples(file)
    speech = Joined(samples, detect_activity(samples).speech)[:]
    return np.array_split(speech, max(round(len(speech) / RATE / 3), 1)) if len(speech) > RATE / 2 else []


def _may_be_one_person(voices: Sequence[Voice]) -> Bools:
    """Roles in different dialogues may share an actor, so they are not pushed apart."""
    dialogues = np.array([voice.dialogue or "" for voice in voices])
    return np.asarray(np.outer(dialogues != "", dialogues != "") & (dialogues[:, None] != dialogues))


def _elsewhere(samples: Floats, rng: Generator) -> Floats:
    """The people in one recording share a microphone, so mostly only the room and its noise vary."""
    if rng.random() < 0.25:
        return random_channel(samples, rng)
    if rng.random() < 0.55:
        samples = reverberate(
            samples, rng, decay_seconds=rng.uniform(0.1, 0.7), direct_db=rng.uniform(-2, 15)
        )
    if rng.random() < 0.65:
        samples = mix(samples, noise(len(samples), rng, slope=rng.uniform(0, 2)), snr_db=rng.uniform(8, 35))
    return samples


def _orthogonalized(gradient: Tensor) -> Tensor:
    """With its singular values made nearly equal, as in Muon (Jordan et al. 2024), to save steps."""
    matrix: Tensor = gradient.flatten(1) / (gradient.norm() + 1e-12)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix.reshape(gradient.shape)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO)
    save_voiceprint(train_voiceprint(list_voices(Path(sys.argv[1]), "training")), SHIPPED / "voiceprint.onnx")
