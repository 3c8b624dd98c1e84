"""The files that make up one recording."""

from dataclasses import dataclass
from pathlib import Path

from demeanor.core.turns import Turn


@dataclass(frozen=True)
class Recording:
    """Several `paths` are a file per person, all starting at the same moment.

    `transcript` is the file of turns, timed or not, that lies beside the sound. A Kaldi data directory
    lists many recordings at once, so it gives `turns` instead.
    """

    id: str
    paths: tuple[Path, ...]
    transcript: Path | None = None
    turns: tuple[Turn, ...] = ()

    @property
    def files(self) -> tuple[Path, ...]:
        return (*self.paths, self.transcript) if self.transcript else self.paths
