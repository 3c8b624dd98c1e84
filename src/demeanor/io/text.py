"""Opening the small files that people write: sheets, transcripts and annotations."""

import io
import re
import unicodedata
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import chardet

from demeanor.core.errors import DemeanorError

MAX_MEGABYTES = 100
_MAX_DEPTH, _MAX_ELEMENTS = 100, 3_000_000
# With more to choose from, a sheet whose only accent is in `mère` comes out as Czech.
_WORD = re.compile(rb"[A-~\x80-\xff]+")
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_ENCODINGS += ["cp1252", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "cp949", "gb18030"]


def read_bytes(path: Path, error: type[DemeanorError]) -> bytes:
    """The file's content. Raises `error` if it cannot be opened or, even unpacked, is over the limit."""
    try:
        _check_size(path, path.stat().st_size, error)
        content = path.read_bytes()
        if content.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                parts = [part for part in archive.infolist() if "/media/" not in part.filename]
            _check_size(path, sum(part.file_size for part in parts), error)
    except OSError as cause:
        raise error(f"{path} cannot be opened: {cause.strerror}.", "Check the path.") from cause
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as cause:
        raise error(f"{path.name} is corrupt or truncated.", "Save it again.") from cause
    return content


def read_text(path: Path, error: type[DemeanorError]) -> str:
    """Every line ends in a bare newline."""
    content = read_bytes(path, error)
    # Only words beyond ASCII tell encodings apart, and ids and times would drown them. UTF-16 is taken whole.
    words = b" ".join(word for word in dict.fromkeys(_WORD.findall(content)) if not word.isascii())
    sample = content if b"\0" in content else words
    encoding = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None or "\0" in (text := content.decode(encoding, "replace")):
        raise error(
            f"{path.name} is not text in an encoding that can be read.",
            "Save it again as UTF-8 text, or check its suffix.",
        )
    return unicodedata.normalize("NFC", re.sub("\r(\r?\n)?", "\n", text))


def parse_xml(document: str | bytes) -> ElementTree.Element:
    """Raises `SyntaxError`, also for a shape that no editor writes and that would take hours to walk."""
    depth = 0
    source = io.StringIO(document) if isinstance(document, str) else io.BytesIO(document)
    for count, (event, element) in enumerate(ElementTree.iterparse(source, ("start", "end"))):
        depth += 1 if event == "start" else -1
        if depth > _MAX_DEPTH:
            raise SyntaxError(f"its parts are nested more than {_MAX_DEPTH} deep")
        if count > 2 * _MAX_ELEMENTS:
            raise SyntaxError(f"it has more than {_MAX_ELEMENTS:,} parts")
        root: ElementTree.Element = element
    return root


def _check_size(path: Path, size: int, error: type[DemeanorError]) -> None:
    if size > MAX_MEGABYTES * 10**6:
        raise error(
            f"{path.name} holds {size / 10**6:,.0f} MB; the limit is {MAX_MEGABYTES} MB.",
            "Check that it is the right file, and keep only the rows and columns that are needed.",
        )
