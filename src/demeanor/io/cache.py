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

import numpy as np
from safetensors.numpy import load, save

from demeanor.core.errors import DemeanorError
from demeanor.core.frames import Frames
from demeanor.core.keys import key_of
from demeanor.io.atomic import read_checked, write_checked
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

    def checkpoint(self, *identity: object) -> Path:
        """Where a training run with these data and settings keeps its progress."""
        return self.folder / f"{key_of(*identity)}.checkpoint"

    def get(self, key: str) -> Any:
        """What `data` keeps under this key, or None."""
        content = self._read(f"{key}.json")
        return None if content is None else json.loads(content)

    def put(self, key: str, data: object) -> Any:
        """Keep JSON-ready data, and return it as `get` will."""
        text = json.dumps(data)
        write_checked(self.folder / f"{key}.json", text.encode())
        return json.loads(text)

    def data(self, key: str, compute: Callable[[], Any]) -> Any:
        """JSON-ready data, computed only if it is not here."""
        kept = self.get(key)
        return self.put(key, compute()) if kept is None else kept

    def has_frames(self, key: str) -> bool:
        return self._read(f"{key}.frames") is not None

    def put_frames(self, key: str, frames: Frames) -> None:
        arrays = {name: getattr(frames, name).copy() for name in ("values", "start", "end")}
        columns = np.frombuffer("\n".join(frames.columns).encode(), np.uint8)
        write_checked(self.folder / f"{key}.frames", save(arrays | {"columns": columns}))

    def _read(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError):
            os.utime(self.folder / name)
        return read_checked(self.folder / name)

    def usage(self) -> CacheUsage:
        return CacheUsage(
            self.folder, sum(stat.st_size for _, stat in self._files()) / 1e6, _limit_bytes() / 1e6
        )

    def trim(self, *, used_before: float, limit: float | None = None) -> None:
        """Delete the least recently used files down to the limit, sparing any used since `used_before`.

        Turns and words go last, as they are small and slow to find.
        """
        files = sorted(self._files(), key=lambda file: (file[0].suffix == ".json", file[1].st_mtime))
        excess = sum(stat.st_size for _, stat in files) - (_limit_bytes() if limit is None else limit)
        for path, stat in files:
            if excess < 0 or stat.st_mtime >= used_before:
                continue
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

    cache: Cache
    keys_by_encoder: Mapping[str, str]

    def __getitem__(self, encoder: str) -> Frames:
        return _read_frames(self.cache, self.keys_by_encoder[encoder])

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys_by_encoder)

    def __len__(self) -> int:
        return len(self.keys_by_encoder)


# The stretches of one recording ask for the same few files in a row. A key is a hash, so none goes stale.
@lru_cache(maxsize=8)
def _read_frames(cache: Cache, key: str) -> Frames:
    if (content := read_checked(cache.folder / f"{key}.frames")) is None:
        raise DemeanorError("The cache was emptied or damaged during this run.", "Run it again.")
    arrays = load(content)
    arrays["values"].flags.writeable = False
    return Frames(arrays["values"], arrays["start"], arrays["end"], _names(arrays["columns"].tobytes()))


@lru_cache
def _names(lines: bytes) -> tuple[str, ...]:
    return tuple(lines.decode().splitlines())


def _limit_bytes() -> float:
    try:
        return float(os.environ.get("DEMEANOR_CACHE_GB", _DEFAULT_GB)) * 1e9
    except ValueError:
        raise DemeanorError("DEMEANOR_CACHE_GB is not a number.", "Set it to a size such as 20.") from None
