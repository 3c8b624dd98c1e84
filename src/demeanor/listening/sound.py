"""One recording's sound, which is decoded only when a step that is not cached needs it."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from demeanor.core.errors import RecordingError
from demeanor.core.keys import file_key, key_of, source_key
from demeanor.core.recording import Recording
from demeanor.core.signal import Signal
from demeanor.io.cache import Cache
from demeanor.io.channels import Audio
from demeanor.io.microphones import open_recording
from demeanor.speakers.activity import Activity, detect_activity

_SHORTEST_SECONDS = 0.5


def listening_key(*inputs: object) -> str:
    """For a result of this layer. Editing a recipe or a page leaves it cached."""
    return key_of(
        source_key("core", "io", "acoustics", "speakers", "words", "encoders", "listening"), *inputs
    )


def stamp(path: Path) -> tuple[object, ...]:
    """Changes whenever the file is touched. One that cannot be reached is found out when it is read."""
    try:
        stat = path.stat()
    except OSError:
        return (path,)
    return path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


class Sound(ExitStack):
    def __init__(self, recording: Recording, cache: Cache) -> None:
        super().__init__()
        self.recording, self.cache = recording, cache
        self._activities: dict[int | None, Activity] = {}

    def cached(self, compute: Callable[[], Any], *inputs: object) -> Any:
        """A step's JSON-ready result, under a key of this sound and the step's other `inputs`."""
        return self.cache.data(listening_key(self.content, *inputs), compute)

    @cached_property
    def content(self) -> str:
        """A hash of the sound files or, if there are none, of the turn file."""
        # A file per person is named for that person, so then the names count too.
        paths = self.recording.paths or self.recording.files
        return key_of([(path.stem if len(paths) > 1 else "", self.digest(path)) for path in paths])

    def digest(self, path: Path) -> str:
        """The hash of a file's content, which is read again only if the file has been touched."""

        def read() -> str:
            try:
                return file_key(path)
            except OSError as error:
                # As on a failing drive. That is this recording's problem, and not the batch's.
                raise RecordingError(f"{path} cannot be opened: {error.strerror}.", "Check it.") from error

        return str(self.cache.data(key_of(stamp(path)), read))

    @cached_property
    def facts(self) -> Any:
        """Its `seconds`, its number of `channels`, and a sentence on any `damage`."""

        def measure() -> dict[str, object]:
            audio = self.audio
            return {"seconds": audio.seconds, "channels": audio.n_channels, "damage": audio.damage}

        return self.cached(measure, "facts", [path.name for path in self.recording.paths])

    @cached_property
    def audio(self) -> Audio:
        audio = self.enter_context(open_recording(self.recording))
        if audio.seconds < _SHORTEST_SECONDS:
            raise RecordingError(
                f"{self.recording.id} is too short to analyse: it lasts {audio.seconds:.2f} s.",
                f"Use recordings of at least {_SHORTEST_SECONDS} s.",
            )
        return audio

    def signal(self, channel: int | None = None) -> Signal:
        """One microphone, or all of them mixed."""
        return self.audio if channel is None else self.audio.channel(channel)

    def activity(self, channel: int | None = None) -> Activity:
        if channel not in self._activities:
            self._activities[channel] = detect_activity(self.signal(channel))
        return self._activities[channel]
