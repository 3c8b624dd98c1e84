"""Progress bars, on standard error and only where someone is watching."""

import sys
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
_showing = ContextVar("showing", default=False)


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items` under a bar. A loop inside another's bar draws none of its own."""
    watched = "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())
    if _showing.get() or not watched:
        yield from items
        return
    from rich.console import Console
    from rich.progress import track

    _showing.set(True)
    try:
        yield from track(items, description, total=total, console=Console(stderr=True), transient=True)
    finally:
        _showing.set(False)
