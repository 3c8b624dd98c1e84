"""Transcripts in plain text and in Word."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from demeanor.core.errors import RecordingError
from demeanor.io.text import parse_xml, read_bytes
from demeanor.io.turns.script import read_lines
from demeanor.io.turns.source import TurnFile, numbered_lines
from demeanor.io.turns.stamps import unstamped
from demeanor.io.turns.tiers import Tier, by_speaker

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_DAMAGED = zipfile.BadZipFile, zlib.error, LookupError, RuntimeError, EOFError, ValueError, SyntaxError
# What a program says of itself, and a table's row of headers.
_NOT_SPOKEN = re.compile(
    r".{1,80} (started|stopped) transcription|Transcribed (by|with) .*|(.*\t)?speaker(\t[^.?!]{1,20})+",
    re.IGNORECASE,
)


def read_transcript(file: TurnFile) -> list[Tier]:
    path = file.path
    if path.suffix.lower() == ".docx":
        lines = [
            (f"{path.name}, paragraph {number}", text) for number, text in enumerate(_paragraphs(path), 1)
        ]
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


def _paragraphs(path: Path) -> Iterator[str]:
    """With tracked changes accepted. A table's row has tabs between its cells."""
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path, RecordingError))) as archive:
            document = parse_xml(archive.read("word/document.xml"))
    except _DAMAGED as error:
        raise RecordingError(
            f"{path.name} is not a Word document: {error}.", "Save it again as .docx."
        ) from error
    for block in document.iterfind(f"{_WORD}body/*"):
        for row in block.findall(f"{_WORD}tr"):
            cells = [" ".join(_text(cell).split()) for cell in row.iterfind(f"{_WORD}tc")]
            yield "\t".join(filter(None, cells[len(cells) > 2 and cells[0].isdigit() :]))
        if block.tag != f"{_WORD}tbl":
            yield from filter(str.strip, _text(block).split("\n"))


def _text(block: Element) -> str:
    marks = {f"{_WORD}p": "\n", f"{_WORD}br": "\n", f"{_WORD}tab": "\t", f"{_WORD}noBreakHyphen": "-"}
    return "".join(
        (part.text or "") if part.tag == f"{_WORD}t" else marks.get(part.tag, "") for part in block.iter()
    )
