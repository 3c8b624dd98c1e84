"""`demeanor check`: every problem with a study, in one pass."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Unpack

import pandas as pd

from demeanor.commands.validation import readable
from demeanor.core.command import command
from demeanor.core.conversation import Conversation, Problem, Status
from demeanor.core.errors import StudyError
from demeanor.core.options import AnyTable, Paths, StudyOptions, as_names
from demeanor.encoders.channel import CHANNEL
from demeanor.evaluation.confounds import Confounds
from demeanor.listening.batch import Batch
from demeanor.models.recipes import DEFAULT, RECIPES
from demeanor.report.results import problem_table
from demeanor.study.loading import assemble, tie
from demeanor.study.matching import missing_recordings, past_the_end
from demeanor.study.sheet import Sheet
from demeanor.study.voices import VOICE

log = logging.getLogger(__name__)


@command
def check(
    recordings: Paths, ratings: "AnyTable | None" = None, **options: Unpack[StudyOptions]
) -> pd.DataFrame:
    """The problems, with the columns of problems.csv; no rows if there are none.

    It finds each recording's speakers, which later commands then take from the cache.
    """
    with _warnings_as_problems() as warned:
        problems = _problems(Batch(recordings, options), ratings, options)
    return problem_table(sorted(dict.fromkeys(problems + warned), key=lambda problem: problem.recording))


def _problems(batch: Batch, ratings: "AnyTable | None", options: StudyOptions) -> list[Problem]:
    conversations, problems = batch.listen(() if ratings is None else (CHANNEL, VOICE))
    for recording, note in [*batch.notes(ratings), *(note for each in conversations for note in each.notes)]:
        log.info("%s", f"{recording}: {note}" if recording else note)
    problems += _copies(conversations) + _unusable_voices(conversations)
    if ratings is None:
        return problems
    readable(conversations, RECIPES[DEFAULT].encoders)
    try:
        read, faults = Sheet(ratings, options).inspect(batch.ids)
        untied = [problem for problem, _ in missing_recordings(read.rows, set(batch.ids))]
        untied += tie(read.rows, conversations)[1] + past_the_end(read.rows, conversations)
        problems += untied
        if not faults and not untied:
            problems += (study := assemble(batch, read)).problems
            Confounds.of(study, as_names(options.get("confounds")))
    except StudyError as unusable:
        faults = [unusable]
    return problems + list(map(Problem.of, faults))


@contextmanager
def _warnings_as_problems() -> Iterator[list[Problem]]:
    """Whatever `evaluate` would warn of must not pass for no problem."""
    found: list[Problem] = []

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            found.append(
                Problem("", record.getMessage(), "`evaluate` and `train` would go on, with this warning.")
            )

    logging.getLogger("demeanor").addHandler(collector := Collector(logging.WARNING))
    try:
        yield found
    finally:
        logging.getLogger("demeanor").removeHandler(collector)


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
