"""Any table, as text cells with the lines that they came from."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from demeanor.core.errors import DemeanorError, StudyError
from demeanor.core.prose import listed
from demeanor.io.cells import plain, to_number, to_times, unclear
from demeanor.io.rows import IsKey, find_header, frame_rows, text_rows, to_columns
from demeanor.io.text import read_bytes
from demeanor.io.word import word_rows
from demeanor.io.workbooks import SPSS, WORKBOOKS, Worksheet, read_spss, read_workbook

if TYPE_CHECKING:
    import pandas as pd

LINES_A_FILE = 10**9


@dataclass(frozen=True)
class Table:
    """Columns of text under their headers. A column with no header is named `column 3`."""

    name: str
    columns: dict[str, list[str]]
    lines: list[int]
    error: type[DemeanorError]
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    """SPSS's value labels, by header and cell."""
    nominal: frozenset[str] = frozenset()
    """The headers that SPSS declares nominal."""
    titles: Mapping[str, str] = field(default_factory=dict)
    """SPSS's variable labels."""
    files: tuple[str, ...] = ()
    """The files that it was gathered from, if several. Each one's lines start `LINES_A_FILE` after the last's."""

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, header: str) -> list[str]:
        return self.columns[self.require(header)]

    def get(self, header: str | None) -> list[str]:
        """The column, or blanks if there is none."""
        return self[header] if header is not None and self.find(header) else [""] * len(self)

    def rows(self, headers: Iterable[str]) -> list[tuple[str, ...]]:
        return list(zip(*(self[header] for header in headers), strict=True))

    def n_distinct(self, headers: Iterable[str]) -> int:
        return len(set(self.rows(headers)))

    def find(self, header: str) -> str | None:
        """The header as the table spells it, whatever its case and punctuation."""
        if header in self.columns:
            return header
        return next((name for name in self.columns if plain(name) == plain(header)), None)

    def require(self, header: str) -> str:
        if (found := self.find(header)) is None:
            raise self.error(
                f"{self.name} has no column {header!r}.", f"Its columns are {listed(self.columns)}."
            )
        return found

    def take(self, rows: Sequence[int]) -> "Table":
        columns = {name: [cells[row] for row in rows] for name, cells in self.columns.items()}
        return replace(self, columns=columns, lines=[self.lines[row] for row in rows])

    def where(self, keep: Sequence[bool]) -> "Table":
        return self if all(keep) else self.take([row for row, kept in enumerate(keep) if kept])

    def adding(self, columns: Mapping[str, list[str]]) -> "Table":
        return replace(self, columns={**self.columns, **columns})

    def without(self, headers: Sequence[str]) -> "Table":
        return replace(
            self, columns={name: cells for name, cells in self.columns.items() if name not in headers}
        )

    def labelled(self, headers: Iterable[str], is_missing: Callable[[str], bool]) -> "Table":
        """With labels in place of numbers, in each of these columns that has a label for every value."""
        columns = {}
        for header in (header for header in map(self.require, headers) if header in self.labels):
            labels = self.labels[header]
            texts = {cell: cell if is_missing(cell) else labels.get(cell) for cell in set(self[header])}
            if None not in texts.values():
                columns[header] = [texts[cell] or "" for cell in self[header]]
        return self.adding(columns)

    def at(self, lines: Iterable[int]) -> str:
        """A place for a message: `a.csv, lines 3, 9`."""
        places = []
        for file, found in itertools.groupby(sorted(set(lines)), lambda line: line // LINES_A_FILE):
            own = [line % LINES_A_FILE for line in found]
            places.append(
                f"{(self.files or [self.name])[file]}, line{'s' * (len(own) > 1)} {listed(own, most=8)}"
            )
        return " and ".join(places[:3])

    def problem(self, row: int, problem: str, remedy: str) -> DemeanorError:
        return self.error(f"{self.at([self.lines[row]])}: {problem}", remedy)

    def numbers(self, header: str) -> list[float]:
        """NaN for a blank."""
        numbers = list(map(cache(to_number), self[header]))
        return self._checked(header, numbers, "a number", "Write it in digits, such as 2.5.")

    def seconds(self, header: str) -> list[float]:
        """NaN for a blank."""
        remedy = "Write it in seconds (75.5) or as minutes and seconds (1:15.5)."
        return self._checked(header, to_times(header, self[header]), "a time", remedy)

    def check_commas(self, header: str) -> None:
        if doubtful := unclear(set(cells := self[header])):
            row = min(map(cells.index, itertools.islice(sorted(doubtful), 20)))
            problem = f"the comma in {cells[row]!r} under {header!r} could mark decimals or thousands."
            raise self.problem(row, problem, "Use one decimal mark in the column, and no thousands marks.")

    def _checked(self, header: str, values: list[float], kind: str, remedy: str) -> list[float]:
        self.check_commas(header)
        for row, (cell, value) in enumerate(zip(self[header], values, strict=True)):
            if cell and math.isnan(value):
                raise self.problem(row, f"{cell!r} under {header!r} is not {kind}.", remedy)
        return values


def read_table(
    source: "Path | pd.DataFrame",
    is_key: IsKey,
    *,
    error: type[DemeanorError] = StudyError,
    lenient: bool = False,
) -> Table:
    """Read CSV, TSV, Excel, OpenDocument, SPSS or Word, leaving out titles and blank rows.

    `is_key` says whether a cell is a header that the table must have; it finds the header row, the
    delimiter and the sheet. The lines of a data frame are those that it would have as CSV.
    With `lenient`, cells beyond the last header belong to it, as where words hold a comma without quotes.
    """
    if not isinstance(source, Path):
        return Table("The table", *to_columns("The table", frame_rows(source), is_key, error), error)
    name, suffix = source.name, source.suffix.lower()
    if suffix in WORKBOOKS + SPSS:
        sheet = _worksheet(source, is_key, error)
        # SPSS numbers its cases from 1, with the names above them.
        columns = to_columns(name, enumerate(sheet.rows, 0 if suffix in SPSS else 1), is_key, error)
        return Table(name, *columns, error, dict(sheet.labels), sheet.nominal, sheet.titles)
    rows = enumerate(word_rows(source, error), 1) if suffix == ".docx" else text_rows(source, is_key, error)
    return Table(name, *to_columns(name, rows, is_key, error, lenient), error)


def gathered(name: str, tables: Mapping[str, Table]) -> Table:
    """Tables by file, one below another. A column is blank in the rows of those that lack it."""
    whole = Table(name, {}, [], StudyError, files=tuple(tables))
    for index, table in enumerate(tables.values()):
        own = {whole.find(header) or header: cells for header, cells in table.columns.items()}
        for header in whole.columns | own:
            if header not in whole.columns:
                whole.columns[header] = [""] * len(whole)
            whole.columns[header] += own.get(header) or [""] * len(table)
        whole.lines.extend(index * LINES_A_FILE + line for line in table.lines)
        whole.labels.update(table.labels)
    return replace(whole, nominal=frozenset().union(*(table.nominal for table in tables.values())))


def _worksheet(path: Path, is_key: IsKey, error: type[DemeanorError]) -> Worksheet:
    content = read_bytes(path, error)
    try:
        sheets = [read_spss(content)] if path.suffix.lower() in SPSS else read_workbook(path, content)
    except Exception as cause:  # Damaged files fail in these libraries with every kind of error.
        remedy = "Copy the table into a new file without a password, or save it as CSV."
        if "encoding" in str(cause):
            remedy = "Open it in SPSS in Unicode mode and save it again, or save it as CSV."
        raise error(f"{path.name} cannot be read as a {path.suffix} file: {cause}.", remedy) from cause
    tables = [sheet for sheet in sheets if find_header(enumerate(sheet.rows), is_key).keyed]
    if len(tables) > 1:
        raise error(
            f"{path.name} has several sheets that could be the table: {listed(s.title for s in tables)}.",
            "Save the right one as a file of its own, or gather their rows in one sheet.",
        )
    return next((sheet for sheet in tables + sheets if sheet.rows), Worksheet("", []))
