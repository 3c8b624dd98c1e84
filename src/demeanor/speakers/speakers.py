"""What is known of the people in one recording."""

from dataclasses import dataclass, field
from typing import Any, Self

from demeanor.core.turns import Turn, Turns


@dataclass(frozen=True)
class Speakers:
    turns: Turns
    """With overlaps kept."""
    source: str
    """How the turns were found, in plain words."""
    named: bool
    """Whether the names are the user's, not our "speaker 1" and "speaker 2"."""
    channels: dict[str, int] = field(default_factory=dict)
    """Each speaker's own microphone, where there is one."""
    voices: dict[str, list[float]] = field(default_factory=dict)
    """Each speaker's voiceprint, where one was computed."""
    warnings: list[tuple[str, str]] = field(default_factory=list)
    """Problems that did not stop the work, each with its remedy."""
    notes: list[str] = field(default_factory=list)
    """How the input was read, and what was passed over without harm."""
    doubtful: bool = False
    """Whether the voices could not be told apart well enough to trust a score."""
    file: str = ""
    """The name of the file that gave the turns or their words, if one did."""
    recogniser: str = ""
    """What found the words, unless a person typed them."""
    language: str = ""

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"turns": [list(turn) for turn in self.turns]}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        fields: dict[str, Any] = dict(data, turns=Turns(Turn(*turn) for turn in data["turns"]))
        fields["warnings"] = [tuple(pair) for pair in data["warnings"]]
        return cls(**fields)


def numbered(index: int) -> str:
    """Our name for a speaker whom the user has not named."""
    return f"speaker {index + 1}"
