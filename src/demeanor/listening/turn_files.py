"""A lab's own turns, read and fitted to the sound."""

import statistics
from collections.abc import Sequence

import numpy as np

from demeanor.core.errors import RecordingError
from demeanor.core.recording import Recording
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn, Turns
from demeanor.io.turns import TurnFile, read_turn_file

# A stamp may be this many seconds early, being cut to a whole second, or this many late.
_EARLY, _LATE = 1.0, 0.5
_UNITS = "If its times are milliseconds, head the column start_ms. If 0:04:00 means 4 s, write 0:04 or 4."


def read_given(recording: Recording, tiers: Sequence[str]) -> TurnFile | None:
    """The most trusted file that has speech, with the words of another if it has none itself."""
    if not recording.transcript:
        return None
    name = recording.whole or recording.id
    file = read_turn_file(recording.transcript, name, tiers)
    for path in recording.others:
        try:
            other = None if file.script or _has_words(file.turns) else read_turn_file(path, name, tiers)
        except RecordingError as error:
            file.notes.append(f"{path.name} was passed over. {error.problem}")
            continue
        if other and not len(file.turns):
            other.notes[:0], other.warnings[:0] = file.notes, file.warnings
            file = other
        elif other and _has_words(other.turns):
            file.turns = with_words(file.turns, other.turns)
            file.notes.append(f"The turns are those of {file.path.name}, and the words those of {path.name}.")
        else:
            file.notes.append(f"{path.name} was passed over in favour of {file.path.name}.")
    named, nameless = (
        Turns(turn for turn in file.turns if bool(turn.speaker) == kind) for kind in (True, False)
    )
    if len(named) and not _has_words(named) and _has_words(nameless):
        # One tier says who speaks, and another what is said.
        file.turns = with_words(named, nameless)
    elif len(named) and len(nameless):
        problem = f"{file.path.name} names no speaker for {nameless.of('').seconds:.1f} s of turns, which are left out."
        file.turns = named
        file.warnings.append((problem, "Name them."))
    return file


def _has_words(turns: Turns) -> bool:
    return any(turn.text for turn in turns)


def with_words(turns: Turns, cues: Turns) -> Turns:
    """Each cue's text goes to the turn that it overlaps most, of its own speaker if that one has any."""
    start, end = np.reshape([turn[:2] for turn in turns], (-1, 2)).T
    speakers = np.array([turn.speaker for turn in turns], str)
    own = {name: speakers == name for name in turns.speakers}
    words: list[list[str]] = [[] for _ in turns]
    for cue in cues if len(turns) else ():
        overlap = np.minimum(end, cue.end) - np.maximum(start, cue.start)
        words[int(np.argmax(np.where(own.get(cue.speaker, True), overlap, -np.inf)))].append(cue.text)
    return Turns(Turn(*turn[:3], " ".join(said).strip()) for turn, said in zip(turns, words, strict=True))


def within_sound(
    name: str, turns: Turns, seconds: float, *, rough: bool
) -> tuple[Turns, list[tuple[str, str]]]:
    """The turns that the sound has, and warnings. Times that are mostly far past its end are an error."""
    if not len(turns):
        return turns, []
    last = max(turn.start if rough else turn.end for turn in turns)
    extent = f"{name} has turns up to {last:.1f} s, but the sound ends at {seconds:.1f} s."
    remedy = f"Check that the file belongs to this recording. {_UNITS}"
    # One that ends far beyond the sound is a slip, and would lie over everyone else's.
    inside = Turns(
        turn._replace(end=min(turn.end, seconds))
        for turn in turns
        if turn.start < seconds
        and (rough or turn.end < seconds + 60 or turn.end - seconds < seconds - turn.start < 120)
    )
    if not len(inside) or statistics.median(turn.start for turn in turns) > 5 * seconds:
        raise RecordingError(extent, remedy)
    if last < seconds / 30 and len(turns) > 2:
        return inside, [
            (extent, "If its times are minutes, head the column start_min. If it is meant, use --keep.")
        ]
    return inside, [(extent, remedy)] * (last > seconds + 1)


def at_pauses(turns: Turns, speech: Spans) -> Turns:
    """Turns that run from one stamp to the next, made to change at the nearest pause and to start with speech."""
    pauses = ~speech

    def change(time: float) -> float:
        first, last = np.searchsorted(pauses.end, time - _LATE), np.searchsorted(pauses.start, time + _EARLY)
        near = pauses.pairs[first:last].clip(time - _LATE, time + _EARLY)
        return float(near[np.diff(near).argmax()].mean()) if len(near) else time

    fitted = []
    for turn in turns:
        start, end = (turn.start and change(turn.start)), change(turn.end)
        first, last = np.searchsorted(speech.end, start, side="right"), np.searchsorted(speech.start, end)
        if first < last:
            start, end = max(start, float(speech.start[first])), min(end, float(speech.end[last - 1]))
        fitted.append(turn._replace(start=round(start, 3), end=round(end, 3)) if end - start > 0.01 else turn)
    return Turns(fitted)
