"""`demeanor check`: every problem with a study, in one pass."""

import logging
from collections.abc import Sequence
from typing import Unpack

import pandas as pd

from demeanor.core.conversation import Conversation, Problem, Status
from demeanor.core.errors import StudyError
from demeanor.core.options import AnyTable, Paths, StudyOptions, command
from demeanor.listening.batch import Batch
from demeanor.report.results import problem_table
from demeanor.study.loading import assemble, tie
from demeanor.study.matching import missing_recordings, past_the_end
from demeanor.study.sheet import Sheet

log = logging.getLogger(__name__)


@command
def check(
    recordings: Paths, ratings: "AnyTable | None" = None, **options: Unpack[StudyOptions]
) -> pd.DataFrame:
    """The problems, with the columns of problems.csv; no rows if there are none.

    It finds each recording's speakers, which later commands then take from the cache.
    """
    batch = Batch(recordings, options)
    conversations, problems = batch.listen()
    for note in batch.notes(ratings):
        log.info("%s", note.note)
    for note in (note for conversation in conversations for note in conversation.notes):
        log.info("%s: %s", *note)
    problems += _copies(conversations) + _unusable_voices(conversations)
    if ratings is not None:
        try:
            read, faults = Sheet(ratings, options).inspect(batch.ids)
            problems += [
                problem
                for problem, _ in missing_recordings(read.rows, {each.id for each in batch.recordings})
            ]
            problems += tie(read.rows, conversations)[1] + past_the_end(read.rows, conversations)
            if not faults and not problems:
                problems += assemble(batch, read).problems
        except StudyError as unreadable:
            faults = [unreadable]
        problems += [Problem("", fault.problem, fault.remedy) for fault in faults]
    return problem_table(sorted(problems, key=lambda problem: problem.recording))


def _copies(conversations: Sequence[Conversation]) -> list[Problem]:
    originals: dict[object, str] = {}
    return [
        Problem(
            each.id, f"{each.id} is the same file as {original}.", "Remove one, or copy the right file again."
        )
        for each in conversations
        if (original := originals.setdefault((each.content, each.recording.part), each.id)) != each.id
    ]


def _unusable_voices(conversations: Sequence[Conversation]) -> list[Problem]:
    return [
        Problem(
            each.id,
            f"{name} in {each.id} cannot be scored: {voice.status}.",
            "Listen to it, and check its turns.",
        )
        for each in conversations
        for name, voice in each.voices.items()
        if voice.status in (Status.NOISY, Status.LITTLE_SPEECH)
    ]
