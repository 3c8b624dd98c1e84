"""Each recording's turns as files that people can correct in Praat or ELAN."""

from collections.abc import Sequence
from itertools import starmap

import numpy as np
import pandas as pd

from demeanor.core.conversation import Conversation
from demeanor.core.emotions import EMOTIONS
from demeanor.core.frames import Frames
from demeanor.core.keys import key_of
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn, Turns
from demeanor.encoders.tone import standing_out
from demeanor.io.outputs import Draft
from demeanor.io.turns import write_turns


def annotation_files(recording: str, *, share: bool) -> list[str]:
    """`share` leaves out ELAN's file, which holds a path."""
    return [f"annotations/{recording}{suffix}" for suffix in (".rttm", ".TextGrid", ".eaf")[: 3 - share]]


def write_annotations(
    conversations: Sequence[Conversation],
    labels: pd.DataFrame | None,
    draft: Draft,
    version: str,
    *,
    share: bool,
) -> None:
    """More tiers hold each speaker's emotions, and their `labels` from turn_codes.csv, marked as the model's."""
    by_recording = {} if labels is None else dict(list(labels.dropna(subset="label").groupby("recording")))
    for conversation in conversations:
        media = next(iter(conversation.recording.paths), None)
        key = key_of(version, conversation.fingerprint, share, media, draft.out.absolute())
        if needed := [
            name for name in annotation_files(conversation.id, share=share) if draft.needs(name, key)
        ]:
            tiers = _tiers(conversation, by_recording.get(conversation.id))
        for name in needed:
            write_turns(
                draft.path / name,
                conversation.turns,
                recording=conversation.id,
                seconds=conversation.seconds,
                media=media,
                tiers=tiers,
            )


def _tiers(conversation: Conversation, labels: pd.DataFrame | None) -> dict[str, Turns]:
    tiers = {
        "emotion": Turns(
            turn for name, voice in conversation.voices.items() for turn in _leading(voice.emotions, name)
        )
    }
    for code, rows in () if labels is None else labels.groupby("code", sort=False):
        tiers[f"{code}, model"] = Turns(starmap(Turn, rows[["start", "end", "speaker", "label"]].to_numpy()))
    if conversation.recogniser:
        tiers["words"] = Turns(turn._replace(text="automatic") for turn in conversation.turns if turn.text)
    return tiers


def _leading(frames: Frames, speaker: str) -> list[Turn]:
    """One label for each unbroken run of the same emotion. It is neutral where none stands out."""
    times, top = np.column_stack([frames.start, frames.end]), standing_out(frames.values)
    return [
        Turn(start, end, speaker, EMOTIONS[index])
        for index in set(top.tolist())
        for start, end in Spans(times[top == index])
    ]
