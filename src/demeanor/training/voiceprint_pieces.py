"""What the voiceprint network trains on: pieces of speech, at several speeds and in random rooms."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from torch import Tensor

from demeanor.acoustics.logmel import HOP
from demeanor.core.arrays import Ints
from demeanor.core.signal import RATE
from demeanor.training.bank import Bank
from demeanor.training.channels import Channels
from demeanor.training.mels import log_mels
from demeanor.training.voices import Voice

# A voice at another speed counts as another person.
SPEEDS = np.exp(0.07 * np.arange(-2, 3))
# The people in one recording share a microphone, so it is mostly the room and its noise that vary.
_CHANNELS = Channels(echoing=0.7, telephones=0.04, colour_db=0.7, worst_snr_db=8)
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
        return np.column_stack([voices, rng.integers(len(SPEEDS), size=n // 2).repeat(2), clips])

    def mels(self, rows: Ints, rng: Generator) -> Tensor:
        length = int(rng.choice([96, 128, 176])) * HOP
        return log_mels(_CHANNELS(self._speech.cut(rows[:, 2], length, SPEEDS[rows[:, 1]], rng)))
