"""Turns in a spreadsheet, one to a row."""

import math
import statistics
from collections import defaultdict
from pathlib import Path

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turn
from demeanor.io.cells import words
from demeanor.io.tables import UNITS, Table, listed, read_table, unit_of
from demeanor.io.turns.names import with_names
from demeanor.io.turns.source import checked, of_recording

_HEADERS = {
    "start": ("start", "onset", "begin", "from", "tmin", "xmin"),
    "end": ("end", "offset", "stop", "to", "finish", "tmax", "xmax"),
    "duration": ("duration", "dur", "length"),
    "speaker": ("speaker", "spk", "who", "participant", "person", "role", "tier", "name", "label"),
    "text": ("text", "transcript", "transcription", "words", "speech", "content", "annotation", "utterance"),
    "recording": ("recording", "file", "filename", "session"),
}
# No real turns last this many seconds as a rule, and few last this few milliseconds.
_LONG_TURN = 150


def read_sheet(path: Path, recording: str) -> list[Turn]:
    table = read_table(path, lambda header: _key(header) in _HEADERS["start"], error=RecordingError)
    keys = {_key(header): header for header in reversed(table.columns)}
    found = {role: keys[key] for role, usual in _HEADERS.items() for key in reversed(usual) if key in keys}
    if "start" not in found or not found.keys() & {"end", "duration"}:
        raise RecordingError(
            f"{path.name} has no columns for when turns start and end; it has {listed(table.columns)}.",
            "Name them start and end, beside speaker and text.",
        )
    starts, ends = _times(table, found)
    speakers, texts, recordings = (
        table[found[role]] if role in found else [""] * len(table)
        for role in ("speaker", "text", "recording")
    )
    turns = defaultdict(list)
    for line, start, end, speaker, text, name in zip(
        table.lines, starts, ends, speakers, texts, recordings, strict=True
    ):
        turns[name].append(checked(f"{path.name}, line {line}", start, end, speaker, text))
    ours = of_recording(path, turns, recording)
    return ours if "speaker" in found else with_names(ours)


def _key(header: str) -> str:
    parts = [word for word in words(header) if word not in UNITS and word not in ("time", "id", "in")]
    return "speaker" if "speaker" in parts and len(parts) == 2 else "".join(parts).removesuffix("time")


def _times(table: Table, found: dict[str, str]) -> tuple[list[float], list[float]]:
    opening, closing = found["start"], found.get("end") or found["duration"]

    def read(unit: float) -> tuple[list[float], list[float]]:
        starts, ends = table.seconds(opening, unit=unit), table.seconds(closing, unit=unit)
        if "end" not in found:
            ends = [round(start + length, 9) for start, length in zip(starts, ends, strict=True)]
        return starts, ends

    stated = unit_of(opening) or unit_of(closing)
    starts, ends = read(stated or 1.0)
    lengths = [end - start for start, end in zip(starts, ends, strict=True) if not math.isnan(end - start)]
    if stated or not lengths or statistics.median(lengths) < _LONG_TURN or ":" in table[opening][0]:
        return starts, ends
    if list(table.columns) == ["start", "end", "text"] and all(map(str.isdigit, table[opening])):
        return read(0.001)  # Whisper's TSV
    raise RecordingError(
        f"{table.name} does not give the unit of its times, and its turns are very long for seconds.",
        f"Rename the column {opening!r} to start_ms for milliseconds, or to start_s for seconds.",
    )
