"""Ratings that were given in the workbench, by someone who had seen a model's answer.

They take no part in cross-validation, even as training data: that model had heard the test folds, and it chose the
cases. Only the final fit of `train` learns from them.
"""

import logging
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from demeanor.core.conversation import Conversation, Note, Status
from demeanor.core.options import as_paths
from demeanor.core.subject import EVERYONE, Subject
from demeanor.core.workbench import REVIEWS, study_files
from demeanor.io.cells import plain, to_number
from demeanor.io.tables import read_table
from demeanor.listening.batch import Batch
from demeanor.listening.corrections import voice_now
from demeanor.study.codes import Categories, Code, Unit
from demeanor.study.study import Study

log = logging.getLogger(__name__)
_TEXTS = ("recording", "speaker", "stretches", "code", "coder", "value")


def read_reviews(batch: Batch) -> pd.DataFrame:
    """Of every recording in the studies that hold the batch. `start` and `end` are NaN for a whole recording."""
    parts = [pd.DataFrame(columns=[*_TEXTS, "start", "end"])]
    for path in study_files(as_paths(batch.sources), REVIEWS):
        table = read_table(path, lambda header: plain(header) == "recording")
        table = table if table.find("stretches") else table.adding({"stretches": [""] * len(table)})
        times = {name: table.seconds(name) for name in ("start", "end")}
        parts.append(pd.DataFrame({name: table[name] for name in _TEXTS} | times))
    return pd.concat(parts, ignore_index=True)


def review_notes(batch: Batch) -> list[Note]:
    count = len(read_reviews(batch))
    said = f"The workbench's reviews ({count}) take no part in any verdict, as their coders had seen a model's answer."
    return [_told(f"{said} Only the final model of `train` learns from them.")] if count else []


def with_reviews(study: Study) -> Study:
    """The study with its reviewed cases as more subjects. A case that the sheet rates keeps the sheet's ratings."""
    if study.batch is None or (rows := read_reviews(study.batch)).empty:
        return study
    named = set(rows["recording"])
    heard, _ = study.batch.listen(
        study.encoders, [each for each in study.batch.recordings if each.id in named]
    )
    conversations, codes = {each.id: each for each in heard}, {code.name: code for code in study.codes}
    coders = list(dict.fromkeys([*study.coders, *rows["coder"]]))
    rated, added, given = set(map(_identity, study.subjects)), dict[object, Subject](), []
    for row in rows[rows["recording"].isin(conversations) & rows["code"].isin(codes)].itertuples():
        code = codes[str(row.code)]
        subject, value = _subject(conversations[str(row.recording)], code, row), _value(code, str(row.value))
        if (
            subject
            and subject.status == Status.OK
            and _identity(subject) not in rated
            and not np.isnan(value)
        ):
            added.setdefault(_identity(subject), subject)
            given.append((_identity(subject), study.names.index(code.name), coders.index(row.coder), value))

    places = {identity: place for place, identity in enumerate(added, len(study))}
    padding = (0, len(added)), (0, 0), (0, len(coders) - study.ratings.shape[2])
    ratings = np.pad(study.ratings, padding, constant_values=np.nan)
    for identity, column, coder, value in given:
        ratings[places[identity], column, coder] = value
    recordings = pd.factorize(np.array([each.conversation.id for each in added.values()]))[0]
    numbers: dict[str, Any] = {
        name: np.r_[old, old.max() + 1 + recordings]
        for name in ("groups", "people", "voices")
        if (old := getattr(study, name)) is not None
    }
    lost = (
        f"{len(rows) - len(given)} of the reviews were not used: the sheet rates them, or they no longer fit."
    )
    notes = (*study.notes, _told(lost)) if len(given) < len(rows) else study.notes
    subjects = (*study.subjects, *added.values())
    return replace(study, subjects=subjects, ratings=ratings, coders=tuple(coders), notes=notes, **numbers)


def _told(note: str) -> Note:
    log.info("%s\n", note)
    return Note("", note)


def _identity(subject: Subject) -> tuple[object, ...]:
    return subject.conversation.id, subject.speaker, subject.start, subject.end


def _subject(conversation: Conversation, code: Code, row: Any) -> Subject | None:
    """A turn is found by its times, and a speaker by their voice, so that a review outlasts new turns and names."""
    if (code.unit in (Unit.TURN, Unit.STRETCH)) == np.isnan(row.start):
        return None
    if code.unit == Unit.TURN:
        start, end = np.array([turn[:2] for turn in conversation.turns]).T
        shared = (np.fmin(end, row.end) - np.fmax(start, row.start)) / (
            np.fmax(end, row.end) - np.fmin(start, row.start)
        )
        turn = [*conversation.turns][place := int(shared.argmax())]
        return (
            Subject(conversation, turn.speaker, turn.start, turn.end, turn=place)
            if shared[place] > 0.5
            else None
        )
    speaker = voice_now(conversation.turns, row.speaker, row.stretches, named=conversation.named)
    if speaker is None or speaker not in (EVERYONE, *conversation.voices):
        return None
    return Subject(conversation, speaker, *[row.start, row.end] * (code.unit == Unit.STRETCH))


def _value(code: Code, text: str) -> float:
    if isinstance(code.kind, Categories):
        return code.kind.labels.index(text) if text in code.kind.labels else np.nan
    return to_number(text) if code.kind.low <= to_number(text) <= code.kind.high else np.nan
