"""A word that was heard, and what hears it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from demeanor.core.arrays import Floats


class Word(NamedTuple):
    """Times are in seconds. `text` has its punctuation, and the space before it if the language writes one."""

    start: float
    end: float
    text: str


class Heard(NamedTuple):
    """`words` has a list for each clip, timed from the clip's start."""

    language: str
    words: list[list[Word]]


class Hear(Protocol):
    def __call__(self, clips: Sequence[Floats], language: str | None) -> Heard:
        """Each clip is up to 30 s of one recording. With no `language`, they decide on one together."""
