"""`demeanor check`: every problem with a study, in one pass."""

from collections.abc import Sequence
from typing import Unpack

import pandas as pd

from demeanor.commands.results import problem_table
from demeanor.core.conversation import Conversation, Problem, Status
from demeanor.core.errors import StudyError
from demeanor.listening.batch import AnyPath, Paths
from demeanor.study.loading import load_study, tie
from demeanor.study.matching import missing_recordings
from demeanor.study.sheet import StudyOptions, split_options


def check(
    recordings: Paths, ratings: AnyPath | pd.DataFrame | None = None, **options: Unpack[StudyOptions]
) -> pd.DataFrame:
    """The problems, with the columns of problems.csv; no rows if there are none.

    It finds each recording's speakers, which later commands then take from the cache.
    """
    batch, sheet = split_options(recordings, "" if ratings is None else ratings, options)
    found = batch.find()
    conversations, problems = batch.listen((), found)
    problems += _copies(conversations) + _unusable_voices(conversations)
    if ratings is not None:
        try:
            read, faults = sheet.inspect()
            problems += [problem for problem, _ in missing_recordings(read.rows, {each.id for each in found})]
            problems += tie(read.rows, conversations)[1]
            if not faults and not problems:
                problems += load_study(batch, read, ())[1]
        except StudyError as unreadable:
            faults = [unreadable]
        problems += [Problem("", fault.problem, fault.remedy) for fault in faults]
    return problem_table(sorted(problems, key=lambda problem: problem.recording))


def _copies(conversations: Sequence[Conversation]) -> list[Problem]:
    originals: dict[str, str] = {}
    return [
        Problem(
            each.id, f"{each.id} is the same file as {original}.", "Remove one, or copy the right file again."
        )
        for each in conversations
        if (original := originals.setdefault(each.content, each.id)) != each.id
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
