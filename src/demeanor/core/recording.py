"""The files that make up one recording."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Recording:
    """Several `paths` are a file per person, all starting at the same moment.

    `transcript` is the file of turns, timed or not, that lies beside the sound.
    """

    id: str
    paths: tuple[Path, ...]
    transcript: Path | None = None
