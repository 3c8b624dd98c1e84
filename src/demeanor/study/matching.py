"""Tying each row of a ratings sheet to a recording and a voice, without guessing."""

import difflib
import logging
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePath

import pandas as pd

from demeanor.core.conversation import Conversation, Problem
from demeanor.core.subject import EVERYONE
from demeanor.speakers.roles import Role, Roles

log = logging.getLogger(__name__)


def missing_recordings(rows: pd.DataFrame, ids: Collection[str]) -> Iterator[tuple[Problem, bool]]:
    """Each rated id that no recording has, and whether it looks like a misspelling of one that does."""
    lookalikes = {_loosely(name): name for name in ids}
    unrated = sorted(set(ids) - set(rows["recording"]))
    absent = rows[~rows["recording"].isin(ids)].drop_duplicates("recording")
    for place, (name, line) in enumerate(zip(absent["recording"], absent["line"], strict=True)):
        twin = lookalikes.get(_loosely(name)) or lookalikes.get(_loosely(PurePath(name).stem))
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


def roles_by_id(roles: Roles, ids: Collection[str]) -> Roles:
    """Letter case and a file's ending do not matter. A looser likeness may be another recording, so is only named."""
    spellings, lookalikes = ({key(name): name for name in ids} for key in (_spelled, _loosely))
    matched: dict[str, list[Role]] = {}
    for name, given in roles.items():
        own = spellings.get(_spelled(name)) or spellings.get(_spelled(_without_ending(name)))
        matched.setdefault(own or name, []).extend(given)
        if not own and (twin := lookalikes.get(_loosely(name))) and twin not in roles:
            log.warning(
                "%s: there is no recording %r. Write %r if that is meant.", given[0].place, name, twin
            )
    return matched


def match_speakers(
    conversation: Conversation, rated: Mapping[str, int]
) -> tuple[dict[str, str], list[Problem]]:
    """The voice for each rated name, given with its line. A blank name means everyone in the recording."""
    voices = list(conversation.voices)
    if len(voices) == len(rated) == 1 and (not conversation.named or "" in rated):
        return dict.fromkeys(rated, voices[0]), []
    spellings = {_spelled(voice): voice for voice in voices if conversation.named} | {"": EVERYONE}
    matched, problems = {}, []
    for name, line in rated.items():
        voice = name if conversation.named and name in voices else spellings.get(_spelled(name))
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


def _without_ending(name: str) -> str:
    """`c12.mp4` is `c12`, but `c12.2` is a session of its own."""
    return re.sub(r"\.[A-Za-z]\w{2,3}$", "", name)


def _spelled(name: str) -> str:
    """RTTM allows no space in a name, and letter case names nobody new."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFC", name)).strip().casefold()


def _loosely(name: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)|[\s-]", "", _spelled(name))
