"""An array that carries its times and column names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.spans import Spans

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Frames:
    """Rows of `values`, shape (n, len(columns)), each covering [start, end) seconds.

    >>> frames = Frames(np.array([[1.0], [3.0]]), np.array([0.0, 1.0]), np.array([1.0, 2.0]), ("pitch",))
    >>> np.asarray(frames).shape
    (2, 1)
    >>> frames.within(Spans([(1, 5)])).to_pandas().reset_index()
       start  end  pitch
    0    1.0  2.0    3.0
    """

    values: Floats
    start: Floats
    end: Floats
    columns: tuple[str, ...]

    @staticmethod
    def empty(columns: tuple[str, ...] = ()) -> "Frames":
        return Frames(np.empty((0, len(columns)), np.float32), np.empty(0), np.empty(0), columns)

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

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Floats:
        return np.asarray(self.values, dtype, copy=copy)

    def __repr__(self) -> str:
        return f"<Frames: {len(self)} rows of {len(self.columns)} columns>"

    def to_pandas(self) -> "pd.DataFrame":
        """Indexed by start and end, in seconds."""
        import pandas as pd

        times = pd.MultiIndex.from_arrays([self.start, self.end], names=["start", "end"])
        return pd.DataFrame(self.values.astype(np.result_type(self.values, np.float32)), times, self.columns)

    @property
    def centres(self) -> Floats:
        return (self.start + self.end) / 2

    def select(self, columns: slice) -> "Frames":
        return Frames(self.values[:, columns].copy(), self.start, self.end, self.columns[columns])

    def within(self, spans: Spans) -> "Frames":
        """The rows whose centres lie in `spans`."""
        return self[spans.contains(self.centres)]


@cache
def numbered(name: str, count: int) -> tuple[str, ...]:
    """Names for columns that have no meaning of their own."""
    return tuple(f"{name}_{index}" for index in range(count))
