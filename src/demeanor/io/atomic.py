"""Writing a file so that it is either whole or as it was."""

import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT = ".draft-"


def draft_beside(path: Path) -> Path:
    return path.with_name(f"{DRAFT}{secrets.token_hex(6)}{path.suffix}")


def remove_drafts(folder: Path) -> None:
    """The files and folders that killed runs left behind."""
    for draft in folder.glob(f"{DRAFT}*"):
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path with the same suffix, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_beside(path)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_shared(path: Path, content: bytes) -> None:
    """Write a file that other processes may be writing too, with the same content."""
    try:
        with replacing(path) as draft:
            draft.write_bytes(content)
    except PermissionError:
        # Windows will not replace a file while another process is reading it.
        if not path.exists():
            raise


def write_checked(path: Path, content: bytes) -> None:
    """`write_shared`, with a checksum, as a failing disk or a lost connection can damage a file of the right size."""
    write_shared(path, content + zlib.crc32(content).to_bytes(4))


def read_checked(path: Path) -> bytes | None:
    """What `write_checked` was given. None if the file is missing or damaged."""
    try:
        stored = path.read_bytes()
    except FileNotFoundError:
        return None
    content = stored[:-4]
    return content if zlib.crc32(content).to_bytes(4) == stored[-4:] else None
