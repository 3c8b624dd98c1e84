"""How large a workbook is once unpacked, found without unpacking it.

A sheet is read as a full rectangle, so a few bytes that put a cell far away, or repeat it, could fill the memory.
"""

import io
import zipfile
from xml.parsers import expat

MAX_CELLS = 10_000_000
_LETTERS_A_CELL = 32


def check_extent(content: bytes) -> None:
    """Raise `ValueError` if the filled cells of an .xlsx or .ods workbook span more than `MAX_CELLS`."""
    extent = _Extent()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for part in archive.namelist():
            if part == "xl/workbook.bin":
                raise ValueError("it is in Excel's binary format")
            if part == "content.xml" or (part.endswith(".xml") and "sheets/" in part):
                parser = expat.ParserCreate()
                parser.StartElementHandler = extent.meet
                parser.CharacterDataHandler = extent.read if part == "content.xml" else None
                parser.Parse(archive.read(part), True)


def check_cells(n_rows: int, n_columns: int, others: int = 0) -> None:
    if others + n_rows * n_columns > MAX_CELLS:
        raise ValueError(
            f"it reaches row {n_rows:,} and column {n_columns:,}, and the limit is {MAX_CELLS:,} cells in all"
        )


class _Extent:
    """Follows either format's XML. Cells with only a style, which often run to the sheet's end, do not count."""

    def __init__(self) -> None:
        self._others = self._height = self._width = self._row = self._column = 0
        self._rows = self._columns = 1

    def meet(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                letters = (place := attributes.get("r", "")).rstrip("0123456789")
                self._row = int(place[len(letters) :] or self._row)
                self._column = _column_number(letters) or self._column + 1
            case "v" | "is":
                self._fill()
            case "row" | "table-row":
                self._rows = int(attributes.get("table:number-rows-repeated", 1))
                self._row, self._column = int(attributes.get("r", self._row + self._rows)), 0
            case "table-cell" | "covered-table-cell":
                self._columns = int(attributes.get("table:number-columns-repeated", 1))
                self._column += self._columns
                if any("value" in name for name in attributes):
                    self._fill()
            case "s" if "text:c" in attributes:
                self._repeat(int(attributes["text:c"]))
            case "sheetData" | "table":
                self._others += self._height * self._width
                self._height = self._width = self._row = 0

    def read(self, text: str) -> None:
        self._repeat(len(text))

    def _repeat(self, n_letters: int) -> None:
        """Each copy of a repeated cell holds its own text."""
        self._others += n_letters // _LETTERS_A_CELL * self._rows * self._columns
        check_cells(self._height, self._width, self._others)

    def _fill(self) -> None:
        if self._row > self._height or self._column > self._width:
            self._height, self._width = max(self._height, self._row), max(self._width, self._column)
            check_cells(self._height, self._width, self._others)


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters[:4].upper())))
