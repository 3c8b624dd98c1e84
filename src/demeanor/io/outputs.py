"""Output folders, in which a run replaces nothing for good."""

import filecmp
import json
import logging
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from demeanor.core.errors import DemeanorError
from demeanor.io.atomic import replacing

EARLIER = "earlier"
log = logging.getLogger(__name__)


@contextmanager
def output_folder(folder: Path, command: str) -> Iterator[Path]:
    """Yield a draft folder, whose files move into `folder` only once the block has written them all.

    A file that would be overwritten with something else, or that this command wrote last time and not now,
    moves to `earlier/<date and time>/`.
    """
    check_writable(folder)
    folder.mkdir(parents=True, exist_ok=True)
    # Beside `folder`'s own files and one level deep, so that moves are atomic.
    with tempfile.TemporaryDirectory(prefix=f".draft-{command}-", dir=folder) as name:
        yield Path(name)
        _publish(Path(name), folder, _record(folder, command))
    for abandoned in folder.glob(f".draft-{command}-*"):
        shutil.rmtree(abandoned, ignore_errors=True)


def final_place(path: Path) -> Path:
    """Where a file in a draft folder will lie."""
    return Path(*(part for part in path.parts if not part.startswith(".draft-")))


def written_by(command: str, folder: Path) -> set[Path]:
    """What `command` last wrote in `folder`, with the folder of what it replaced. Empty if it never ran there."""
    names = _names(_record(folder, command))
    return {folder / name for name in [*names, EARLIER] if names}


def check_writable(folder: Path) -> None:
    """Fail now, rather than after an hour's work."""
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise DemeanorError(
            f"{folder} cannot be written as a folder: {error.strerror}.", "Choose another."
        ) from error


def _publish(draft: Path, folder: Path, record: Path) -> None:
    names = sorted(path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file())
    archive = folder / EARLIER / f"{time.strftime('%Y-%m-%d %H.%M.%S')} {draft.name[-4:]}"
    for name in sorted({*names, *_names(record)}):
        old, new = folder / name, draft / name
        if ".." in Path(name).parts or Path(name).anchor:
            continue
        if old.exists() and not (new.exists() and filecmp.cmp(old, new, shallow=False)):
            _move(old, archive / name)
        if new.exists():
            _move(new, old)
    if archive.exists():
        log.info("Files that this run replaced were kept in %s", archive)
    with replacing(record) as path:
        path.write_text(json.dumps(names), encoding="ascii")


def _record(folder: Path, command: str) -> Path:
    return folder / f".demeanor-{command}.json"


def _names(record: Path) -> list[str]:
    return list(json.loads(record.read_bytes())) if record.exists() else []


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
