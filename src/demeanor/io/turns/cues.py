"""Subtitles (WebVTT and SRT) and Audacity labels: a start, an end and a line of text."""

import html
import math
import re
from collections.abc import Iterator
from pathlib import Path

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turn
from demeanor.io.cells import to_number, to_seconds
from demeanor.io.text import read_text
from demeanor.io.turns.names import with_names
from demeanor.io.turns.source import EXPORT_AGAIN, checked, numbered_lines

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_MARKUP = re.compile(r"</?(?:[vcibu]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>|\{\\an?\d\}")
_UNPADDED = re.compile(r":\d[:.]")
_TIMES = re.compile(r"\s*\d+:\d+[\d:.,]*\s*[-–—]+\s*>")


def read_subtitles(path: Path, recording: str) -> list[Turn]:
    cues = list(_cues(path))
    unpadded = any(_UNPADDED.search(time) for _, times, _ in cues for time in times)
    turns = []
    for place, times, text in cues:
        start, end = (_seconds(time, unpadded=unpadded) for time in times)
        before, *voices = _VOICE.split(text)
        for speaker, said in zip(voices[::2], voices[1::2], strict=True) if voices else [("", before)]:
            turns.append(
                checked(place, start, end, html.unescape(speaker), html.unescape(_MARKUP.sub("", said)))
            )
    return with_names(turns)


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
        body = [*lines[index + 1 : following]]
        if following < len(lines) and len(body) > 1 and body[-1].isdigit():
            body.pop()
        said = body[: body.index("")] if "" in body else body
        yield f"{path.name}, line {index + 1}", [start.strip("-–— "), [*rest.split(), ""][0]], " ".join(said)


def _opens_cue(lines: list[str], index: int) -> bool:
    """Whether an arrow stands where times should, so that a mistyped time is reported, not skipped."""
    return "-->" in lines[index] and (index == 0 or not lines[index - 1] or lines[index - 1].isdigit())


def _seconds(time: str, *, unpadded: bool) -> float:
    whole, _, fraction = time.replace(",", ".").partition(".")
    # Teams counts milliseconds after the point: its 0:0:3.40 is 3.040 s.
    return to_seconds(f"{whole}.{fraction.zfill(3 if unpadded else 1)}")


def read_audacity(path: Path, recording: str) -> list[Turn]:
    turns = []
    for place, line in numbered_lines(path):
        if line.startswith("\\"):
            continue
        if (label := audacity_label(line)) is None:
            raise RecordingError(
                f"{place}: an Audacity label is a start, an end and text, between tabs.", EXPORT_AGAIN
            )
        turns.append(checked(place, label[0], label[1], "", label[2]))
    named = with_names(turns)
    # A track that repeats a few short labels marks who speaks, not what is said.
    labels = {turn.text for turn in named}
    if not any(turn.speaker for turn in named) and all(
        re.fullmatch(r"\w+([ -]\w+)?", text) for text in labels
    ):
        few = len(labels) <= min(10, len(named) - 1)
        return [Turn(turn.start, turn.end, turn.text) for turn in named] if few else named
    return named


def audacity_label(line: str) -> tuple[float, float, str] | None:
    start, end, text = [*line.split(maxsplit=2), "", "", ""][:3]
    times = to_number(start), to_number(end)
    return None if any(map(math.isnan, times)) else (*times, text)
