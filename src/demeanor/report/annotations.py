"""Each recording's turns as files that people can correct in Praat or ELAN."""

import numpy as np

from demeanor.core.conversation import Conversation
from demeanor.core.emotions import EMOTIONS
from demeanor.core.frames import Frames
from demeanor.core.keys import key_of
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn, Turns
from demeanor.io.outputs import Draft
from demeanor.io.turns import write_turns


def annotation_files(recording: str, *, share: bool) -> list[str]:
    """`share` leaves out ELAN's file, which holds a path."""
    return [f"annotations/{recording}{suffix}" for suffix in (".rttm", ".TextGrid", ".eaf")[: 3 - share]]


def write_annotations(conversation: Conversation, draft: Draft, version: str, *, share: bool) -> None:
    """A second tier names each speaker's leading emotion."""
    media = conversation.recording.paths[0]
    key = key_of(version, conversation.fingerprint, share, media, draft.out.absolute())
    names = annotation_files(conversation.id, share=share)
    if not (needed := [name for name in names if draft.needs(name, key)]):
        return
    leading = Turns(
        turn for name, voice in conversation.voices.items() for turn in _leading(voice.emotions, name)
    )
    for name in needed:
        write_turns(
            draft.path / name,
            conversation.turns,
            recording=conversation.id,
            seconds=conversation.seconds,
            media=media,
            tiers={"emotion": leading},
        )


def _leading(frames: Frames, speaker: str) -> list[Turn]:
    """One label for each unbroken run of the same emotion."""
    times, top = np.column_stack([frames.start, frames.end]), frames.values.argmax(axis=1)
    return [
        Turn(start, end, speaker, EMOTIONS[index])
        for index in set(top.tolist())
        for start, end in Spans(times[top == index])
    ]
