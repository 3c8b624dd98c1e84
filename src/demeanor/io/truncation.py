"""Whether a file stops before its own stated end. FFmpeg decodes such files without complaint."""

from pathlib import Path

_PEEK = 2**16
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")


def is_truncated(path: Path, container: str, *, declared_seconds: float, decoded_seconds: float) -> bool:
    """MPEG transport streams, raw AAC and MP3 with no header state no end, so a cut in them cannot be seen."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_PEEK)
        file.seek(max(size - _PEEK, 0))
        tail = file.read()
    if head.startswith(b"RIFF"):
        # Streamed files state 0 or a huge length.
        return size + 1024 < int.from_bytes(head[4:8], "little") < 0x7FFF_0000
    if container == "asf" and (properties := head.find(_ASF_FILE_PROPERTIES)) >= 0:
        return size + 1024 < int.from_bytes(head[properties + 40 : properties + 48], "little")
    if container == "ogg":
        # Browsers' recorders omit the end-of-stream flag, so only a page cut in the middle counts.
        page = tail[tail.rfind(b"OggS\0") :]
        return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
    guessed = container == "aac" or (container == "mp3" and b"Xing" not in head and b"Info" not in head)
    return not guessed and decoded_seconds < declared_seconds - max(0.5, 0.01 * declared_seconds)
