"""Output folders, in which a run replaces nothing for good, and rewrites nothing that is up to date."""

import filecmp
import json
import logging
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from demeanor.core.errors import DemeanorError
from demeanor.io.atomic import draft_beside
from demeanor.io.tables import listed

EARLIER = "earlier"
log = logging.getLogger(__name__)
# For each file that a command wrote: the key of what it was made from, if any, then its size and time.
_Ledger = dict[str, list[Any]]


class Draft:
    """The files of one run, which wait in `path` until all of them can move to `out`."""

    def __init__(self, path: Path, out: Path, command: str) -> None:
        self.path, self.out = path, out
        self._ledger = _ledger_path(out, command)
        self._before = _read_ledger(self._ledger)
        self._kept: _Ledger = {}
        self._keys: dict[str, str] = {}

    def needs(self, name: str, key: str) -> bool:
        """Whether this file must be written. If `out` has it, made from `key` and untouched since, it stays."""
        with suppress(FileNotFoundError):
            if self._before.get(name) == (entry := [key, *_stamp(self.out / name)]):
                self._kept[name] = entry
                return False
        self._keys[name] = key
        return True

    def publish(self) -> None:
        """Move the files into `out`: all of them or, if one cannot be moved, none."""
        written = [path.relative_to(self.path).as_posix() for path in self.path.rglob("*") if path.is_file()]
        changed = {name for name in written if not _same(self.path / name, self.out / name)}
        ledger = self._kept | {
            name: [self._keys.get(name), *_stamp((self.path if name in changed else self.out) / name)]
            for name in written
        }
        others = (path for path in self.out.glob(_ledger_path(self.out, "*").name) if path != self._ledger)
        outdated = set(self._before).difference(ledger, *map(_read_ledger, others))
        displaced = [name for name in sorted(changed | outdated) if (self.out / name).exists()]
        archive = self.out / EARLIER / f"{time.strftime('%Y-%m-%d %H.%M.%S')} {self.path.name[-4:]}"
        (self.path / self._ledger.name).write_text(json.dumps(ledger), encoding="ascii")
        edited = [
            name
            for name in displaced
            if self._before.get(name, [])[1:] not in ([], [*_stamp(self.out / name)])
        ]
        _move_all(
            [(self.out / name, archive / name) for name in displaced]
            + [(self.path / name, self.out / name) for name in [*sorted(changed), self._ledger.name]]
        )
        if displaced:
            log.info("Files that this run replaced were kept in %s", archive)
        if edited:
            log.warning(
                "%s had been changed since the last run, so look there before you delete it. "
                "A corrected turn file counts only when it lies beside its recording.",
                listed(edited, most=3),
            )


@contextmanager
def drafting(folder: Path, command: str) -> Iterator[Draft]:
    """Yield a draft, whose files move into `folder` only once the block has written them all.

    A file that would be overwritten with something else, or that this command wrote last time and not now,
    moves to `earlier/<date and time>/`.
    """
    check_writable(folder)
    # Beside `folder`'s own files, so that moves are atomic. Not from tempfile, whose folders on Windows give
    # their files permissions that shut the rest of the lab out.
    (path := folder / f".draft-{command}-{secrets.token_hex(4)}").mkdir(parents=True)
    try:
        draft = Draft(path, folder, command)
        yield draft
        draft.publish()
    finally:
        shutil.rmtree(path, ignore_errors=True)
    for abandoned in folder.glob(f".draft-{command}-*"):
        shutil.rmtree(abandoned, ignore_errors=True)


@contextmanager
def output_folder(folder: Path, command: str) -> Iterator[Path]:
    """`drafting`, for a command that writes every file each time."""
    with drafting(folder, command) as draft:
        yield draft.path


def final_place(path: Path) -> Path:
    """Where a file in a draft folder will lie."""
    return Path(*(part for part in path.parts if not part.startswith(".draft-")))


def written_by(command: str, folder: Path) -> set[Path]:
    """What `command` last wrote in `folder`, with the folder of what it replaced. Empty if it never ran there."""
    names = _read_ledger(_ledger_path(folder, command))
    return {folder / name for name in [*names, EARLIER] if names}


def check_writable(folder: Path) -> None:
    """Fail now, rather than after an hour's work."""
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    try:
        # Not tempfile, which on Windows goes on trying other names in a folder that it may not write to.
        (probe := draft_beside(existing / "probe")).touch()
        probe.unlink()
    except OSError as error:
        raise DemeanorError(
            f"{folder} cannot be written as a folder: {error.strerror}.", "Choose another."
        ) from error


def _ledger_path(folder: Path, command: str) -> Path:
    return folder / f".demeanor-{command}.json"


def _read_ledger(path: Path) -> _Ledger:
    """Without names that lead out of its folder. A damaged ledger only means that everything is written again."""
    try:
        entries = json.loads(path.read_bytes()).items()
    except (FileNotFoundError, ValueError, AttributeError):
        return {}
    return {name: entry for name, entry in entries if not ((at := Path(name)).anchor or ".." in at.parts)}


def _stamp(path: Path) -> tuple[int, int]:
    stat = path.stat()
    return stat.st_size, stat.st_mtime_ns


def _same(new: Path, old: Path) -> bool:
    return old.exists() and filecmp.cmp(old, new, shallow=False)


def _move_all(moves: Iterable[tuple[Path, Path]]) -> None:
    """Windows cannot move a file that Excel has open, and that must not leave old and new results mixed."""
    with ExitStack() as undo:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()
