"""The files that make up one recording."""

from dataclasses import dataclass
from pathlib import Path

from demeanor.core.turns import Turn

Stretch = tuple[float, float]


@dataclass(frozen=True)
class Recording:
    """Several `paths` are a file per person, and none means that there is no sound.

    `transcript` is the file of turns, timed or not, that lies beside the sound, and `others` are any less trusted
    ones. A Kaldi data directory lists many recordings at once, so it gives `turns` instead.
    """

    id: str
    paths: tuple[Path, ...]
    transcript: Path | None = None
    turns: tuple[Turn, ...] = ()
    others: tuple[Path, ...] = ()
    kept: tuple[Stretch, ...] = ()
    """The stretches of its files in which speakers are looked for, if not all."""
    part: tuple[Stretch, ...] = ()
    """Those of them that are this recording, if its files are divided among several."""
    whole: str = ""
    """Then, the id that they share."""

    @property
    def files(self) -> tuple[Path, ...]:
        return (*self.paths, *filter(None, [self.transcript]), *self.others)
