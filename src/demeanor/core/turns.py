"""Who speaks when."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Self

from demeanor.core.spans import Spans


class Turn(NamedTuple):
    """Times are in seconds from the start of the file."""

    start: float
    end: float
    speaker: str
    text: str = ""


class Turns:
    """The turns of one recording, in order of start. They may overlap.

    >>> turns = Turns([Turn(0, 4, "wife", "I waited."), Turn(3, 6, "husband", "I know.")])
    >>> turns.alone("husband")
    Spans([(4.0, 6.0)])
    """

    def __init__(self, turns: Iterable[Turn] = ()) -> None:
        self._turns = sorted(turns)

    @classmethod
    def from_spans(cls, speech: Mapping[str, Spans]) -> Self:
        return cls(Turn(start, end, speaker) for speaker, spans in speech.items() for start, end in spans)

    def __len__(self) -> int:
        return len(self._turns)

    def __iter__(self) -> Iterator[Turn]:
        return iter(self._turns)

    def __repr__(self) -> str:
        return f"Turns({self._turns})"

    @property
    def speakers(self) -> list[str]:
        """In order of first appearance."""
        return list(dict.fromkeys(turn.speaker for turn in self))

    def without_words(self) -> "Turns":
        return Turns(turn._replace(text="") for turn in self)

    def of(self, speaker: str) -> Spans:
        return Spans([turn[:2] for turn in self if turn.speaker == speaker])

    def of_others(self, speaker: str) -> Spans:
        return Spans([turn[:2] for turn in self if turn.speaker != speaker])

    def alone(self, speaker: str) -> Spans:
        """When this speaker talks and nobody else does."""
        return self.of(speaker) - self.of_others(speaker)
