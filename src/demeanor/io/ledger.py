"""Which files of an output folder demeanor wrote, known by their hashes so that the folder can be copied."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from demeanor.core.keys import file_key
from demeanor.io.atomic import write_shared

PREFIX = ".demeanor"


@dataclass
class Ledger:
    """One command's files. An entry is the key of what the file was made from, its size, its time, and its hashes.

    A `shared` run has a ledger of its own, so that its files are known to hold no audio, words or paths.
    """

    path: Path
    entries: dict[str, list[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, folder: Path, command: str, *, shared: bool = False) -> Self:
        return cls.read(folder / f"{PREFIX}-{command}{'.shared' * shared}.json")

    @classmethod
    def all_in(cls, folder: Path) -> list[Self]:
        return list(map(cls.read, sorted(folder.glob(f"{PREFIX}-*.json"))))

    @classmethod
    def read(cls, path: Path) -> Self:
        """Without names that lead out of its folder. A damaged ledger claims nothing."""
        try:
            entries = json.loads(path.read_bytes()).items()
        except (FileNotFoundError, NotADirectoryError, ValueError, AttributeError):
            return cls(path)
        return cls(
            path,
            {name: each for name, each in entries if not ((at := Path(name)).anchor or ".." in at.parts)},
        )

    @property
    def shared(self) -> bool:
        return self.path.name.endswith(".shared.json")

    def wrote(self, name: str) -> bool:
        """Whether the file is there, just as this command wrote it."""
        entry, path = self.entries.get(name), self.path.parent / name
        return bool(entry and path.is_file() and (entry[1:3] == stamp(path) or file_key(path) in entry[3:]))

    def save(self) -> None:
        write_shared(self.path, json.dumps(self.entries).encode())


def stamp(path: Path) -> list[int]:
    stat = path.stat()
    return [stat.st_size, stat.st_mtime_ns]
