"""Excel, OpenDocument and SPSS files as rows of text."""

import io
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from demeanor.io.cells import to_text
from demeanor.io.extent import check_cells, check_extent

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SPSS = (".sav", ".zsav")


class Worksheet(NamedTuple):
    title: str
    rows: list[list[str]]
    labels: Mapping[str, dict[str, str]] = {}
    nominal: frozenset[str] = frozenset()
    titles: Mapping[str, str] = {}


def read_workbook(path: Path, content: bytes) -> list[Worksheet]:
    """Every visible sheet as it is shown: formulas' saved values, merged cells filled, ids padded."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if content.startswith(b"PK"):
        check_extent(content)
    formats = _formats(content) if path.suffix.lower() in (".xlsx", ".xlsm") else {}
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sees_merges = path.suffix.lower() != ".ods"
    sheets: list[Worksheet] = []
    for about in book.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=sees_merges)
        check_cells(*(sheet.end or (0, 0)), sum(len(row) for other in sheets for row in other.rows))
        rows = [list(map(to_text, row)) for row in sheet.to_python(skip_empty_area=False)]
        for (top, left), (bottom, _) in (sheet.merged_cell_ranges if sees_merges else None) or ():
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        for column, shown in formats.get(about.name, {}).items():
            for row in rows:
                row[column] = _as_shown(row[column], shown)
        sheets.append(Worksheet(about.name, rows))
    return sheets


def _as_shown(cell: str, number_format: str) -> str:
    """Excel stores a typed `0:04` as four minutes, where a person, and a CSV file, mean four seconds."""
    if number_format.isdigit():
        return cell.zfill(len(number_format)) if cell.isdigit() else cell
    clock = re.fullmatch(r"(\d+:\d\d):00", cell)
    return clock[1] if clock else cell


def _formats(content: bytes) -> dict[str, dict[int, str]]:
    """Per sheet, the columns whose format changes what they say: `0042` and `0:04`. Calamine cannot see formats."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        return {
            sheet.title: {
                cell.column - 1: cell.number_format
                for row in sheet.iter_rows(max_row=100)
                for cell in row
                if cell.value is not None and re.fullmatch(r"00+|\[?hh?\]?:mm(;@)?", cell.number_format)
            }
            for sheet in book.worksheets
        }


def read_spss(content: bytes) -> Worksheet:
    """Numbers, with their labels apart. A value declared missing is `NA`."""
    import pyreadstat

    columns, about = pyreadstat.read_sav(io.BytesIO(content), user_missing=True, output_format="dict")
    cells = []
    for name, values in columns.items():
        gaps = [gap for gap in about.missing_ranges.get(name, ()) if isinstance(gap, dict)]
        # SPSS's N format shows a number with leading zeros.
        padded = re.fullmatch(r"N(\d+)(\.0)?", about.original_variable_types[name] or "")
        texts = {value: to_text(value) for value in set(values)}
        for value, text in texts.items():
            if text and any(gap["lo"] <= value <= gap["hi"] for gap in gaps):
                texts[value] = "NA"
            elif text and padded:
                texts[value] = text.zfill(int(padded[1]))
        cells.append([name, *(texts.get(value, "") for value in values)])
    labels = {
        name: {to_text(value): label for value, label in given.items()}
        for name, given in about.variable_value_labels.items()
    }
    nominal = frozenset(name for name in labels if about.variable_measure.get(name) == "nominal")
    titles = {name: title or "" for name, title in about.column_names_to_labels.items()}
    return Worksheet("", list(map(list, zip(*cells, strict=True))), labels, nominal, titles)
