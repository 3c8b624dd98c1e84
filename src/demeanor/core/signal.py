"""Sound that is read a slice at a time, so that memory does not follow its length."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.spans import Spans

RATE = 16_000


class Signal(Protocol):
    """Mono float32 samples at `RATE`, with full scale at 1. A NumPy array is one."""

    def __len__(self) -> int: ...

    def __getitem__(self, samples: slice, /) -> Floats: ...


def blocks(signal: Signal, size: int) -> Iterator[Floats]:
    """Consecutive slices of `size` samples; the last may be shorter."""
    return (signal[start : start + size] for start in range(0, len(signal), size))


def excerpt(signal: Signal, start: float, end: float) -> Floats:
    """The samples between two times in seconds."""
    return signal[max(round(start * RATE), 0) : round(end * RATE)]


class Joined:
    """Stretches of a signal played back to back, as the papers join each speaker's speech."""

    def __init__(self, signal: Signal, spans: Spans) -> None:
        self._signal = signal
        bounds = np.round(spans.pairs * RATE).clip(0, len(signal)).astype(np.int64)
        self._sources = bounds[:, 0]
        self._offsets = np.r_[0, np.cumsum(bounds[:, 1] - bounds[:, 0])]

    def __len__(self) -> int:
        return int(self._offsets[-1])

    def __getitem__(self, samples: slice, /) -> Floats:
        start, stop, _ = samples.indices(len(self))
        parts: list[Floats] = [np.empty(0, np.float32)]
        first = np.searchsorted(self._offsets, start, side="right") - 1
        for span in range(first, np.searchsorted(self._offsets, stop)):
            opens, closes = self._offsets[span : span + 2]
            shift = self._sources[span] - opens
            parts.append(self._signal[max(start, opens) + shift : min(stop, closes) + shift])
        return np.concatenate(parts)

    def file_times(self, start: Floats, end: Floats) -> tuple[Floats, Floats]:
        """Where stretches of the joined sound open and close in the file, all in seconds."""
        shifts = (self._sources - self._offsets[:-1]) / RATE
        joins = self._offsets[1:-1]
        opening = np.searchsorted(joins, np.round(start * RATE), side="right")
        closing = np.searchsorted(joins, np.round(end * RATE), side="left")
        return start + shifts[opening], end + shifts[closing]
