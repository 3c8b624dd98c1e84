"""The rows of a text table or a data frame, and which of them is the header."""

import csv
import io
import itertools
import re
import statistics
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from demeanor.core.errors import DemeanorError
from demeanor.io.cells import cleaned, to_text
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
        header = find_header(top_rows(enumerate(rows)), is_key)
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


def top_rows(rows: Iterable[Row]) -> list[Row]:
    return list(itertools.islice((row for row in rows if "".join(row[1]).strip()), _HEADER_WITHIN))


def find_header(top: list[Row], is_key: IsKey) -> _Header:
    """The first row with a key, preferring one as wide as the rows around it, which a title is not."""
    rows = []
    for line, cells in top:
        names = [" ".join(cleaned(cell).split()) for cell in cells]
        while names and not names[-1]:
            names.pop()
        rows.append(_Header(line, names, any(name and is_key(name) for name in names)))
    width = max(statistics.median_high([len(row.cells) for row in some] or [0]) for some in (rows, rows[-5:]))
    return max(rows, key=lambda row: (row.keyed, len(row.cells) >= width), default=_Header(0, [], False))
