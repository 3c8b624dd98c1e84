"""Taking the times out of a transcript's lines, wherever and however they are written."""

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from demeanor.io.cells import to_number, to_seconds

# After the seconds come decimals, f4's tenths, or frames.
_CLOCK = r"\d{1,3}:\d{1,2}(?::\d{1,2}(?:-\d|:\d{2,3})?)?(?:[.,]\d{1,3})?(?![\d:]?\d)"
_TO = r"\s*(?:-{1,2}>|[-–—→/\t]|\bto\b)\s*"
_OPEN, _CLOSE = r"[\[({<#]", r"[\])}>#]"
_TIME = rf"{_CLOCK}|(?<=\[)\d\d\.\d\d(?:\.\d\d)?(?=\])|\d+\.\d+s?(?={_TO}\d)|(?<=[-–>\s])\d+\.\d+s?"
_STAMP = re.compile(
    rf"{_OPEN}(?P<start>{_TIME})(?:{_CLOSE}?{_TO}{_OPEN}?(?P<end>{_TIME}))?{_CLOSE}"
    rf"|(?<![\w:.])(?P<bare_start>{_CLOCK})(?:{_TO}(?P<bare_end>{_CLOCK}))?(?! ?[ap]\.?m\b)"
    rf"|\b(?P<spoken>(?:\d+ hours? )?\d+ minutes?(?: \d+ seconds?)?)(?:{_CLOCK})?$",
    re.IGNORECASE,
)
NAME_END = r"(?:[^\s:?!.,;\[\]…-]|(?<=\s)(?:[A-Z]|[JS]r)\.)"
# What may stand before a stamp as a name: a few words that do not end as speech does.
_HEAD = re.compile(rf"(?:[^\s:?!]+ ){{0,7}}[^\s:?!]*(?:{NAME_END}|\])")
_NUMBER = re.compile(r"(\d{1,5})[.)]?(?:\s+|$)")


class Line(NamedTuple):
    """`text` is without its stamps. The first of them gave `start`, and `end` if it was a range."""

    place: str
    text: str
    start: float | None = None
    end: float | None = None
    before: str = ""
    """The text that stood before that stamp."""
    closing: float | None = None
    """The stamp at the very end of the line."""


def unstamped(lines: Sequence[tuple[str, str]]) -> list[Line]:
    """From each line's place and text. A bare `10:30` is speech, unless such stamps are the file's habit."""
    texts = [text.strip() for _, text in lines]
    numbers = [int(number[1]) for number in map(_NUMBER.match, texts) if number]
    if sum(a < b for a, b in itertools.pairwise(numbers)) >= max(len(texts) / 2, 2):
        texts = [_NUMBER.sub("", text, count=1) if _NUMBER.match(text) else text for text in texts]
    found = [
        [stamp for stamp in _STAMP.finditer(text) if _is_sure(stamp) or _is_placed(stamp)] for text in texts
    ]
    if sum(map(bool, found)) < min(len(texts), max(2, len(texts) / 10)):
        found = [list(filter(_is_sure, stamps)) for stamps in found]
    unpadded = are_unpadded(stamp[0] for stamps in found for stamp in stamps)
    result = [
        _line(place, text, stamps, unpadded)
        for (place, _), text, stamps in zip(lines, texts, found, strict=True)
    ]
    # Subtitles number their cues.
    return [
        line
        for line, following in zip(result, [*result[1:], Line("", "")], strict=False)
        if not (line.text.isdigit() and line.start is None and following.end is not None)
    ]


def are_unpadded(times: Iterable[str]) -> bool:
    return any(re.search(r"\d:\d[:.]", time) for time in times)


def seconds_of(time: str, *, unpadded: bool) -> float:
    """Teams, which pads nothing, counts milliseconds after the point: its 0:0:3.40 is 3.040 s."""
    if ":" not in time:
        return to_number(time.rstrip("s"))
    whole, _, fraction = (
        re.sub(r"(:\d+:\d+):\d\d$", r"\1", time).replace(",", ".").replace("-", ".").partition(".")
    )
    return to_seconds(f"{whole}.{fraction.zfill(3 if unpadded else 1)}" if fraction else whole)


def _is_sure(stamp: re.Match[str]) -> bool:
    return bool(stamp["start"] or "-->" in stamp[0] or (stamp["bare_start"] or "").count(":") > 1)


def _is_placed(stamp: re.Match[str]) -> bool:
    """Whether it opens the line, or goes with a name that does."""
    before, after = stamp.string[: stamp.start()].strip(" \t-–|,"), stamp.string[stamp.end() :]
    named = _HEAD.fullmatch(before.removesuffix(":"))
    return not before or bool(named and (before.endswith(":") or re.match(r"$|:|\t|  | [-–|] ", after)))


def _times(stamp: re.Match[str], unpadded: bool) -> tuple[float, float | None]:
    if spoken := stamp["spoken"]:
        parts = re.findall(r"(\d{1,4}) ([hms])", spoken.lower())
        return sum(int(count) * {"h": 3600, "m": 60, "s": 1}[unit] for count, unit in parts), None
    start, end = stamp["start"] or stamp["bare_start"], stamp["end"] or stamp["bare_end"]
    # QualCoder writes [01.15] for a minute and a quarter.
    start = start if end or ":" in start else start.replace(".", ":")
    return seconds_of(start, unpadded=unpadded), seconds_of(end, unpadded=unpadded) if end else None


def _rejoined(before: str, after: str) -> str:
    """The text on either side of a stamp. One that follows a name does the work of a colon."""
    if not after.strip(": "):
        return before.strip(" :") + (":" if before.endswith(":") or after.startswith(":") else "")
    named = _HEAD.fullmatch(before) and not re.match(r"[^:]{0,40}:", after)
    return f"{before}{': ' if named else ' '}{after}".strip(" :")


def _line(place: str, text: str, stamps: list[re.Match[str]], unpadded: bool) -> Line:
    edges = [0, *(edge for stamp in stamps for edge in stamp.span()), len(text)]
    first, *rest = (text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
    before = re.sub(r"\s[-–|]$", "", first.strip()).strip()
    after = " ".join(re.sub(r"^\s*[-–|](?:\s|$)", "", part).strip() for part in rest).strip()
    joined = _rejoined(before, after) if stamps else before
    # A tab after a name does the work of a colon.
    head, tab, tail = joined.partition("\t")
    joined = f"{head}: {tail}" if tab and _HEAD.fullmatch(head.strip()) else joined
    if not stamps:
        return Line(place, " ".join(joined.split()))
    closing = None if rest[-1].strip() else _times(stamps[-1], unpadded)[0]
    return Line(place, " ".join(joined.split()), *_times(stamps[0], unpadded), before, closing)
