"""What the readers of turn files share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from demeanor.core.errors import RecordingError
from demeanor.core.names import spelled
from demeanor.core.prose import listed
from demeanor.core.turns import Turn, Turns
from demeanor.io.names import recording_id
from demeanor.io.text import read_text

EXPORT_AGAIN = "Correct it, or export the file again."
Found = TypeVar("Found")


@dataclass
class TurnFile:
    """What a file says of one recording."""

    path: Path
    recording: str
    turns: Turns = field(default_factory=Turns)
    """The speaker is blank where the file names nobody."""
    script: list[tuple[str, str]] = field(default_factory=list)
    """A transcript's speakers and words in order, whether or not it has times."""
    rough: bool = False
    """Whether the turns have only stamps, so that each runs to the start of the next."""
    notes: list[str] = field(default_factory=list)
    warnings: list[tuple[str, str]] = field(default_factory=list)
    faults: list[RecordingError] = field(default_factory=list)
    """One for each cue or row that was left out."""

    def fault(self, problem: str, remedy: str = EXPORT_AGAIN) -> None:
        self.faults.append(RecordingError(problem, remedy))

    def turn(self, place: str, start: float, end: float, speaker: str = "", text: str = "") -> list[Turn]:
        """The turn, or none if its times are at fault."""
        try:
            return [checked(place, start, end, speaker, text)]
        except RecordingError as fault:
            self.faults.append(fault)
            return []

    def own(self, by_recording: Mapping[str, list[Found]]) -> list[Found]:
        """This recording's share. A file about a single recording may call it anything, as files get renamed."""
        if len(names := [name for name in by_recording if name]) <= 1:
            return [item for items in by_recording.values() for item in items]
        for name in names:
            if spelled(self.recording) in (spelled(name), spelled(recording_id(name))):
                return by_recording[name]
        raise RecordingError(
            f"{self.path.name} has no turns for {self.recording!r}, only for {listed(names)}.",
            "Spell the recording there as its audio file is named.",
        )


def numbered_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its place for a message: `a.rttm, line 3`."""
    for number, line in enumerate(read_text(path, RecordingError).split("\n"), 1):
        if line.strip():
            yield f"{path.name}, line {number}", line


def checked(place: str, start: float, end: float, speaker: str = "", text: str = "") -> Turn:
    """A turn with tidy whitespace. A time that could not be read is given as NaN."""
    if not (start >= 0 and 0 <= end < float("inf")):
        raise RecordingError(f"{place}: a time is missing, negative or not a number.", EXPORT_AGAIN)
    if end < start:
        raise RecordingError(
            f"{place}: a turn ends at {end:g} s, before its start at {start:g} s.", EXPORT_AGAIN
        )
    return Turn(start, end, " ".join(speaker.split()), " ".join(text.split()))
