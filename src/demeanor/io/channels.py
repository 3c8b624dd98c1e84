"""Decoded sound of any length, and its channels."""

from collections.abc import Sequence
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import Self

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE, Signal, blocks

_BYTES_IN_MEMORY = 48 * 2**20


class Audio:
    """A decoded file. As a `Signal` it is the mean of its live channels, with inverted ones turned over.

    Long audio waits in a temporary file, which the system removes when it is closed.
    """

    def __init__(self, n_channels: int) -> None:
        self.n_channels = n_channels
        self.damage: str | None = None
        """A sentence, if part of the file is missing or unreadable."""
        self.notes: list[str] = []
        self.warnings: list[tuple[str, str]] = []
        self._store = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._length = 0
        self._products = np.zeros((n_channels, n_channels))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._store.close()

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, samples: slice, /) -> Floats:
        block = self.read(samples)
        if self.n_channels == 1:
            return block[:, 0]
        return block @ self._mix()

    @property
    def seconds(self) -> float:
        return self._length / RATE

    def channel(self, index: int) -> "Channel":
        return Channel(self, index)

    def microphones(self) -> list[Signal]:
        """Its channels, or their mix if all hold the same sound."""
        strengths = np.linalg.eigvalsh(self._products)
        alike = strengths[-1] >= 0.999 * strengths.sum()
        return [self] if alike else [self.channel(index) for index in range(self.n_channels)]

    def read(self, samples: slice) -> Floats:
        """Every channel, shape (n_samples, n_channels)."""
        start, stop, _ = samples.indices(self._length)
        block = np.empty((max(stop - start, 0), self.n_channels), np.float32)
        self._store.seek(start * self.n_channels * block.itemsize)
        self._store.readinto(block.reshape(-1).data)
        return block

    def append(self, block: Floats) -> None:
        """Add float32 samples, shape (n_samples, n_channels)."""
        self._store.seek(0, 2)
        self._store.write(block.ravel().data)
        self._length += len(block)
        if self.n_channels > 1:
            self._products += block.T @ block

    def _mix(self) -> Floats:
        """Each channel's weight. A miswired one would cancel its twin, and a dead one halve the level."""
        power = self._products.diagonal()
        loudest = power.argmax()
        inverted = self._products[loudest] < -0.3 * np.sqrt(power * power[loudest])
        live = power >= 1e-4 * power[loudest]
        return np.asarray(np.where(inverted, -1, 1) * live / max(live.sum(), 1), np.float32)


@dataclass(frozen=True)
class Channel:
    """One channel of decoded audio, as a `Signal`."""

    audio: Audio
    index: int

    def __len__(self) -> int:
        return len(self.audio)

    def __getitem__(self, samples: slice, /) -> Floats:
        return np.ascontiguousarray(self.audio.read(samples)[:, self.index])


def side_by_side(signals: Sequence[Signal], starts: Sequence[int]) -> Audio:
    """Each signal as a channel, from its own starting sample."""
    audio = Audio(len(signals))
    length = max(start + len(signal) for signal, start in zip(signals, starts, strict=True))
    for first in range(0, length, 10 * RATE):
        block = np.zeros((min(10 * RATE, length - first), len(signals)), np.float32)
        for channel, signal, start in zip(block.T, signals, starts, strict=True):
            samples = signal[max(first - start, 0) : max(first + len(block) - start, 0)]
            channel[max(start - first, 0) :][: len(samples)] = samples
        audio.append(block)
    return audio


def distinct_tracks(tracks: Sequence[Audio]) -> list[Audio]:
    """Without silent tracks, and those that rise and fall just as an earlier one, as its copy would."""
    kept: dict[Audio, Floats] = {}
    for track in tracks:
        levels = np.array([block.std() for block in blocks(track, RATE)])
        pairs = ((levels[: len(other)], other[: len(levels)]) for other in kept.values())
        if levels.max() > 1e-5 and all(
            a @ b < 0.99 * np.linalg.norm(a) * np.linalg.norm(b) for a, b in pairs
        ):
            kept[track] = levels
    return list(kept)
