"""What has been worked out from each recording, kept so that nothing is worked out twice.

It is derived from confidential audio, so it lives in a folder that only its owner can open.
"""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from demeanor.core.errors import DemeanorError
from demeanor.core.frames import Frames
from demeanor.core.keys import key_of
from demeanor.io.atomic import write_shared
from demeanor.io.homes import derived_home

_DEFAULT_GB = 20


class CacheUsage(NamedTuple):
    folder: Path
    megabytes: float
    limit_megabytes: float


@dataclass(frozen=True)
class Cache:
    folder: Path

    @classmethod
    def open(cls) -> Self:
        """In DEMEANOR_CACHE if that is set."""
        return cls(derived_home())

    def holds(self, key: str) -> bool:
        """Whether `data` has this key."""
        return (self.folder / f"{key}.json").exists()

    def checkpoint(self, *identity: object) -> Path:
        """Where a training run with these data and settings keeps its progress."""
        return self.folder / f"{key_of(*identity)}.checkpoint"

    def data(self, key: str, compute: Callable[[], Any]) -> Any:
        """JSON-ready data, computed only if it is not here."""
        path = self.folder / f"{key}.json"
        with suppress(FileNotFoundError, ValueError):
            os.utime(path)
            return json.loads(path.read_bytes())
        text = json.dumps(compute())
        write_shared(path, text.encode())
        return json.loads(text)

    def frames(self, key: str, compute: Callable[[], Frames]) -> Path:
        """The file that holds these frames, for `StoredFrames`."""
        path = self.folder / f"{key}.safetensors"
        with suppress(FileNotFoundError, SafetensorError), safe_open(path, "np"):
            os.utime(path)
            return path
        frames = compute()
        arrays = {name: getattr(frames, name).copy() for name in ("values", "start", "end")}
        write_shared(path, save(arrays, {"columns": " ".join(frames.columns)}))
        return path

    def usage(self) -> CacheUsage:
        return CacheUsage(
            self.folder, sum(stat.st_size for _, stat in self._files()) / 1e6, _limit_bytes() / 1e6
        )

    def trim(self, *, used_before: float, limit: float | None = None) -> None:
        """Delete the least recently used files down to the limit, sparing any used since `used_before`."""
        files = sorted(self._files(), key=lambda file: file[1].st_mtime)
        excess = sum(stat.st_size for _, stat in files) - (_limit_bytes() if limit is None else limit)
        for path, stat in files:
            if excess < 0 or stat.st_mtime >= used_before:
                return
            # Another run may have removed it or, on Windows, have it open.
            with suppress(FileNotFoundError, PermissionError):
                path.unlink()
                excess -= stat.st_size

    def _files(self) -> Iterator[tuple[Path, os.stat_result]]:
        for path in self.folder.iterdir():
            # Another run may be trimming too.
            with suppress(FileNotFoundError):
                yield path, path.stat()


@dataclass(frozen=True, eq=False)
class StoredFrames(Mapping[str, Frames]):
    """Primitives by encoder, read when asked for, so that a study of any size fits in memory."""

    paths: Mapping[str, Path]

    def __getitem__(self, encoder: str) -> Frames:
        return _read_frames(self.paths[encoder])

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


# The stretches of one recording ask for the same few files in a row. A name is a hash, so none goes stale.
@lru_cache(maxsize=4)
def _read_frames(path: Path) -> Frames:
    with safe_open(path, "np") as file:
        values, start, end = map(file.get_tensor, ("values", "start", "end"))
        values.flags.writeable = False
        return Frames(values, start, end, tuple(file.metadata()["columns"].split()))


def cache(*, clear: bool = False) -> CacheUsage:
    """Where the cache is and how large, after emptying it if `clear`."""
    store = Cache.open()
    if clear:
        store.trim(used_before=float("inf"), limit=0)
    return store.usage()


def _limit_bytes() -> float:
    try:
        return float(os.environ.get("DEMEANOR_CACHE_GB", _DEFAULT_GB)) * 1e9
    except ValueError:
        raise DemeanorError("DEMEANOR_CACHE_GB is not a number.", "Set it to a size such as 20.") from None
