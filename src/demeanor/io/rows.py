"""The rows of a text table or a data frame, and the columns under their header."""

import csv
import io
import itertools
import re
import statistics
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from demeanor.core.errors import DemeanorError
from demeanor.io.cells import cleaned, to_text
from demeanor.io.extent import MAX_CELLS
from demeanor.io.text import read_text

if TYPE_CHECKING:
    import pandas as pd

Row = tuple[int, list[str]]
"""A line number and its cells."""
IsKey = Callable[[str], bool]

_HEADER_WITHIN = 50
_BARE_QUOTE = re.compile(r'(?:^|\t)"(?!(?:[^"\t]|"")*+"(?:\t|$))', re.MULTILINE)


def frame_rows(frame: "pd.DataFrame") -> Iterator[Row]:
    frame = frame.reset_index(drop=not any(name and name not in frame for name in frame.index.names))
    values = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return enumerate((list(map(to_text, row)) for row in [list(frame.columns), *values]), 1)


def text_rows(path: Path, is_key: IsKey, error: type[DemeanorError]) -> Iterator[Row]:
    text = read_text(path, error)

    def fit(delimiter: str) -> tuple[bool, int]:
        rows = csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter, skipinitialspace=True)
        header = find_header(enumerate(rows), is_key)
        return header.keyed, len(header.cells)

    delimiter = max(",;\t|", key=fit)
    # Tab-separated files leave quotation marks as they are, unless a spreadsheet wrote them.
    bare = delimiter == "\t" and _BARE_QUOTE.search(text)
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, quotechar=None if bare else '"')
    done = 0
    try:
        for cells in reader:
            # A stray quotation mark would swallow the rows below it, so such a record must be flawless.
            if reader.line_num > done + 1:
                next(csv.reader(lines[done : reader.line_num], reader.dialect, strict=True))
            yield done + 1, cells
            done = reader.line_num
    except csv.Error as cause:
        problem = f"{path.name}, line {done + 1}: a quotation mark is not closed, or a cell is very long."
        raise error(problem, "Close it or remove it.") from cause


@dataclass(frozen=True)
class _Header:
    line: int
    cells: list[str]
    keyed: bool


def _top(rows: Iterable[Row]) -> list[Row]:
    return list(itertools.islice((row for row in rows if "".join(row[1]).strip()), _HEADER_WITHIN))


def find_header(table: Iterable[Row], is_key: IsKey) -> _Header:
    """The first row with a key, preferring one as wide as the rows around it, which a title is not."""
    rows = []
    for line, cells in _top(table):
        names = [" ".join(cleaned(cell).split()) for cell in cells]
        while names and not names[-1]:
            names.pop()
        rows.append(_Header(line, names, any(name and is_key(name) for name in names)))
    width = max(statistics.median_high([len(row.cells) for row in some] or [0]) for some in (rows, rows[-5:]))
    return max(rows, key=lambda row: (row.keyed, len(row.cells) >= width), default=_Header(0, [], False))


def to_columns(
    name: str, rows: Iterator[Row], is_key: IsKey, error: type[DemeanorError], lenient: bool = False
) -> tuple[dict[str, list[str]], list[int]]:
    """The cells under each header, and the line of each row."""
    header = find_header(top := _top(rows), is_key)
    if not header.cells:
        raise error(f"{name} is empty.", "Check that it is the right file.")
    width = len(header.cells)
    # Files that were pasted together repeat their header.
    repeat = dict(top)[header.line]
    lines: list[int] = []
    body: list[list[str]] = []
    for line, cells in itertools.chain(top, rows):
        if line <= header.line or cells == repeat or not "".join(cells).strip():
            continue
        if len(cells) != width:
            if lenient and len(cells) > width:
                cells[width - 1] = ", ".join(filter(str.strip, cells[width - 1 :]))
            elif header.keyed and "".join(cells[width:]).strip():
                raise error(
                    f"{name}, line {line}: the row has more cells than the {width} headers.",
                    "Give every column a header, and put quotes around a cell that holds a comma.",
                )
            cells = cells[:width] + [""] * (width - len(cells))
        if len(body) * width > MAX_CELLS:
            raise error(
                f"{name} is too large: the limit is {MAX_CELLS:,} cells.", "Keep only what is needed."
            )
        lines.append(line)
        body.append(cells)

    columns: dict[str, list[str]] = {}
    # A heading such as Wife may span the columns below it.
    above = [cleaned(cell) for cell in dict(top).get(header.line - 1, [])]
    above = above if sum(map(bool, above)) > 1 else []
    for index, title in enumerate(header.cells):
        if title and header.cells.count(title) > 1 and any(above[: header.cells.index(title) + 1]):
            title = "_".join([title, *[cell for cell in above[: index + 1] if cell][-1:]])
        column = list(map(cache(cleaned), (cells[index] for cells in body)))
        if title in columns and title == "Complete?":  # REDCap's labels have one for each form.
            title += f" {index}"
        elif title in columns and header.keyed:
            raise error(f"{name}, line {header.line}: two columns are named {title!r}.", "Rename one.")
        if title or any(column):
            columns[title or f"column {index + 1}"] = column
    return columns, lines
