"""Each recording's turns as files that people can correct in Praat or ELAN."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from demeanor.core.conversation import Conversation
from demeanor.core.emotions import EMOTIONS
from demeanor.core.frames import Frames
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn, Turns
from demeanor.io.turns import write_turns


def write_annotations(
    conversation: Conversation, emotions: Mapping[tuple[str, str], Frames], folder: Path, *, share: bool
) -> None:
    """A second tier names each speaker's leading emotion. `share` leaves out ELAN's file, which holds a path."""
    leading = Turns(
        turn for name in conversation.voices for turn in _leading(emotions[conversation.id, name], name)
    )
    for suffix in (".rttm", ".TextGrid") if share else (".rttm", ".TextGrid", ".eaf"):
        write_turns(
            folder / f"{conversation.id}{suffix}",
            conversation.turns,
            recording=conversation.id,
            seconds=conversation.seconds,
            media=conversation.recording.paths[0],
            emotions=leading,
        )


def _leading(frames: Frames, speaker: str) -> list[Turn]:
    """One label for each unbroken run of the same emotion."""
    times, top = np.column_stack([frames.start, frames.end]), frames.values.argmax(axis=1)
    return [
        Turn(start, end, speaker, EMOTIONS[index])
        for index in set(top.tolist())
        for start, end in Spans(times[top == index])
    ]
