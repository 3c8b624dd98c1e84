"""The text of a Word document."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from demeanor.core.errors import DemeanorError
from demeanor.io.text import parse_xml, read_bytes

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_DAMAGED = zipfile.BadZipFile, zlib.error, LookupError, RuntimeError, EOFError, ValueError, SyntaxError


def word_rows(path: Path, error: type[DemeanorError]) -> Iterator[list[str]]:
    """With tracked changes accepted. A paragraph is a row of one cell."""
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path, error))) as archive:
            document = parse_xml(archive.read("word/document.xml"))
    except _DAMAGED as cause:
        raise error(f"{path.name} is not a Word document: {cause}.", "Save it again as .docx.") from cause
    for block in document.iterfind(f"{_WORD}body/*"):
        for row in block.findall(f"{_WORD}tr"):
            yield [" ".join(_text(cell).split()) for cell in row.iterfind(f"{_WORD}tc")]
        if block.tag != f"{_WORD}tbl":
            yield from ([line] for line in _text(block).split("\n") if line.strip())


def _text(block: Element) -> str:
    marks = {f"{_WORD}p": "\n", f"{_WORD}br": "\n", f"{_WORD}tab": "\t", f"{_WORD}noBreakHyphen": "-"}
    return "".join(
        (part.text or "") if part.tag == f"{_WORD}t" else marks.get(part.tag, "") for part in block.iter()
    )
