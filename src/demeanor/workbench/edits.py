"""Changing rows of a study's plain files, with a history by which any change can be undone."""

import json
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from demeanor.core.errors import DemeanorError
from demeanor.core.workbench import SETTINGS
from demeanor.io.atomic import replacing
from demeanor.io.cells import cleaned, plain
from demeanor.io.exports import write_table
from demeanor.io.tables import read_table
from demeanor.listening.sound import stamp
from demeanor.workbench.folder import Folder, remembered

Row = dict[str, str]
Change = dict[str, Any]
_HISTORY, _ORIGINALS = "history.jsonl", "originals"


class Conflict(DemeanorError):
    """What a tab wants to change is no longer as that tab saw it."""


def expect(as_seen: bool) -> None:
    if not as_seen:
        problem = "Another tab or program has changed this since, so nothing was saved."
        raise Conflict(problem, "Look at it again.")


@contextmanager
def editing(folder: Folder) -> Iterator[Folder]:
    """Yield the folder afresh, while no other request can change it. The first time, this makes it a study."""
    guessed = {} if folder.own.is_dir() else folder.settings
    folder.own.mkdir(exist_ok=True)
    with FileLock(folder.own / ".lock"):
        if guessed and not (folder.path / SETTINGS).exists():
            write_table(pd.DataFrame(guessed.items(), columns=["option", "value"]), folder.path / SETTINGS)
        yield Folder(folder.path)


def rows_in(path: Path, slot: Mapping[str, str]) -> list[Row]:
    """The rows that have each of the `slot`'s values."""
    return [row for row in _read(path)[1] if _fits(row, slot)]


def put(
    folder: Folder, path: Path, slot: Row, rows: Sequence[Row], said: str, undoes: int | None = None
) -> None:
    """Make `rows` the only ones in that `slot`, and leave every other row and column as it is."""
    headers, old = _read(folder.inside(path))
    file = path.relative_to(folder.path).as_posix()
    slot, rows = _cleaned(slot), [_cleaned(slot | row) for row in rows]
    was, others = [row for row in old if _fits(row, slot)], [row for row in old if not _fits(row, slot)]
    if was == rows:
        return
    # A lab's own file may have a layout that writing it again would not keep.
    if old and not path.is_relative_to(folder.own) and all(each["file"] != file for each in history(folder)):
        with replacing(folder.own / _ORIGINALS / file) as original:
            shutil.copy(path, original)
    at = old.index(was[0]) if was else len(old)
    headers |= {name: name for row in (slot, *rows) for name in row if name not in headers}
    table = pd.DataFrame([*others[:at], *rows, *others[at:]], columns=list(headers), dtype=str)
    write_table(table.fillna("").rename(columns=headers), path)
    change = {"time": time.strftime("%Y-%m-%d %H:%M"), "said": said, "undoes": undoes}
    line = json.dumps(change | {"file": file, "slot": slot, "was": was, "now": rows}, ensure_ascii=False)
    with (folder.own / _HISTORY).open("a", encoding="utf-8") as log:
        # On a line of its own, even after one that a crash cut short.
        log.write(f"\n{line}")


def undo(folder: Folder, *, number: int) -> None:
    """Itself a change, which can be undone in turn."""
    expect(number in range(len(history(folder))))
    change = history(folder)[number]
    path = folder.inside(folder.path / change["file"])
    expect(_filled(change["now"]) == _filled(rows_in(path, change["slot"])))
    put(folder, path, change["slot"], change["was"], f"Undid: {change['said']}", undoes=number)


def history(folder: Folder) -> list[Change]:
    """Oldest first."""

    def read() -> Iterator[Change]:
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError):
                yield json.loads(line)

    return remembered("history", stamp(path := folder.own / _HISTORY), lambda: list(read()))


def recent(folder: Folder, most: int) -> list[Change]:
    """The changes that still stand, newest first, each with its `number`."""
    standing, undone = [], set()
    for number, change in reversed(list(enumerate(history(folder)))):
        if number in undone:
            continue
        undone.add(change["undoes"])
        standing.append({"number": number, **{name: change[name] for name in ("time", "said", "undoes")}})
        if len(standing) == most:
            break
    return standing


def _fits(row: Row, slot: Mapping[str, str]) -> bool:
    return slot.items() <= row.items()


def _cleaned(row: Row) -> Row:
    return {name: cleaned(cell) for name, cell in row.items()}


def _filled(rows: Sequence[Row]) -> list[Row]:
    return [{name: cell for name, cell in row.items() if cell} for row in rows]


def _read(path: Path) -> tuple[Row, list[Row]]:
    """Each column's header as the file spells it, and the rows, by their columns' plain names."""
    if not path.exists():
        return {}, []
    table = read_table(path, lambda header: plain(header) in ("recording", "option"))
    names = [plain(h) if table.find(plain(h)) == h and plain(h) else h for h in table.columns]
    rows = [dict(zip(names, cells, strict=True)) for cells in zip(*table.columns.values(), strict=True)]
    return dict(zip(names, table.columns, strict=True)), rows
