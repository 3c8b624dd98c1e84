"""Transcripts without times."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from demeanor.core.errors import RecordingError
from demeanor.io.text import parse_xml, read_bytes, read_text
from demeanor.io.turns.names import split_names

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STAMP = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?[\])]?"
_STAMPED = re.compile(rf"^{_STAMP} ?|^([^:]{{1,40}}?) {_STAMP}(?::|$)")


def read_script(path: Path) -> list[tuple[str, str]]:
    """The (speaker, words) of each `Name: words` paragraph of a .txt or .docx file, in order.

    A line that names nobody continues the one above. Lines before the first name are a title.
    """
    text = "\n".join(_paragraphs(path)) if path.suffix.lower() == ".docx" else read_text(path, RecordingError)
    lines = (" ".join(line.split()) for line in text.split("\n"))
    unstamped = [_STAMPED.sub(lambda stamp: f"{stamp[1]}:" if stamp[1] else "", line) for line in lines]
    script: list[tuple[str, list[str]]] = []
    for speaker, said in split_names([line for line in unstamped if line]):
        if speaker:
            script.append((speaker, []))
        if script and said:
            script[-1][1].append(said)
    if not any(said for _, said in script):
        raise RecordingError(
            f"{path.name} has no line that names its speaker.",
            "Start each turn with a name and a colon, as in `Wife: I waited.`",
        )
    return [(speaker, " ".join(said)) for speaker, said in script if said]


def _paragraphs(path: Path) -> Iterator[str]:
    """A Word document's paragraphs, with tracked changes accepted. A table row is `first cell: the rest`."""
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path, RecordingError))) as archive:
            document = parse_xml(archive.read("word/document.xml"))
    except (
        zipfile.BadZipFile,
        zlib.error,
        LookupError,
        RuntimeError,
        EOFError,
        ValueError,
        SyntaxError,
    ) as error:
        raise RecordingError(
            f"{path.name} is not a Word document: {error}.", "Save it again as .docx."
        ) from error
    for block in document.iterfind(f"{_WORD}body/*"):
        for row in block.findall(f"{_WORD}tr"):
            cells = [" ".join(_text(cell).split()) for cell in row.iterfind(f"{_WORD}tc")]
            name, *said = [cell for cell in cells if cell and not re.fullmatch(rf"\d+|{_STAMP}", cell)] or [
                ""
            ]
            if name.casefold() != "speaker":
                yield f"{name.rstrip(':')}: {' '.join(said)}" if said else name
        if block.tag != f"{_WORD}tbl":
            yield _text(block)


def _text(block: ElementTree.Element) -> str:
    marks = {f"{_WORD}p": "\n", f"{_WORD}br": "\n", f"{_WORD}tab": " ", f"{_WORD}noBreakHyphen": "-"}
    return "".join(
        (part.text or "") if part.tag == f"{_WORD}t" else marks.get(part.tag, "") for part in block.iter()
    )
