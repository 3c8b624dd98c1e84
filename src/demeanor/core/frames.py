"""An array that carries its times and column names."""

from dataclasses import dataclass

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.spans import Spans


@dataclass(frozen=True, eq=False)
class Frames:
    """Rows of `values`, shape (n, len(columns)), each covering [start, end) seconds."""

    values: Floats
    start: Floats
    end: Floats
    columns: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Bools | Ints | slice) -> "Frames":
        return Frames(self.values[rows], self.start[rows], self.end[rows], self.columns)

    @property
    def centres(self) -> Floats:
        return (self.start + self.end) / 2

    def within(self, spans: Spans) -> "Frames":
        """The rows whose centres lie in `spans`."""
        return self[spans.contains(self.centres)]
