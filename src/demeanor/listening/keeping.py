"""Using only some stretches of a recording. Times stay those of the file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.errors import RecordingError
from demeanor.core.recording import Stretch
from demeanor.core.signal import RATE, Signal
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn, Turns
from demeanor.speakers.speakers import Speakers


@dataclass(frozen=True)
class Muted:
    """A `Signal` that is silent outside `kept`, so that whoever gives the instructions is not found."""

    signal: Signal
    kept: Spans

    def __len__(self) -> int:
        return len(self.signal)

    def __getitem__(self, samples: slice, /) -> Floats:
        return self.signal[samples] * self.kept.contains(np.arange(*samples.indices(len(self))) / RATE)


def only(speakers: Speakers, stretches: Sequence[Stretch]) -> Speakers:
    """With each turn cut to the stretches, if any are given, and its words in proportion."""
    if not stretches or not len(speakers.turns):
        return speakers
    kept = Spans(stretches)
    turns = Turns(
        cut(turn, start, end)
        for turn in speakers.turns
        for start, end in kept
        if start < turn.end and turn.start < end
    )
    shown = ", ".join(f"{start:g} s to {f'{end:g} s' if end < np.inf else 'the end'}" for start, end in kept)
    if not len(turns):
        raise RecordingError(
            f"Nobody speaks in the part that is kept, {shown}.", "Check the times in --keep."
        )
    notes = [note for note in speakers.notes if not note.startswith("Only ")]
    return replace(speakers, turns=turns, notes=[*notes, f"Only {shown} was kept."])


def cut(turn: Turn, start: float, end: float) -> Turn:
    start, end, words = max(start, turn.start), min(end, turn.end), turn.text.split()
    first, last = (round(len(words) * (time - turn.start) / (turn.end - turn.start)) for time in (start, end))
    return Turn(start, end, turn.speaker, " ".join(words[first:last]))
