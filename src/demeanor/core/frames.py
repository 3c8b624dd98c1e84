"""An array that carries its times and column names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.spans import Spans


@dataclass(frozen=True, eq=False)
class Frames:
    """Rows of `values`, shape (n, len(columns)), each covering [start, end) seconds."""

    values: Floats
    start: Floats
    end: Floats
    columns: tuple[str, ...]

    @staticmethod
    def merged(parts: Sequence["Frames"]) -> "Frames":
        """The rows of one or more parts with the same columns, in order of start."""
        # A part with no rows may not know its width.
        parts = [part for part in parts if len(part)] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        values, start, end = map(
            np.concatenate, zip(*((p.values, p.start, p.end) for p in parts), strict=True)
        )
        return Frames(values, start, end, parts[0].columns)[np.argsort(start, kind="stable")]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Bools | Ints | slice) -> "Frames":
        return Frames(self.values[rows], self.start[rows], self.end[rows], self.columns)

    @property
    def centres(self) -> Floats:
        return (self.start + self.end) / 2

    def select(self, columns: slice) -> "Frames":
        return Frames(self.values[:, columns].copy(), self.start, self.end, self.columns[columns])

    def within(self, spans: Spans) -> "Frames":
        """The rows whose centres lie in `spans`."""
        return self[spans.contains(self.centres)]


def numbered(name: str, count: int) -> tuple[str, ...]:
    """Names for columns that have no meaning of their own."""
    return tuple(f"{name}_{index}" for index in range(count))
