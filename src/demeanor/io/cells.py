"""What the text in a cell means: a name, a number or a time."""

import datetime
import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import cache, partial

MISSING = frozenset(
    {"", "na", "n/a", "#n/a", "n.a.", "<na>", "nan", "null", "#null!", ".", "-", "–", "missing"}
)
SUMMARY = re.compile(r"(totals?|sum|means?|average|median|sd):?", re.IGNORECASE)
"""What heads a row that a spreadsheet's user adds to sum up the others."""
FORMULA = re.compile(r"[\s']*[=+\-@]")
"""Text that a spreadsheet would run, or that would be taken for such text guarded. CSV adds one apostrophe to it."""
SENTENCE = re.compile(r"[.?!…,\u3002\uff1f\uff01]$|(?:\S*\w\S* +){4}|[\u3040-\u9fff]{9}")
UNITS = {"ms": 0.001, "msec": 0.001, "milliseconds": 0.001, "min": 60.0, "minutes": 60.0}
UNITS |= dict.fromkeys(("s", "ss", "sf", "sec", "secs", "seconds"), 1.0)

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]?\d(?:[.,]\d+)?)")
# Datavyu puts a colon before the milliseconds.
_MILLISECONDS = re.compile(r"(?<=\d:\d\d:\d\d):(?=\d{3}$)")


def words(header: str) -> list[str]:
    """The lower-case words of a header: `CoderID` and `coder_id` both give coder, id."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold())


def plain(header: str) -> str:
    """A header without its case, spaces and punctuation."""
    return "".join(words(header))


def are_labels(texts: Sequence[str]) -> bool:
    """Whether they could come from a coding scheme: short, not sentences, and few once there are enough to tell."""
    distinct = set(texts)
    if len(distinct) > max(10, min(len(texts) / 2, 5 * len(texts) ** 0.25 + 10)):
        return False
    # Even a long label is one if it recurs.
    sentences = sum(bool(SENTENCE.search(text)) for text in texts)
    return 3 * sentences < len(texts) or (
        4 * len(distinct) <= len(texts) and not any("?" in t for t in distinct)
    )


def to_number(cell: str) -> float:
    """A finite number with a decimal point or comma; NaN for anything else."""
    cell = cell.replace("−", "-")
    number = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan
    return number if math.isfinite(number) else math.nan


def unclear(cells: Collection[str]) -> set[str]:
    """The cells like `1,250`, where others in their column suggest that the comma marks thousands."""
    doubtful = {cell for cell in cells if "," in cell and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell)}
    if not doubtful or any(re.fullmatch(r"-?\d+,\d+", cell) for cell in cells if cell not in doubtful):
        return set()
    return doubtful if any(re.fullmatch(r"\d+\.\d+|\d{3}", cell) for cell in cells) else set()


def to_seconds(cell: str, *, unit: float = 1.0) -> float:
    """`h:mm:ss`, `mm:ss`, or a number of `unit` seconds; NaN for anything else."""
    if clock := _CLOCK.fullmatch(_MILLISECONDS.sub(".", cell)):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + to_number(clock[3])
    return round(to_number(cell) * unit, 9)


def unit_of(header: str) -> float | None:
    """The seconds in the unit that a header names."""
    return next((UNITS[word] for word in words(header) if word in UNITS), None)


def to_times(header: str, cells: Iterable[str], *, unit: float = 1.0) -> list[float]:
    """`to_seconds` for a column. A unit in its header, as in `start (ms)`, overrides `unit`."""
    return list(map(cache(partial(to_seconds, unit=unit_of(header) or unit)), cells))


def to_text(value: object) -> str:
    """A typed value as a person would write it: 42.0 is `42`, and a missing value is blank."""
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return "" if value is None else str(value)


def cleaned(cell: str) -> str:
    """Without the space around it, or the apostrophe that guards a formula."""
    cell = unicodedata.normalize("NFC", cell).strip().strip("\ufeff\u200b")
    return cell[1:].strip() if cell.startswith("'") and FORMULA.match(cell, 1) else cell
