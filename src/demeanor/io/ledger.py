"""Which files of an output folder demeanor wrote, known by their hashes so that the folder can be copied."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from demeanor.core.keys import file_key
from demeanor.io.atomic import write_shared

PREFIX = ".demeanor"


class Entry(NamedTuple):
    """`key` is of what the file was made from. It is ours if it still has this `stamp`, or one of the `hashes`."""

    key: str | None = None
    stamp: tuple[int, int] = (0, 0)
    hashes: tuple[str, ...] = ()

    @classmethod
    def of(cls, path: Path, key: str | None) -> Self:
        return cls(key, _stamp(path), (file_key(path),))


@dataclass
class Ledger:
    """One command's files.

    A `shared` run has a ledger of its own, so that its files are known to hold no audio, words or paths.
    """

    path: Path
    entries: dict[str, Entry] = field(default_factory=dict)

    @classmethod
    def of(cls, folder: Path, command: str, *, shared: bool = False) -> Self:
        return cls.read(folder / f"{PREFIX}-{command}{'.shared' if shared else ''}.json")

    @classmethod
    def all_in(cls, folder: Path) -> list[Self]:
        return list(map(cls.read, sorted(folder.glob(f"{PREFIX}-*.json"))))

    @classmethod
    def read(cls, path: Path) -> Self:
        """Without names that lead out of its folder. A damaged ledger claims nothing."""
        try:
            entries = {
                name: Entry(key, (size, time), tuple(hashes))
                for name, (key, size, time, *hashes) in json.loads(path.read_bytes()).items()
                if not Path(name).anchor and ".." not in Path(name).parts
            }
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError, AttributeError):
            return cls(path)
        return cls(path, entries)

    @property
    def shared(self) -> bool:
        return self.path.name.endswith(".shared.json")

    def wrote(self, name: str) -> bool:
        """Whether the file is there, just as this command wrote it."""
        entry, path = self.entries.get(name), self.path.parent / name
        return bool(
            entry and path.is_file() and (entry.stamp == _stamp(path) or file_key(path) in entry.hashes)
        )

    def save(self) -> None:
        rows = {name: [key, *stamp, *hashes] for name, (key, stamp, hashes) in self.entries.items()}
        write_shared(self.path, json.dumps(rows).encode())


def _stamp(path: Path) -> tuple[int, int]:
    stat = path.stat()
    return stat.st_size, stat.st_mtime_ns
