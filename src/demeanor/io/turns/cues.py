"""Subtitles, and the rows without headers that Audacity and ELAN export."""

import html
import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turn
from demeanor.io.cells import to_seconds
from demeanor.io.text import read_text
from demeanor.io.turns.script import read_lines
from demeanor.io.turns.source import EXPORT_AGAIN, TurnFile, numbered_lines
from demeanor.io.turns.stamps import Line, are_unpadded, seconds_of
from demeanor.io.turns.tiers import Tier, by_speaker

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_MARKUP = re.compile(r"</?(?:[vcibu]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>|\{\\an?\d\}|\[\d+:\d\d:\d\d\]")
_TIMES = re.compile(r"\s*\d+:\d+[\d:.,]*\s*[-–—]+\s*>")


def read_subtitles(file: TurnFile) -> list[Tier]:
    cues = list(_cues(file.path))
    unpadded = are_unpadded(time for _, times, _ in cues for time in times)
    lines = []
    for place, times, said in cues:
        start, end = (seconds_of(time, unpadded=unpadded) for time in times)
        text = html.unescape(_MARKUP.sub("", _VOICE.sub(r"\n[[\1]]", said))).replace("[[]]", "")
        first, *rest = [" ".join(line.split()) for line in text.split("\n") if line.strip()] or [""]
        lines += [Line(place, first, start, end), *(Line(place, line) for line in rest)]
    return by_speaker(read_lines(file, lines))


def _cues(path: Path) -> Iterator[tuple[str, list[str], str]]:
    """Each cue's place, its two times and its text."""
    lines = [line.strip() for line in read_text(path, RecordingError).split("\n")]
    timings = [index for index, line in enumerate(lines) if _TIMES.match(line) or _opens_cue(lines, index)]
    content = [line for line in lines if line]
    if not timings and content and not (content[0].startswith("WEBVTT") and len(content) <= 3):
        raise RecordingError(
            f"{path.name} has no line of times such as 00:01.500 --> 00:03.000.", EXPORT_AGAIN
        )
    for index, following in zip(timings, [*timings[1:], len(lines)], strict=False):
        start, _, rest = lines[index].partition(">")
        body = list(itertools.dropwhile(lambda line: not line, lines[index + 1 : following]))
        if following < len(lines) and body and body[-1].isdigit() and (len(body) > 1 or not lines[index + 1]):
            body.pop()
        said = body[: body.index("")] if "" in body else body
        yield f"{path.name}, line {index + 1}", [start.strip("-–— "), [*rest.split(), ""][0]], "\n".join(said)


def _opens_cue(lines: list[str], index: int) -> bool:
    """Whether an arrow stands where times should, so that a mistyped time is reported, not skipped."""
    return "-->" in lines[index] and (index == 0 or not lines[index - 1] or lines[index - 1].isdigit())


def has_timed_rows(path: Path) -> bool:
    rows = [_row(line) is not None for _, line in itertools.islice(numbered_lines(path), 10)]
    return 2 * sum(rows) >= len(rows) > 0


def read_timed_rows(file: TurnFile) -> list[Tier]:
    """ELAN puts a tier and its participant before the times. Audacity has only text after them."""
    lines, tiers = [], defaultdict[tuple[str, str], list[Turn]](list)
    for place, line in numbered_lines(file.path):
        if row := _row(line):
            names, start, end, text = row
            if names:
                tiers[names[0], names[-1] if len(names) > 1 else ""] += file.turn(place, start, end, "", text)
            else:
                lines.append(Line(place, text, start, end))
        elif not line.startswith(("\\", '"#', "#")):
            file.fault(f"{place}: it lacks a start and an end between tabs.")
    turns = read_lines(file, lines) if lines else []
    # A track that repeats a few short labels marks who speaks, not what is said.
    labels = {turn.text for turn in turns}
    short = all(re.fullmatch(r"\w+([ -]\w+)?", text) for text in labels)
    if short and not any(turn.speaker for turn in turns) and len(labels) <= min(10, len(turns) - 1):
        turns = [turn._replace(speaker=turn.text, text="") for turn in turns]
    return by_speaker(turns) + [Tier(name, speaker, labels) for (name, speaker), labels in tiers.items()]


def _row(line: str) -> tuple[list[str], float, float, str] | None:
    """The names before the times, the start, the end and the text. ELAN may give each time in several notations."""
    cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split(maxsplit=2)
    names = list(itertools.takewhile(lambda cell: math.isnan(to_seconds(cell)), cells))
    times = list(itertools.takewhile(lambda cell: not math.isnan(to_seconds(cell)), cells[len(names) :]))
    if len(times) < 2 or line.startswith("\\") or len(names) > (2 if "\t" in line else 0):
        return None
    rest = [cell for cell in cells[len(names) + len(times) :] if not cell.lower().endswith(".eaf")]
    if not names:
        text = ": ".join(rest) if len(rest) == 2 and all(rest) else " ".join([*times[2:], *rest])
        return [], to_seconds(times[0]), to_seconds(times[1]), text.strip()
    shapes = [re.sub(r"\d", "", cell) for cell in times]
    second = next(
        (cell for cell, shape in zip(times[1:], shapes[1:], strict=True) if shape == shapes[0]), times[1]
    )
    # Whole numbers are milliseconds, and a label that is a number looks like one more time.
    start, end = (to_seconds(cell, unit=1 if shapes[0] else 0.001) for cell in (times[0], second))
    numeric = not rest and len(times) > 2 and times[-1].isdigit() and int(times[-1]) < 100
    return names, start, end, times[-1] if numeric else " ".join(rest)
