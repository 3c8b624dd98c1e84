"""Tying each row of a ratings sheet to a recording and a voice, without guessing."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from demeanor.core.conversation import Conversation, Problem
from demeanor.core.errors import StudyError
from demeanor.core.names import loosely, spelled
from demeanor.core.subject import EVERYONE
from demeanor.io.ratings import Ratings
from demeanor.io.ratings.naming import fields_of, filled


def fitted_to(ratings: Ratings, ids: Collection[str]) -> Ratings:
    """Where several columns name a recording, join them as the files do: 101, pre and W may be `C101_pre_W`.

    A single column is never changed, but if it fits the files only in some such way, the error spells it out.
    """
    keys = list(ratings.keys)
    people = ratings.attributes.drop_duplicates("recording")
    if people["recording"].isin(ids).any() or (len(keys) > 1 and not all(key in people for key in keys)):
        return ratings
    cells = people[keys if len(keys) > 1 else ["recording"]].astype(str).to_numpy().tolist()
    rows = [dict(zip(keys, row, strict=True)) for row in cells if keys]
    # What is the same on every row need not be in the files' names.
    varied = [key for key in keys if len({row[key] for row in rows}) > 1]
    spellings = {spelled(name): name for name in ids}
    patterns = {_pattern(row, varied, name) for row in rows[:10] for name in ids} - {""} if varied else set()
    names = {
        pattern: [spellings.get(spelled(filled(pattern, row))) for row in rows]
        for pattern in sorted(patterns)[:200]
    }
    counts = {pattern: len(set(found) - {None}) for pattern, found in names.items()}
    best = [pattern for pattern in names if counts[pattern] == max(counts.values()) > max(len(rows) / 2, 1)]
    if not best:
        return ratings
    if len(keys) == 1 or len({tuple(names[pattern]) for pattern in best}) > 1:
        choices = " or ".join(f'--columns "recording={pattern}"' for pattern in best[:3])
        zeros = " Spreadsheets drop leading zeros unless the column is text." * (":0" in choices)
        raise StudyError(
            f"There is no recording {people['recording'].iloc[0]!r}, nor any other that the ratings name, "
            f"but there is {next(filter(None, names[best[0]]))!r}.",
            f"If the files are named that way, add {choices}.{zeros}",
        )
    renamed = {
        old: new or filled(best[0], row)
        for old, new, row in zip(people["recording"], names[best[0]], rows, strict=True)
    }
    return replace(
        ratings,
        rows=ratings.rows.assign(recording=ratings.rows["recording"].map(renamed)),
        attributes=ratings.attributes.assign(recording=ratings.attributes["recording"].map(renamed)),
        notes=[*ratings.notes, f"The recordings are named {best[0]}."],
        pattern=best[0],
    )


def _pattern(row: Mapping[str, str], keys: Sequence[str], name: str) -> str:
    """`name` with each key in place of its cell, which may stand anywhere in it. Blank if one is not there."""
    for key in keys:
        cell = row[key]
        if cell.casefold() not in name.casefold():
            return ""
        digits = cell.isdigit()
        alone = (
            rf"(?<!\d)0*{cell}(?!\d)"
            if digits
            else rf"(?:(?<![^\W\d_])|(?<=[a-z])(?=[A-Z]))(?i:{re.escape(cell)})(?![a-z])"
        )
        if not (found := re.search(rf"{alone}(?![^{{}}]*\}})", name)):
            return ""
        width = f":0{len(found[0])}" * (len(found[0]) > len(cell))
        name = f"{name[: found.start()]}{{{key}{width}}}{name[found.end() :]}"
    return name if sorted(fields_of(name)) == sorted(keys) else ""


def past_the_end(rows: pd.DataFrame, conversations: Sequence[Conversation]) -> list[Problem]:
    """A problem if the rated stretches lie far beyond their recordings, as milliseconds read as seconds do."""
    seconds = rows["recording"].map({each.id: each.seconds for each in conversations}).astype(float)
    timed = rows.assign(seconds=seconds, beyond=rows["end"] / seconds).dropna(subset="beyond")
    if not len(timed) or timed["beyond"].median() < 3:
        return []
    row = timed.iloc[int(timed["beyond"].argmax())]
    problem = (
        f"Line {row['line']} of the ratings ends at {row['end']:g} s, but {row['recording']} lasts only "
        f"{row['seconds']:.0f} s, and most other rows lie past the end too."
    )
    remedy = "If the times are milliseconds, head their columns start_ms and end_ms. If 0:04:00 means 4 s, write 0:04."
    return [Problem(str(row["recording"]), problem, remedy)]


def missing_recordings(rows: pd.DataFrame, ids: Collection[str]) -> Iterator[tuple[Problem, bool]]:
    """Each rated id that no recording has, and whether it looks like a misspelling of one that does."""
    lookalikes = {loosely(name): name for name in ids}
    unrated = sorted(set(ids) - set(rows["recording"]))
    absent = rows[~rows["recording"].isin(ids)].drop_duplicates("recording")
    for place, (name, line) in enumerate(zip(absent["recording"], absent["line"], strict=True)):
        twin = lookalikes.get(loosely(name))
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
            if len(voices) < len(rated):
                cause = f", which has fewer voices than the {len(rated)} people who were rated in it."
                remedy = f"Give --speakers {len(rated)}. {remedy}"
        problems.append(Problem(conversation.id, problem + cause, remedy))
    return matched, problems
