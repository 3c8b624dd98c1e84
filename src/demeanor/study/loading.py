"""A `Study` from a folder of recordings and a sheet of ratings."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import pandas as pd

from demeanor.core.command import command
from demeanor.core.conversation import Conversation, Note, Problem
from demeanor.core.errors import StudyError
from demeanor.core.options import AnyTable, Paths, StudyOptions
from demeanor.core.subject import EVERYONE
from demeanor.encoders.channel import CHANNEL
from demeanor.encoders.encoder import Encoder
from demeanor.io.ratings import Ratings
from demeanor.listening.batch import Batch
from demeanor.study.coders import contrary_coders
from demeanor.study.groups import FEWEST_GROUPS
from demeanor.study.matching import match_speakers, missing_recordings, past_the_end
from demeanor.study.sheet import Sheet
from demeanor.study.study import Study
from demeanor.study.subjects import tabulated
from demeanor.study.tags import refuse_tags
from demeanor.study.voices import VOICE

log = logging.getLogger(__name__)
_ABOUT_GROUPS = " A group is a couple or the like; if your column names study arms, add --columns group="
_WHO = ["recording", "speaker"]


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
    encoders = tuple(dict.fromkeys([*encoders, CHANNEL, VOICE]))
    conversations, problems = batch.listen(
        encoders, [recordings[name] for name in sorted({*rows["recording"]} & {*recordings})]
    )
    problems += [problem for problem, _ in absent]

    _refuse(past_the_end(rows, conversations))
    unheard = len(
        rows[~rows["recording"].isin([each.id for each in conversations])].groupby(
            [*_WHO, "start"], dropna=False
        )
    )
    rows, untied = tie(rows, conversations)
    _refuse(untied)
    notes = [
        *batch.notes(),
        *(Note("", note) for note in ratings.notes),
        *(n for c in conversations for n in c.notes),
    ]
    study = tabulated(rows, ratings, {each.id: each for each in conversations}, batch.options)
    _check_speaker_column(study)
    refuse_tags(study)
    problems += study.problems
    for name, groups in zip(study.names, study.rated_groups(), strict=True):
        if groups < FEWEST_GROUPS:
            why = (
                f" {len(problems)} were left out; the first: {' '.join(problems[0][1:])}" if problems else ""
            )
            raise StudyError(
                f"{name!r} has usable ratings for {groups} separate people or groups, and needs {FEWEST_GROUPS}.{why}",
                "Rate more recordings (30 or more is a fair start), or choose other codes with --codes."
                + (_ABOUT_GROUPS if ratings.attributes["group"].any() else ""),
            )
    backwards, leaning = contrary_coders(study)
    study = replace(study, notes=(*study.notes, *leaning))
    log.info(
        "%s", "\n".join([*(note.note for note in study.notes if not note.recording), study.size + ".\n"])
    )
    return replace(
        study,
        problems=tuple(sorted(problems + backwards)),
        notes=(*notes, *study.notes),
        left_out=study.left_out + Counter({"recording missing or unreadable": unheard}),
        batch=batch,
        encoders=encoders,
    )


def tie(rows: pd.DataFrame, conversations: Sequence[Conversation]) -> tuple[pd.DataFrame, list[Problem]]:
    """The rows that belong to a voice in `conversations`, with its name as `voice`, and why others do not."""
    rated: dict[str, dict[str, int]] = {}
    for recording, speaker, line in rows.drop_duplicates(_WHO)[[*_WHO, "line"]].to_numpy():
        rated.setdefault(recording, {})[speaker] = line
    pairs, problems = [], []
    for conversation in conversations:
        matched, untied = match_speakers(conversation, rated.get(conversation.id, {}))
        pairs += [(conversation.id, *names) for names in matched.items()]
        problems += untied
    return rows.merge(pd.DataFrame(pairs, columns=[*_WHO, "voice"], dtype=str)), problems


def _check_speaker_column(study: Study) -> None:
    """A column that names the voices, under a header that we did not recognise, must not be ignored."""
    for subject in study.subjects:
        for column, text in subject.attributes.items():
            if subject.speaker == EVERYONE and text in subject.conversation.voices:
                raise StudyError(
                    f"The column {column!r} seems to say who was rated, as {text!r} is a speaker.",
                    f'Add --columns "speaker={column}", or remove it to rate whole conversations.',
                )


def _refuse(problems: Sequence[Problem]) -> None:
    if problems:
        more = f" `demeanor check` lists all {len(problems)}." if len(problems) > 1 else ""
        raise StudyError(problems[0].problem, problems[0].remedy + more)
