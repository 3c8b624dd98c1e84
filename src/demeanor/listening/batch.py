"""Listening to many recordings, finishing every one that can be finished."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TypedDict

from demeanor.core.conversation import Conversation, Problem
from demeanor.core.errors import DemeanorError, ModelError, RecordingError
from demeanor.core.progress import progress
from demeanor.core.recording import Recording
from demeanor.encoders.encoders import Encoder
from demeanor.io.cache import Cache
from demeanor.io.recordings import find_recordings
from demeanor.listening.listener import Hearing, Listening, NotCached
from demeanor.listening.workers import Workers
from demeanor.speakers.roles import read_roles
from demeanor.study.matching import roles_by_id

AnyPath = str | PathLike[str]
Paths = AnyPath | Sequence[AnyPath]
# Files used this lately may belong to another run that is still going, so the cache spares them.
_RECENT_SECONDS = 24 * 3600


def as_paths(paths: Paths | None) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths or ())]


class BatchOptions(TypedDict, total=False):
    """The fields of `Batch`, which commands take as keywords."""

    speakers: int | None
    roles: AnyPath | None
    jobs: int | None
    scheduler: str | None


@dataclass(frozen=True)
class Batch:
    """Recordings, and the options that every command which reads them takes.

    speakers : how many people talk in each recording, if that is known.
    roles : a roles.csv. By default, the one in each folder of recordings that is named.
    jobs, scheduler : see `Workers`.
    """

    recordings: Paths
    speakers: int | None = None
    roles: AnyPath | None = None
    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.speakers is not None and self.speakers < 1:
            raise DemeanorError(f"A recording cannot hold {self.speakers} speakers.", "Give 1 or more.")

    @property
    def workers(self) -> Workers:
        return Workers(self.jobs, self.scheduler)

    def find(self) -> list[Recording]:
        return find_recordings(as_paths(self.recordings))

    def listening(self, recordings: Sequence[Recording], encoders: Iterable[Encoder] = ()) -> Listening:
        beside = [
            (path if path.is_dir() else path.parent) / "roles.csv" for path in as_paths(self.recordings)
        ]
        files = [Path(self.roles)] if self.roles else filter(Path.exists, dict.fromkeys(beside))
        roles = {recording: given for file in files for recording, given in read_roles(file).items()}
        ids = [recording.id for recording in recordings]
        return Listening(Cache.open(), tuple(encoders), self.speakers, roles_by_id(roles, ids))

    def listen(
        self, encoders: Iterable[Encoder], only: Sequence[Recording] | None = None
    ) -> tuple[list[Conversation], list[Problem]]:
        """The conversations that could be heard, in order of id, and every problem met."""
        recordings = self.find() if only is None else only
        listening = self.listening(recordings, encoders)
        results = {recording: _from_cache(recording, listening) for recording in recordings}
        pending = [recording for recording, result in results.items() if result is None]
        heard = self.workers.map(partial(_hear, listening=listening), pending, crashed, of=len(recordings))
        results.update(zip(pending, progress(heard, "Listening", len(pending)), strict=True))
        if pending:
            listening.cache.trim(used_before=time.time() - _RECENT_SECONDS)

        conversations = [result for result in results.values() if isinstance(result, Conversation)]
        problems = [result for result in results.values() if isinstance(result, Problem)]
        problems += [problem for conversation in conversations for problem in conversation.problems]
        return conversations, sorted(problems)


def _hear(recording: Recording, listening: Listening, *, cached_only: bool = False) -> Conversation | Problem:
    try:
        with Hearing(recording, listening, cached_only=cached_only) as hearing:
            return hearing.conversation()
    except (RecordingError, ModelError) as error:
        return Problem(recording.id, error.problem, error.remedy)
    except (NotCached, OSError):
        # A full disk would fail every recording alike, so it stops the batch.
        raise
    except Exception as error:
        return Problem(recording.id, f"demeanor failed on it: {error!r}.", "Please report this as a bug.")


def _from_cache(recording: Recording, listening: Listening) -> Conversation | Problem | None:
    try:
        return _hear(recording, listening, cached_only=True)
    except NotCached:
        return None


def crashed(recording: Recording) -> Problem:
    return Problem(
        recording.id,
        "The process that was reading it crashed or ran out of memory.",
        "Run again with --jobs 1; if it crashes again, export the file as WAV.",
    )
