"""A sheet's rows, once tied to voices, as subjects with their ratings and groups."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from demeanor.core.conversation import Conversation, Note, Problem, Status
from demeanor.core.errors import StudyError
from demeanor.core.prose import listed
from demeanor.core.subject import EVERYONE, Subject
from demeanor.io.ratings import Ratings
from demeanor.study.codes import Categories, Code, Scale, Unit
from demeanor.study.groups import Recurrence, find_recurrence, names_are_people
from demeanor.study.study import Study
from demeanor.study.turns import CodedTurns, are_turns, code_turns, turn_table

_WHO = ["recording", "voice"]
_SUBJECT = [*_WHO, "start", "end", "turn"]


def tabulated(
    rows: pd.DataFrame,
    ratings: Ratings,
    conversations: Mapping[str, Conversation],
    options: Mapping[str, Any],
) -> Study:
    """Without the subjects that cannot be scored, each of which gets a problem."""
    turns = turn_table(conversations)
    coded = CodedTurns(rows.fillna({"start": 0, "end": np.inf}).assign(turn=-1), ratings.categories, [], [])
    if _about_turns(rows, turns, ratings):
        coded = code_turns(rows, turns, ratings.categories, options.get("uncoded"))
    rows = coded.rows.sort_values(_SUBJECT, ignore_index=True)
    speakers, sheet = _speakers(rows, ratings, conversations)
    subjects = [
        replace(speakers[recording, voice], start=start, end=end, turn=None if turn < 0 else int(turn))
        for recording, voice, start, end, turn in rows.drop_duplicates(_SUBJECT)[_SUBJECT].to_numpy()
    ]
    statuses = np.array([subject.status for subject in subjects], object)
    names = [name for name in ratings.codes if name in coded.categories or name not in ratings.categories]
    names += [name for name in coded.categories if name not in names]
    coder, coders = pd.factorize(rows["rater"], sort=True)
    values = np.full((len(subjects), len(names), len(coders)), np.nan)
    values[rows.groupby(_SUBJECT).ngroup(), pd.Index(names).get_indexer(pd.Index(rows["code"])), coder] = (
        rows["value"]
    )
    problems = (*coded.problems, *_left_out(subjects, statuses))
    left_out = Counter(str(status) for status in statuses if status != Status.OK)
    codes = tuple(_code(name, rows[rows["code"] == name], coded, ratings, speakers) for name in names)
    study = Study(
        tuple(subjects),
        codes,
        values,
        np.arange(len(subjects)),
        tuple(coders),
        problems=problems,
        left_out=left_out,
    )
    if not any(usable := statuses == Status.OK):
        return study[usable]
    found = find_recurrence(list(speakers.values()), sheet, options.get("links"))
    owner = rows.groupby(_WHO).ngroup().to_numpy()[~rows.duplicated(_SUBJECT)]
    return replace(
        study,
        groups=found.groups[owner],
        people=found.people[owner],
        voices=None if found.heard is None else found.heard[owner],
        links=found.links,
        notes=(*coded.notes, *_on_recurrence(found)),
    )[usable]


def _about_turns(rows: pd.DataFrame, turns: pd.DataFrame, ratings: Ratings) -> bool:
    by_turn = {
        str(code): bool(own["start"].notna().all())
        and are_turns(own, turns, categorical=code in ratings.categories)
        for code, own in rows.groupby("code")
    }
    if len(set(by_turn.values())) > 1:
        these, those = ([code for code in by_turn if by_turn[code] == flag] for flag in (True, False))
        raise StudyError(
            f"One model cannot both code turns ({listed(these)}) and rate longer spans ({listed(those)}).",
            f'Run once with --codes "{",".join(these)}", and once with the others.',
        )
    return any(by_turn.values())


def _speakers(
    rows: pd.DataFrame, ratings: Ratings, conversations: Mapping[str, Conversation]
) -> tuple[dict[tuple[str, str], Subject], pd.DataFrame]:
    """Each rated speaker in each recording, with what the sheet says of them; and their group and person."""
    who = rows.groupby(_WHO, as_index=False)["speaker"].first().fillna("")
    sheet = who.merge(ratings.attributes, how="left")
    sheet = sheet.astype(str).where(sheet.notna(), "")
    described = sheet.drop(columns=[*who, "group", "person"], errors="ignore").rename(columns=str.casefold)
    speakers = {
        (recording, voice): Subject(
            conversations[recording], voice, attributes=dict(zip(described, said, strict=True))
        )
        for (recording, voice), said in zip(who[_WHO].to_numpy(), described.to_numpy(), strict=True)
    }
    return speakers, sheet.reindex(columns=["group", "person"], fill_value="")


def _code(
    name: str,
    rows: pd.DataFrame,
    coded: CodedTurns,
    ratings: Ratings,
    speakers: Mapping[tuple[str, str], Subject],
) -> Code:
    units = {
        Unit.TURN: (rows["turn"] >= 0).any(),
        Unit.STRETCH: np.isfinite(rows["end"]).any(),
        Unit.RECORDING: (rows["voice"] == EVERYONE).any(),
    }
    unit = next((unit for unit, found in units.items() if found), Unit.SPEAKER)
    named = [who for who, speaker in speakers.items() if speaker.conversation.named and speaker.speaker]
    who = pd.DataFrame(named, columns=["recording", "speaker"])
    roles = () if names_are_people(who) else tuple(sorted({*who["speaker"]} & {*rows["voice"]}))
    if name in coded.categories:
        return Code(name, Categories(coded.categories[name]), unit, roles)
    low, high = ratings.scale or (float(rows["value"].min()), float(rows["value"].max()))
    return Code(name, Scale(low, high, binary=bool(rows["value"].isin((0, 1)).all())), unit, roles)


def _left_out(subjects: list[Subject], statuses: np.ndarray) -> Iterator[Problem]:
    """A damaged file has a problem of its own."""
    said = set()
    for subject, status in zip(subjects, statuses, strict=True):
        stretch = subject.turn is None and np.isfinite(subject.end)
        when = f" from {subject.start:g} to {subject.end:g} s" if stretch else ""
        text = f"The ratings of {subject.speaker or 'the recording'}{when} were left out: {status}."
        if status not in (Status.OK, Status.DAMAGED) and (subject.conversation, text) not in said:
            said.add((subject.conversation, text))
            yield Problem(subject.conversation.id, text, "Listen to it, and check its turns.")


def _on_recurrence(found: Recurrence) -> Iterator[Note]:
    for evidence, count in found.links["found_by"].value_counts().items():
        yield Note(
            "",
            f"By {evidence}, some speakers seem to be one person or family, and are kept in one fold. `evaluate` lists "
            f"these links ({count}) in links.csv. To overrule them, edit a copy and give it as --links.",
        )
    if found.heard is not None:
        yield Note(
            "",
            "The same voices recur so widely that they cannot be kept to one fold, so the model is judged only on "
            "differences within each voice. If they are different people, add --links none.",
        )
