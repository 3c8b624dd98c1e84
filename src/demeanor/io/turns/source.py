"""What the readers of turn files share."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turn
from demeanor.io.tables import listed
from demeanor.io.text import read_text

EXPORT_AGAIN = "Correct it, or export the file again."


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


def of_recording(path: Path, turns: Mapping[str, list[Turn]], recording: str) -> list[Turn]:
    """One recording's turns. A file about a single recording may call it anything, as files get renamed."""
    if len(turns) <= 1:
        return next(iter(turns.values()), [])
    for name, found in turns.items():
        if recording in (name, Path(name).stem) or name == "_".join(recording.split()):
            return found
    raise RecordingError(
        f"{path.name} has no turns for {recording!r}, only for {listed(turns)}.",
        "Spell the recording there as its audio file is named.",
    )
