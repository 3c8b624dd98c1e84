"""Reading the cells that hold ratings."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from demeanor.io.cells import MISSING, to_number

# A survey's choice text, such as `7 - extremely` or `1 (not at all)`.
_LABELLED = re.compile(r"([+-]?\d+)\s*[-–=:(]\s*(?!or\b|to\b)[^\W\d][^\d]*")


class Values:
    """Turns cells into ratings, given the lab's own marks for a missing one."""

    def __init__(self, missing: Sequence[str]) -> None:
        self._marks = MISSING | {str(mark).strip().casefold() for mark in missing}
        self._numbers = {to_number(mark) for mark in self._marks}

    def parse(self, cell: str) -> float | None:
        """NaN if missing, and None if the cell is not a number."""
        labelled = _LABELLED.fullmatch(cell)
        number = to_number(labelled[1] if labelled else cell)
        if math.isnan(number):
            return math.nan if cell.casefold() in self._marks else None
        return math.nan if number in self._numbers else number

    def is_missing(self, cell: str) -> bool:
        return (value := self.parse(cell)) is not None and math.isnan(value)

    def hold_ratings(self, cells: Sequence[str]) -> bool:
        """Whether at least half of the filled cells are numbers, and they do not look like ids."""
        filled = {cell: count for cell, count in Counter(cells).items() if not self.is_missing(cell)}
        numbers = sum(count for cell, count in filled.items() if self.parse(cell) is not None)
        ids = all(re.fullmatch(r"\d{3,}", cell) for cell in filled) and any(cell[0] == "0" for cell in filled)
        return numbers > 0 and 2 * numbers >= sum(filled.values()) and not ids
