"""Progress: a bar where someone is watching a terminal, or calls to a watcher, who may cancel the work."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")


class Progress(NamedTuple):
    """`depth` is 0 for a step of the command itself, 1 for a step within that, and so on."""

    step: str
    done: int
    total: int | None
    depth: int


class Cancelled(BaseException):
    """Raise it in a watcher to stop. Finished recordings stay cached, and earlier results stay whole."""


_watcher: ContextVar[Callable[[Progress], object] | None] = ContextVar("watcher", default=None)
_depth = ContextVar("depth", default=0)


@contextmanager
def watching(watcher: Callable[[Progress], object]) -> Iterator[None]:
    """Send progress to `watcher`, in place of the terminal.

    >>> with watching(print):
    ...     _ = list(progress(["a"], "Reading"))
    Progress(step='Reading', done=0, total=1, depth=0)
    Progress(step='Reading', done=1, total=1, depth=0)
    """
    watchers, depths = _watcher.set(watcher), _depth.set(0)
    try:
        yield
    finally:
        _watcher.reset(watchers)
        _depth.reset(depths)


def progress(items: Iterable[Item], step: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, and report each one. A loop inside another's bar draws none of its own."""
    watcher, depth = _watcher.get(), _depth.get()
    total = len(items) if isinstance(items, Sized) else total
    if watcher:
        watcher(Progress(step, 0, total, depth))
    elif not depth and ("ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())):
        from rich.console import Console
        from rich.progress import track

        items = track(items, step, total=total, console=Console(stderr=True), transient=True)
    _depth.set(depth + 1)
    try:
        for done, item in enumerate(items, 1):
            yield item
            if watcher:
                watcher(Progress(step, done, total, depth))
    finally:
        _depth.set(depth)
