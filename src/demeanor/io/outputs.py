"""Output folders. A run replaces only what demeanor wrote and nobody edited, and leaves nothing outdated behind."""

import logging
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from demeanor.core.errors import DemeanorError
from demeanor.core.prose import listed
from demeanor.io.atomic import DRAFT, draft_beside, remove_drafts
from demeanor.io.ledger import PREFIX, Entry, Ledger

EDITED = "edited"
log = logging.getLogger(__name__)


class Draft:
    """The files of one run, which wait in `path` until all of them can move to `out`."""

    def __init__(self, path: Path, out: Path, command: str, *, share: bool) -> None:
        self.path, self.out = path, out
        self._before = Ledger.of(out, command, shared=share)
        self._twin = Ledger.of(out, command, shared=not share)
        self._after = Ledger(self._before.path)
        self._keys: dict[str, str] = {}

    def needs(self, name: str, key: str) -> bool:
        """Whether this file must be written. If `out` has it, made from `key` and untouched since, it stays."""
        if self._before.entries.get(name, Entry()).key == key and self._before.wrote(name):
            self._after.entries[name] = self._before.entries[name]
            return False
        self._keys[name] = key
        return True

    def publish(self) -> None:
        """Move the files into `out`: all of them or, if one cannot be moved, none."""
        before, after, written = self._before, self._after, _names_in(self.path)
        check_writable(self.out, written)
        for name in written:
            after.entries[name] = Entry.of(self.path / name, self._keys.get(name))
        ledgers = Ledger.all_in(self.out)
        others = [ledger for ledger in ledgers if ledger.path not in (before.path, self._twin.path)]
        outdated = {*before.entries, *self._twin.entries} - {*after.entries}
        outdated = {name for name in outdated if not any(other.wrote(name) for other in others)}
        displaced = [name for name in sorted({*written, *outdated}) if (self.out / name).exists()]
        edited = [name for name in displaced if not any(ledger.wrote(name) for ledger in ledgers)]
        kept = self.out / EDITED / f"{time.strftime('%Y-%m-%d %H.%M.%S')} {self.path.name[-4:]}"

        # A run that is killed while the files move leaves old ones or new ones, and both must be known as ours.
        both = Ledger(before.path, dict(before.entries))
        for name in written:
            old = before.entries.get(name, Entry())
            both.entries[name] = Entry(None, old.stamp, old.hashes + after.entries[name].hashes)
        both.save()
        _move_all(
            [(self.out / name, (kept if name in edited else self.path / DRAFT) / name) for name in displaced]
            + [(self.path / name, self.out / name) for name in written]
        )
        after.save()
        self._twin.path.unlink(missing_ok=True)
        for folder in {(self.out / name).parent for name in outdated} - {self.out}:
            with suppress(OSError):
                folder.rmdir()
        if edited:
            log.warning(
                "Someone had edited %s, so that was kept in %s. It may hold what you have since removed. "
                "A corrected turn file counts only when it lies beside its recording.",
                listed(edited),
                kept,
            )


@contextmanager
def drafting(folder: Path, command: str, *, share: bool = False) -> Iterator[Draft]:
    """Yield a draft, whose files move into `folder` only once the block has written them all. Runs take turns."""
    from filelock import FileLock

    check_writable(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / f"{PREFIX}.lock"):
        remove_drafts(folder)
        check_writable(folder, share=share)
        # Beside `folder`'s own files, so that moves are atomic. Not from tempfile, whose folders on Windows give
        # their files permissions that shut the rest of the lab out.
        (path := draft_beside(folder / command)).mkdir()
        try:
            draft = Draft(path, folder, command, share=share)
            yield draft
            draft.publish()
        finally:
            shutil.rmtree(path, ignore_errors=True)


@contextmanager
def output_folder(folder: Path, command: str) -> Iterator[Path]:
    """`drafting`, for a command that writes every file each time."""
    with drafting(folder, command) as draft:
        yield draft.path


def check_writable(folder: Path, names: Iterable[str] = (), *, share: bool = False) -> None:
    """Fail now, rather than after an hour's work, if writing `names` would fail or replace someone else's file.

    To `share`, the folder may hold only what a shared run wrote, as anything else would be passed on too.
    """
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    try:
        # Not tempfile, which on Windows goes on trying other names in a folder that it may not write to.
        (probe := draft_beside(existing / "probe")).touch()
        probe.unlink(missing_ok=True)
    except OSError as error:
        raise DemeanorError(
            f"{folder} cannot be written as a folder: {error.strerror}.", "Choose another."
        ) from error
    ledgers = Ledger.all_in(folder)
    ours = {name for ledger in ledgers for name in ledger.entries}
    if theirs := [name for name in names if name not in ours and os.path.lexists(folder / name)]:
        raise DemeanorError(
            f"{folder} holds {listed(theirs)}, which demeanor did not write and will not replace.",
            "Give another folder as --out.",
        )
    for name in _names_in(folder) if share else ():
        if not any(ledger.shared and ledger.wrote(name) for ledger in ledgers):
            raise DemeanorError(
                f"{folder} holds {name}, which may not be fit to share.",
                "Give --share a new folder as --out.",
            )


def final_place(path: Path) -> Path:
    """Where a file in a draft folder will lie."""
    return Path(*(part for part in path.parts if not part.startswith(DRAFT)))


def written_by(command: str, folder: Path) -> set[Path]:
    """What `command` last wrote in `folder`, with the folder of edited files. Empty if it never ran there."""
    names = [name for shared in (False, True) for name in Ledger.of(folder, command, shared=shared).entries]
    return {folder / name for name in [*names, EDITED] if names}


def _names_in(folder: Path) -> list[str]:
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in names if not name.startswith((PREFIX, DRAFT)) and ".DS_Store" not in name)


def _move_all(moves: Iterable[tuple[Path, Path]]) -> None:
    """Windows cannot move a file that Excel has open, and that must not leave old and new results mixed."""
    with ExitStack() as undo:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()
