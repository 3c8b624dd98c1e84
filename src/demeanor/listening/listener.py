"""From one recording's files to its `Conversation`, by way of the cache."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from demeanor.core.conversation import Conversation, Problem, Status, Voice
from demeanor.core.errors import RecordingError
from demeanor.core.frames import Frames
from demeanor.core.keys import key_of
from demeanor.core.recording import Recording
from demeanor.core.signal import Signal
from demeanor.core.spans import Spans
from demeanor.core.subject import MIN_SPEECH_SECONDS
from demeanor.encoders.encoders import Encoder
from demeanor.encoders.speech import Speech
from demeanor.io.audio import Audio
from demeanor.io.cache import Cache, StoredFrames
from demeanor.io.recordings import open_recording
from demeanor.listening import turns as find
from demeanor.speakers.activity import Activity, detect_activity
from demeanor.speakers.roles import Roles, apply_roles
from demeanor.speakers.speakers import Speakers

MIN_SNR_DB = 5
_SHORTEST_FILE = 0.5


@dataclass(frozen=True)
class Listening:
    """What is the same for every recording of a batch."""

    cache: Cache
    encoders: tuple[Encoder, ...]
    speakers: int | None = None
    roles: Roles | None = None


class NotCached(Exception):
    """The audio is needed, and this `Hearing` may not open it."""


class Hearing(ExitStack):
    """The work on one recording. Each step is cached, and the audio is decoded only if a step needs it."""

    def __init__(self, recording: Recording, listening: Listening, *, cached_only: bool = False) -> None:
        super().__init__()
        self._recording = recording
        self._listening = listening
        self._cache = listening.cache
        self._cached_only = cached_only
        self._activities: dict[int | None, Activity] = {}
        self._speeches: dict[str, Speech] = {}

    def conversation(self) -> Conversation:
        recording, speakers = self._recording, self.speakers
        key = key_of(self._sound_key, speakers.to_dict(), find.VERSION)
        measures = self._cache.data(key, self._measure)
        if not any(voice["speech"] for voice in measures.values()):
            raise RecordingError(
                f"{recording.id} is silent, or holds only noise: no speech was found.",
                "Listen to it, and check that the microphone was on and any turn file belongs to it.",
            )
        voices = {name: self._voice(key, name, **measured) for name, measured in measures.items()}
        warnings = list(speakers.warnings)
        if damage := self._found["damage"]:
            warnings.append((f"{damage} It gets no scores.", "Copy or export it again."))
        return Conversation(
            recording=recording,
            content=self._sound_key,
            seconds=self._found["seconds"],
            turns=speakers.turns,
            source=speakers.source,
            named=speakers.named,
            voices=voices,
            problems=tuple(Problem(recording.id, *warning) for warning in warnings),
            fingerprint=key_of(key, self._found_key, [each.fingerprint for each in self._listening.encoders]),
        )

    @cached_property
    def speakers(self) -> Speakers:
        found, roles = Speakers.from_dict(self._found["speakers"]), self._listening.roles
        return apply_roles(found, roles, self._recording.id) if roles else found

    @cached_property
    def _sound_key(self) -> str:
        # A file per person is named for that person, so then the names count too.
        paths = self._recording.paths
        return key_of([(path.stem if len(paths) > 1 else "", self._digest(path)) for path in paths])

    def _digest(self, path: Path) -> str:
        """The hash of a file's content, which is read again only if the file has been touched."""

        def read() -> str:
            self._require_work()
            with _reading(path), path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()

        with _reading(path):
            stat = path.stat()
        return str(self._cache.data(key_of(path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns), read))

    @cached_property
    def _found(self) -> Any:
        recording, count = self._recording, self._listening.speakers

        def search() -> dict[str, Any]:
            audio = self._audio
            if audio.seconds < _SHORTEST_FILE:
                raise RecordingError(
                    f"{recording.id} is too short to analyse: it lasts {audio.seconds:.2f} s.",
                    f"Use recordings of at least {_SHORTEST_FILE} s.",
                )
            speakers = find.find_speakers(recording, audio, self._activity(None), speakers=count)
            return {"seconds": audio.seconds, "damage": audio.damage, "speakers": speakers.to_dict()}

        return self._cache.data(self._found_key, search)

    @cached_property
    def _found_key(self) -> str:
        recording, count = self._recording, self._listening.speakers
        transcript = recording.transcript and (recording.transcript.name, self._digest(recording.transcript))
        return key_of(self._sound_key, recording.id, transcript, recording.turns, count, find.VERSION)

    def _measure(self) -> dict[str, Any]:
        measures = {}
        for name in self.speakers.turns.speakers:
            activity = self._activity(self.speakers.channels.get(name))
            alone = self.speakers.turns.alone(name)
            speech = alone & activity.speech
            heard = speech if len(speech) else alone
            measures[name] = {
                "speech": list(speech),
                "snr_db": activity.snr_db(heard),
                "level_db": activity.level_db(heard),
            }
        return measures

    def _voice(self, key: str, name: str, speech: list[list[float]], snr_db: float, level_db: float) -> Voice:
        spans = Spans(speech)
        faults = {
            Status.DAMAGED: self._found["damage"],
            Status.NOISY: snr_db <= MIN_SNR_DB,
            Status.LITTLE_SPEECH: spans.seconds < MIN_SPEECH_SECONDS,
        }
        paths = {
            encoder.name: self._cache.frames(
                key_of(key, name, encoder.fingerprint), partial(self._encode, encoder, name, spans)
            )
            for encoder in self._listening.encoders
        }
        status = next((status for status, found in faults.items() if found), Status.OK)
        return Voice(spans, snr_db, level_db, status, StoredFrames(paths))

    def _encode(self, encoder: Encoder, name: str, spans: Spans) -> Frames:
        if name not in self._speeches:
            turns = tuple(turn for turn in self.speakers.turns if turn.speaker == name)
            self._speeches = {name: Speech(self._signal(self.speakers.channels.get(name)), spans, turns)}
        return encoder(self._speeches[name])

    def _activity(self, channel: int | None) -> Activity:
        if channel not in self._activities:
            self._activities[channel] = detect_activity(self._signal(channel))
        return self._activities[channel]

    def _signal(self, channel: int | None) -> Signal:
        return self._audio if channel is None else self._audio.channel(channel)

    @cached_property
    def _audio(self) -> Audio:
        self._require_work()
        return self.enter_context(open_recording(self._recording))

    def _require_work(self) -> None:
        if self._cached_only:
            raise NotCached


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """A file that cannot be read, as on a failing drive, is that recording's problem and not the batch's."""
    try:
        yield
    except OSError as error:
        raise RecordingError(f"{path} cannot be opened: {error.strerror}.", "Check it.") from error
