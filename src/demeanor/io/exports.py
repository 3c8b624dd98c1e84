"""Tables out to spreadsheets and statistics packages."""

import io
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.io.atomic import replacing
from demeanor.io.cells import FORMULA, to_text

_BLOCK = 50_000
_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_575, 16_384
_SPSS_KEYWORDS = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
_SPSS_NAME_BYTES = 58


def write_table(table: pd.DataFrame, path: Path, *, labels: Mapping[str, str] | None = None) -> None:
    """Write .csv, .xlsx or .sav, whole or not at all, without the index. Text stays text in each.

    `labels` describes columns, and becomes SPSS's variable labels.
    """
    writers: dict[str, Callable[[Path], None]] = {
        ".csv": lambda draft: _write_csv(table, draft),
        ".xlsx": lambda draft: _write_xlsx(table, draft),
        ".sav": lambda draft: _write_sav(table, draft, labels or {}),
    }
    if (write := writers.get(path.suffix.lower())) is None:
        raise StudyError(f"A table cannot be written as {path.name}.", f"Use {', '.join(writers)}.")
    with replacing(path) as draft:
        write(draft)


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    # The byte-order mark is how Excel knows UTF-8, and only text beyond ASCII needs it.
    texts = [table.columns, *(column.unique() for _, column in table.select_dtypes(exclude="number").items())]
    ascii_only = all(str(text).isascii() for values in texts for text in values)
    with path.open("w", encoding="utf-8" if ascii_only else "utf-8-sig", newline="") as file:
        file.write(",".join(_csv_cell(str(name)) for name in table.columns) + "\n")
        for start in range(0, len(table), _BLOCK):
            columns = [_csv_cells(column) for _, column in table.iloc[start : start + _BLOCK].items()]
            file.write("\n".join(map(",".join, zip(*columns, strict=True))) + "\n")


def _csv_cells(column: pd.Series) -> list[str]:
    """Each distinct value is formatted once, and a number with the fewest digits that read back exactly."""
    codes, distinct = pd.factorize(column)
    if column.dtype == np.float32:
        cells = distinct.to_numpy().astype(str).tolist()
    else:
        cells = list(map(str if pd.api.types.is_numeric_dtype(column) else _csv_cell, distinct.tolist()))
    return list(np.array([*cells, ""], dtype=object)[codes])


def _csv_cell(value: object) -> str:
    text = f"'{value}" if isinstance(value, str) and FORMULA.match(value) else to_text(value)
    # A spreadsheet in a decimal-comma locale splits at a bare semicolon, and would run what follows.
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def _write_xlsx(table: pd.DataFrame, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell

    if len(table) > _EXCEL_ROWS or len(table.columns) > _EXCEL_COLUMNS:
        raise StudyError(
            f"A table of {len(table):,} by {table.shape[1]:,} is too large for Excel.", "Write it as .csv."
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if value is None or (isinstance(value, int | float) and np.isfinite(value)):
            return value
        text = Cell(sheet, 1, 1, ILLEGAL_CHARACTERS_RE.sub(" ", str(value)))
        text.data_type, text.number_format = "s", "@"
        return text

    sheet.append([cell(str(name)) for name in table.columns])
    plain = _as_doubles(table)
    for row in plain.astype(object).where(plain.notna(), None).itertuples(index=False):
        sheet.append(list(map(cell, row)))
    # In memory first, as a zip file that meets a full disk prints a traceback of its own.
    book.save(content := io.BytesIO())
    path.write_bytes(content.getvalue())


def _write_sav(table: pd.DataFrame, path: Path, labels: Mapping[str, str]) -> None:
    import pyreadstat

    headers = [str(name) for name in table.columns]
    columns = {}
    for name, (_, column) in zip(_spss_names(headers), _as_doubles(table).items(), strict=True):
        numeric = pd.api.types.is_numeric_dtype(column)
        columns[name] = column.astype(float) if numeric else column.astype(str).fillna("").astype(object)
    described = [labels.get(header, header).encode()[:255].decode(errors="ignore") for header in headers]
    whole = [name for name, dtype in zip(columns, table.dtypes, strict=True) if dtype.kind in "iub"]
    measures = {name: "scale" if column.dtype == float else "nominal" for name, column in columns.items()}
    try:
        pyreadstat.write_sav(
            pd.DataFrame(columns),
            path,
            column_labels=[*described],
            variable_format=dict.fromkeys(whole, "F8.0"),
            variable_measure=measures,
        )
    except pyreadstat.ReadstatError as error:
        remedy = "Check that the disk is not full, or do without --export sav."
        raise StudyError(f"An SPSS file could not be written: {error}.", remedy) from error


def _as_doubles(table: pd.DataFrame) -> pd.DataFrame:
    """Widen float32 by way of its digits, so that 0.1 does not become 0.10000000149."""
    singles = table.select_dtypes(np.float32)
    return table.assign(
        **{str(name): column.to_numpy().astype(str).astype(float) for name, column in singles.items()}
    )


def _spss_names(headers: Iterable[str]) -> list[str]:
    """Names that SPSS allows: a letter, then letters, digits and underscores, distinct in any case."""
    names: dict[str, str] = {}
    for header in headers:
        stem = re.sub(r"\W+", "_", header).encode()[:_SPSS_NAME_BYTES].decode(errors="ignore").strip("_")
        name = stem = stem if stem[:1].isalpha() and stem.casefold() not in _SPSS_KEYWORDS else f"v{stem}"
        copy = 1
        while name.casefold() in names:
            name = f"{stem}_{(copy := copy + 1)}"
        names[name.casefold()] = name
    return list(names.values())
