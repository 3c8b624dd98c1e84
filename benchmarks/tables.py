"""The rows that jobs yield, and their place in a page's tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Cost


@dataclass(frozen=True)
class Comparison:
    HEADER = ("Job", "Input", "Peer", "Ours, s", "Peer, s", "Ratio")
    job: str
    input: str
    peer: str
    ours: Cost
    theirs: Cost

    def cells(self) -> tuple[str, ...]:
        ours, theirs = self.ours.cpu_seconds, self.theirs.cpu_seconds
        return self.job, self.input, self.peer, *map(_digits, (ours, theirs)), f"{theirs / ours:.1f}"


@dataclass(frozen=True)
class Timing:
    HEADER = ("Command", "Input", "From Python, s", "Whole command, s", "Peak MiB")
    command: str
    input: str
    call: Cost
    process: Cost

    def cells(self) -> tuple[str, ...]:
        seconds = map(_digits, (self.call.cpu_seconds, self.process.cpu_seconds))
        return self.command, self.input, *seconds, f"{self.process.peak_mebibytes:.0f}"


@dataclass(frozen=True)
class Figure:
    HEADER = ("Measure", "Input", "Result")
    measure: str
    input: str
    value: float

    def cells(self) -> tuple[str, ...]:
        return self.measure, self.input, _digits(self.value)


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def record(row: Comparison | Timing | Figure, page: Path) -> None:
    """In the table with this row's header, replace the row that has the same names, or else add it."""
    lines = page.read_text(encoding="utf-8").split("\n")
    place = lines.index(line(row.HEADER)) + 2
    names = line(value for value in vars(row).values() if isinstance(value, str))
    while lines[place] and not lines[place].startswith(names):
        place += 1
    lines[place : place + bool(lines[place])] = [line(row.cells())]
    page.write_text("\n".join(lines), encoding="utf-8", newline="\n")


def _digits(value: float) -> str:
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2 if value >= 0.1 else 4}f}"
