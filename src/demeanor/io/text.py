"""Opening the small files that people write: sheets, transcripts and annotations."""

import io
import re
import unicodedata
import zipfile
from pathlib import Path

from demeanor.core.errors import DemeanorError

MAX_MEGABYTES = 100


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
    """UTF-8, UTF-16 with its byte-order mark, or Windows-1252. Every line ends in a bare newline."""
    from bs4.dammit import UnicodeDammit

    content = read_bytes(path, error)
    decoded = UnicodeDammit(content or b"\n", user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup
    if text is None or decoded.contains_replacement_characters or "\0" in text:
        raise error(
            f"{path.name} is not text in an encoding that can be read.",
            "Save it again as UTF-8 text, or check its suffix.",
        )
    return unicodedata.normalize("NFC", re.sub("\r(\r?\n)?", "\n", text))


def _check_size(path: Path, size: int, error: type[DemeanorError]) -> None:
    if size > MAX_MEGABYTES * 10**6:
        raise error(
            f"{path.name} holds {size / 10**6:,.0f} MB; the limit is {MAX_MEGABYTES} MB.",
            "Check that it is the right file, and keep only the rows and columns that are needed.",
        )
