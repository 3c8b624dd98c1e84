"""Praat's TextGrid, in its long and short forms."""

import re
from collections.abc import Iterator
from pathlib import Path

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turn
from demeanor.io.cells import to_number
from demeanor.io.text import read_text
from demeanor.io.turns.source import TurnFile
from demeanor.io.turns.tiers import Tier

# Both forms are the same run of strings and free-standing numbers; all else is commentary.
_TOKEN = re.compile(r'"((?:[^"]|"")*+)"|![^\n]*|(?<![^\s=])([-+]?[\d.]+(?:[eE][-+]?\d+)?)(?!\S)')
_SAVE_AGAIN = "In Praat, choose Save as text file."


class _Tokens:
    def __init__(self, path: Path) -> None:
        self._name = path.name
        self._text = read_text(path, RecordingError)
        self._matches = (match for match in _TOKEN.finditer(self._text) if match.lastindex)

    def string(self) -> str:
        return self._next(1, "a label in quotes").replace('""', '"')

    def number(self) -> float:
        return to_number(self._next(2, "a number"))

    def count(self) -> range:
        number = self.number()
        return range(int(min(number, len(self._text))) if number > 0 else 0)

    def finish(self) -> None:
        if extra := next(self._matches, None):
            raise self._unexpected(extra, "the end of the file")

    def _next(self, group: int, expected: str) -> str:
        if (match := next(self._matches, None)) is None:
            raise RecordingError(f"{self._name} is truncated, or is not a TextGrid.", _SAVE_AGAIN)
        if match.lastindex != group:
            raise self._unexpected(match, expected)
        return match[group]

    def _unexpected(self, match: re.Match[str], expected: str) -> RecordingError:
        line = self._text.count("\n", 0, match.start()) + 1
        return RecordingError(
            f"{self._name}, line {line}: a TextGrid should have {expected} here.", _SAVE_AGAIN
        )


def read_textgrid(file: TurnFile) -> list[Tier]:
    path = file.path
    tokens = _Tokens(path)
    if not tokens.string().startswith("ooTextFile") or tokens.string() != "TextGrid":
        raise RecordingError(f"{path.name} is not a TextGrid.", _SAVE_AGAIN)
    tokens.number(), tokens.number()
    tiers = []
    for _ in tokens.count():
        kind, name = tokens.string(), tokens.string()
        tokens.number(), tokens.number()
        labels: list[Turn] = []
        for index in tokens.count():
            start = tokens.number()
            end = tokens.number() if kind == "IntervalTier" else start
            if (text := tokens.string()).strip():
                place = f"{path.name}, tier {name!r}, interval {index + 1}"
                labels += file.turn(place, max(start, 0), max(end, 0), "", text)
        tiers.append(Tier(" ".join(name.split()), "", labels))
    tokens.finish()
    return tiers


def format_textgrid(tiers: list[Tier], seconds: float) -> str:
    seconds = max([seconds, *(tier.labels[-1].end for tier in tiers if tier.labels)])
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += ["xmin = 0", f"xmax = {seconds:.3f}", "tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, tier in enumerate(tiers, 1):
        intervals = list(_with_gaps(tier.labels, round(seconds, 3)))
        fields = [
            'class = "IntervalTier"',
            f"name = {_quoted(tier.name)}",
            "xmin = 0",
            f"xmax = {seconds:.3f}",
        ]
        fields.append(f"intervals: size = {len(intervals)}")
        for index, (start, end, text) in enumerate(intervals, 1):
            fields += [f"intervals [{index}]:", f"    xmin = {start:.3f}", f"    xmax = {end:.3f}"]
            fields.append(f"    text = {_quoted(text)}")
        lines += [f"    item [{number}]:", *(f"        {field}" for field in fields)]
    return "\n".join(lines) + "\n"


def _with_gaps(labels: list[Turn], seconds: float) -> Iterator[tuple[float, float, str]]:
    clock = 0.0
    for start, end, _, text in labels:
        if start > clock:
            yield clock, start, ""
        yield start, end, text
        clock = end
    if seconds > clock:
        yield clock, seconds, ""


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
