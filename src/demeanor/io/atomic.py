"""Writing a file so that it is either whole or as it was."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def draft_beside(path: Path) -> Path:
    return path.with_name(f".draft-{secrets.token_hex(6)}{path.suffix}")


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
