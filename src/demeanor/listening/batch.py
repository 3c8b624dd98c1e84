"""Listening to many recordings, finishing every one that can be finished."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar, cast

from demeanor.core.conversation import Conversation, Note, Problem
from demeanor.core.errors import ModelError, RecordingError
from demeanor.core.options import BatchOptions, Paths, RecordingOptions, as_paths
from demeanor.core.progress import progress
from demeanor.core.recording import Recording
from demeanor.core.settings import settings_of
from demeanor.core.workbench import CORRECTIONS, studies_of, study_files
from demeanor.encoders.encoder import Encoder
from demeanor.io.cache import Cache
from demeanor.io.names import ROLES_FILE
from demeanor.io.parts import kept
from demeanor.io.recordings import find_recordings, passed_over
from demeanor.listening.corrections import read_corrections
from demeanor.listening.steps import Listener
from demeanor.listening.workers import Workers
from demeanor.speakers.roles import Roles, read_roles, roles_by_id

Result = TypeVar("Result")
# Files used this lately may belong to another run that is still going, so the cache spares them.
_RECENT_SECONDS = 24 * 3600
# What a worker needs to transcribe.
_RECOGNISER_BYTES = 2e9


@dataclass(frozen=True)
class Batch:
    """Files or folders of recordings, and how to read them."""

    sources: Paths
    options: BatchOptions

    @property
    def workers(self) -> Workers:
        jobs = self.options.get("jobs")
        if not jobs and self.options.get("transcribe"):
            import loky
            import psutil

            jobs = max(min(loky.cpu_count(), int(psutil.virtual_memory().available / _RECOGNISER_BYTES)), 1)
        return Workers(jobs, self.options.get("scheduler"))

    @cached_property
    def recordings(self) -> list[Recording]:
        found = find_recordings(as_paths(self.sources), audio=not self.options.get("no_audio"))
        return kept(found, self.options.get("keep"))

    @property
    def ids(self) -> list[str]:
        return [recording.id for recording in self.recordings]

    def notes(self, *sheets: object) -> list[Note]:
        """On the files that are neither a recording's, nor `sheets`, nor named by an option."""
        saved = (
            value for study in studies_of(as_paths(self.sources)) for value in settings_of(study).values()
        )
        known = [
            Path(path) for path in (*sheets, *self.options.values(), *saved) if isinstance(path, str | Path)
        ]
        return [Note("", note) for note in passed_over(as_paths(self.sources), self.recordings, known)]

    @cached_property
    def role_files(self) -> list[Path]:
        """The one that the options name, or else roles.csv in each folder that was named.

        In a study of the workbench's, any of its folders finds the same roles: those beside each recording too.
        """
        folders = [path if path.is_dir() else path.parent for path in as_paths(self.sources)]
        if studies := studies_of(folders):
            folders += [*studies, *(each.files[0].parent for each in self.recordings if each.files)]
        beside = (folder.resolve() / ROLES_FILE for folder in dict.fromkeys(folders))
        return as_paths(self.options.get("roles")) or list(filter(Path.exists, dict.fromkeys(beside)))

    @cached_property
    def roles(self) -> Roles:
        roles = {
            recording: given for file in self.role_files for recording, given in read_roles(file).items()
        }
        given = roles_by_id(roles, {*self.ids, *(each.whole for each in self.recordings if each.whole)})
        # Each part of a recording has the roles of the whole, unless it has its own.
        return {each.id: given[each.whole] for each in self.recordings if each.whole in given} | dict(given)

    def listener(self, encoders: Iterable[Encoder] = ()) -> Listener:
        given: dict[str, Any] = dict(self.options, roles=None, keep=None)
        options = {name: given[name] for name in RecordingOptions.__annotations__ if given.get(name)}
        corrections = read_corrections(study_files(as_paths(self.sources), CORRECTIONS))
        return Listener(
            Cache.open(), tuple(encoders), cast(RecordingOptions, options), self.roles, corrections
        )

    def listen(
        self, encoders: Iterable[Encoder] = (), only: Sequence[Recording] | None = None
    ) -> tuple[list[Conversation], list[Problem]]:
        """The conversations that could be heard, in order of id, and every problem met."""
        listener = self.listener(encoders)
        results: dict[Recording, Conversation | Problem | None] = {
            recording: listener.recall(recording) for recording in (self.recordings if only is None else only)
        }
        if pending := [recording for recording, result in results.items() if result is None]:
            results.update(zip(pending, self.map(listener.listen, pending), strict=True))
            listener.cache.trim(used_before=time.time() - _RECENT_SECONDS)
        conversations = [result for result in results.values() if isinstance(result, Conversation)]
        problems = [result for result in results.values() if isinstance(result, Problem)]
        problems += [problem for conversation in conversations for problem in conversation.problems]
        return conversations, sorted(problems)

    def map(
        self, task: Callable[[Recording], Result], recordings: Sequence[Recording]
    ) -> Iterator[Result | Problem]:
        """On every core. A recording on which the task fails, or crashes, gives a problem in place of a result."""
        results = self.workers.map(partial(_attempt, task), recordings, _crashed, of=len(self.recordings))
        # One recording alone shows the progress of its own steps.
        return results if len(self.recordings) == 1 else progress(results, "Listening", len(recordings))


def _attempt(task: Callable[[Recording], Result], recording: Recording) -> Result | Problem:
    try:
        return task(recording)
    except (RecordingError, ModelError) as error:
        return Problem.of(error, recording.id)
    except OSError:
        # A full disk would fail every recording alike, so it stops the batch.
        raise
    except Exception as error:
        return Problem(recording.id, f"demeanor failed on it: {error!r}.", "Please report this as a bug.")


def _crashed(recording: Recording) -> Any:
    return Problem(
        recording.id,
        "The process that was reading it crashed or ran out of memory.",
        "Run again with --jobs 1; if it crashes again, export the file as WAV.",
    )
