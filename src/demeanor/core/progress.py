"""Progress bars, on standard error and only where someone is watching."""

from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")
_showing = ContextVar("showing", default=False)


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items` under a bar. A loop inside another's bar draws none of its own."""
    console = Console(stderr=True)
    if _showing.get() or not (console.is_terminal or console.is_jupyter):
        yield from items
        return
    _showing.set(True)
    try:
        yield from track(items, description, total=total, console=console, transient=True)
    finally:
        _showing.set(False)
