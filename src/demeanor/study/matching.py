"""Tying each row of a ratings sheet to a recording and a voice, without guessing."""

import difflib
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePath

import pandas as pd

from demeanor.core.conversation import Conversation, Problem
from demeanor.core.names import loosely, spelled
from demeanor.core.subject import EVERYONE


def missing_recordings(rows: pd.DataFrame, ids: Collection[str]) -> Iterator[tuple[Problem, bool]]:
    """Each rated id that no recording has, and whether it looks like a misspelling of one that does."""
    lookalikes = {loosely(name): name for name in ids}
    unrated = sorted(set(ids) - set(rows["recording"]))
    absent = rows[~rows["recording"].isin(ids)].drop_duplicates("recording")
    for place, (name, line) in enumerate(zip(absent["recording"], absent["line"], strict=True)):
        twin = lookalikes.get(loosely(name)) or lookalikes.get(loosely(PurePath(name).stem))
        remedy = "Add the recording, or remove its rows."
        if twin:
            zeros = " Spreadsheets drop leading zeros unless the column is text." if name.isdigit() else ""
            remedy = f"Write {twin!r} if that is meant.{zeros}"
        elif place < 50 and (close := difflib.get_close_matches(name, unrated, 1, 0.75)):
            remedy += f" The closest id is {close[0]!r}."
        yield (
            Problem(name, f"Line {line} of the ratings: there is no recording {name!r}.", remedy),
            bool(twin),
        )


def match_speakers(
    conversation: Conversation, rated: Mapping[str, int]
) -> tuple[dict[str, str], list[Problem]]:
    """The voice for each rated name, given with its line. A blank name means everyone in the recording."""
    voices = list(conversation.voices)
    if len(voices) == len(rated) == 1 and (not conversation.named or "" in rated):
        return dict.fromkeys(rated, voices[0]), []
    spellings = {spelled(voice): voice for voice in voices if conversation.named} | {"": EVERYONE}
    matched, problems = {}, []
    for name, line in rated.items():
        voice = name if conversation.named and name in voices else spellings.get(spelled(name))
        if voice is not None:
            matched[name] = voice
            continue
        problem = f"Line {line} of the ratings: {name!r} cannot be tied to a voice in {conversation.id}"
        if conversation.named:
            cause = f", whose speakers are {', '.join(map(repr, voices))}."
            remedy = "Use the same names in both, or map them in a roles.csv (recording, speaker, role)."
        else:
            cause = ", as its voices have no names yet."
            remedy = "Name them with `demeanor roles`, or put a turn file beside the recording."
        problems.append(Problem(conversation.id, problem + cause, remedy))
    return matched, problems
