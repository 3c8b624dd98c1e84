"""Transcripts in plain text and in Word."""

import re

from demeanor.core.errors import RecordingError
from demeanor.io.turns.script import read_lines
from demeanor.io.turns.source import TurnFile, numbered_lines
from demeanor.io.turns.stamps import unstamped
from demeanor.io.turns.tiers import Tier, by_speaker
from demeanor.io.word import word_rows

# What a program says of itself, and a table's row of headers.
_NOT_SPOKEN = re.compile(
    r".{1,80} (started|stopped) transcription|Transcribed (by|with) .*|(.*\t)?speaker(\t[^.?!]{1,20})+",
    re.IGNORECASE,
)


def read_transcript(file: TurnFile) -> list[Tier]:
    path = file.path
    if path.suffix.lower() == ".docx":
        rows = (row[len(row) > 2 and row[0].isdigit() :] for row in word_rows(path, RecordingError))
        lines = [(f"{path.name}, paragraph {n}", "\t".join(filter(None, x))) for n, x in enumerate(rows, 1)]
    else:
        lines = list(numbered_lines(path))
    spoken = [(place, text) for place, text in lines if not _NOT_SPOKEN.fullmatch(text.strip())]
    turns = read_lines(file, unstamped(spoken))
    if not turns and not file.script:
        raise RecordingError(
            f"{path.name} has no line that names its speaker.",
            "Start each turn with a name and a colon, as in `Wife: I waited.`",
        )
    return by_speaker(turns)
