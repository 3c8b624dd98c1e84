"""A `Study` from a folder of recordings and a sheet of ratings."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np
import pandas as pd

from demeanor.core.conversation import Conversation, Note, Problem, Status
from demeanor.core.errors import StudyError
from demeanor.core.options import AnyTable, Paths, StudyOptions, command
from demeanor.core.subject import EVERYONE, Subject
from demeanor.encoders.encoder import Encoder
from demeanor.io.ratings import Ratings
from demeanor.listening.batch import Batch
from demeanor.study.codes import Code, Scale, Unit
from demeanor.study.groups import find_groups
from demeanor.study.matching import match_speakers, missing_recordings, past_the_end
from demeanor.study.sheet import Sheet
from demeanor.study.study import Study

log = logging.getLogger(__name__)
FEWEST_GROUPS = 4
_ABOUT_GROUPS = " A group is a couple or the like; if your column names study arms, add --columns group="
_KEYS = ["recording", "speaker", "start", "end"]


@command
def load_study(recordings: Paths, ratings: AnyTable, **options: Unpack[StudyOptions]) -> Study:
    """The rated speakers, with their ratings and groups. Its `problems` say what was left out."""
    batch = Batch(recordings, options)
    return assemble(batch, Sheet(ratings, options).read(batch.ids))


def assemble(batch: Batch, ratings: Ratings, encoders: Sequence[Encoder] = ()) -> Study:
    """Listen to the rated recordings. One that is absent or unusable is left out, with a problem.

    A rating that might belong to another recording or voice stops everything.
    """
    rows = ratings.rows.dropna(subset="value")
    recordings = {recording.id: recording for recording in batch.recordings}
    absent = list(missing_recordings(rows, recordings))
    _refuse([problem for problem, misspelt in absent if misspelt])
    conversations, problems = batch.listen(
        encoders, [recordings[name] for name in sorted({*rows["recording"]} & {*recordings})]
    )
    problems += [problem for problem, _ in absent]

    _refuse(past_the_end(rows, conversations))
    rows, untied = tie(rows, conversations)
    _refuse(untied)
    study = _tabulated(rows, ratings, {conversation.id: conversation for conversation in conversations})
    usable = np.array([subject.status == Status.OK for subject in study.subjects], bool)
    problems += [
        _left_out(subject) for subject in study[~usable].subjects if subject.status != Status.DAMAGED
    ]
    _check_speaker_column(study)
    study = study[usable]
    whole = any(subject.speaker == EVERYONE for subject in study.subjects)
    log.info(
        "%d rated %s, in %d independent groups.\n",
        len(study),
        "conversations or stretches, with all speakers together" if whole else "speakers or stretches",
        len(np.unique(study.groups)),
    )
    for code, means in zip(study.names, study.means.T, strict=True):
        if (count := len(np.unique(study.groups[~np.isnan(means)]))) < FEWEST_GROUPS:
            why = (
                f" {len(problems)} were left out; the first: {' '.join(problems[0][1:])}" if problems else ""
            )
            raise StudyError(
                f"{code!r} has usable ratings for {count} separate people or groups, and needs {FEWEST_GROUPS}.{why}",
                "Rate more recordings (30 or more is a fair start), or choose other codes with --codes."
                + (_ABOUT_GROUPS if ratings.attributes["group"].any() else ""),
            )
    notes = (
        *batch.notes(),
        *(Note("", note) for note in ratings.notes),
        *(note for each in conversations for note in each.notes),
    )
    return replace(
        study, problems=tuple(sorted(problems)), notes=notes, batch=batch, encoders=tuple(encoders)
    )


def tie(rows: pd.DataFrame, conversations: Sequence[Conversation]) -> tuple[pd.DataFrame, list[Problem]]:
    """The rows that belong to a voice in `conversations`, with its name as `voice`, and why others do not."""
    rated: dict[str, dict[str, int]] = {}
    for recording, speaker, line in rows.drop_duplicates(_KEYS[:2])[[*_KEYS[:2], "line"]].to_numpy():
        rated.setdefault(recording, {})[speaker] = line
    pairs, problems = [], []
    for conversation in conversations:
        matched, untied = match_speakers(conversation, rated.get(conversation.id, {}))
        pairs += [(conversation.id, *names) for names in matched.items()]
        problems += untied
    return rows.merge(pd.DataFrame(pairs, columns=[*_KEYS[:2], "voice"], dtype=str)), problems


def _tabulated(rows: pd.DataFrame, ratings: Ratings, conversations: Mapping[str, Conversation]) -> Study:
    rows = rows.fillna({"start": 0, "end": np.inf}).sort_values(["recording", "voice", "start", "end"])
    keys = ["recording", "voice", "start", "end"]
    targets = rows.drop_duplicates(keys)[[*_KEYS, "voice"]].merge(ratings.attributes, how="left")
    described = targets.drop(columns=[*_KEYS, "voice", "group", "person"], errors="ignore").rename(
        columns=str.casefold
    )
    described = described.astype(str).where(described.notna(), "")
    subjects = tuple(
        Subject(
            conversations[recording], voice, start, end, dict(zip(described.columns, attributes, strict=True))
        )
        for (recording, voice, start, end), attributes in zip(
            targets[keys].to_numpy(), described.to_numpy(), strict=True
        )
    )
    raters, names = pd.factorize(rows["rater"], sort=True)
    values = np.full((len(subjects), len(ratings.codes), len(names)), np.nan)
    values[
        rows.groupby(keys).ngroup(), pd.Index(ratings.codes).get_indexer(pd.Index(rows["code"])), raters
    ] = rows["value"]
    codes = tuple(_code(name, own, ratings) for name in ratings.codes for own in [rows[rows["code"] == name]])
    return Study(subjects, codes, values, find_groups(targets, subjects), tuple(names))


def _code(name: str, rows: pd.DataFrame, ratings: Ratings) -> Code:
    values, whole = rows["value"], (rows["voice"] == EVERYONE).any()
    unit = Unit.STRETCH if np.isfinite(rows["end"]).any() else Unit.RECORDING if whole else Unit.SPEAKER
    low, high = ratings.scale or (float(values.min()), float(values.max()))
    return Code(name, Scale(low, high, binary=bool(values.isin((0, 1)).all())), unit)


def _check_speaker_column(study: Study) -> None:
    """A column that names the voices, under a header that we did not recognise, must not be ignored."""
    for subject in study.subjects:
        for column, text in subject.attributes.items():
            if subject.speaker == EVERYONE and text in subject.conversation.voices:
                raise StudyError(
                    f"The column {column!r} seems to say who was rated, as {text!r} is a speaker.",
                    f'Add --columns "speaker={column}", or remove it to rate whole conversations.',
                )


def _left_out(subject: Subject) -> Problem:
    when = f" from {subject.start:g} to {subject.end:g} s" if np.isfinite(subject.end) else ""
    return Problem(
        subject.conversation.id,
        f"The ratings of {subject.speaker or 'the recording'}{when} were left out: {subject.status}.",
        "Listen to it, and check its turns.",
    )


def _refuse(problems: Sequence[Problem]) -> None:
    if problems:
        more = f" `demeanor check` lists all {len(problems)}." if len(problems) > 1 else ""
        raise StudyError(problems[0].problem, problems[0].remedy + more)
