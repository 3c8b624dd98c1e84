"""From one recording's files to its `Conversation`: turns, words, speech, then primitives.

Each step is cached under a key of its own inputs, so correcting a word redoes no acoustics.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from demeanor.core.conversation import Conversation, Note, Problem, Status, Voice
from demeanor.core.errors import RecordingError
from demeanor.core.frames import Frames
from demeanor.core.keys import key_of
from demeanor.core.options import RecordingOptions
from demeanor.core.recording import Recording
from demeanor.core.spans import Spans
from demeanor.core.subject import MIN_SPEECH_SECONDS
from demeanor.encoders.encoder import Encoder
from demeanor.encoders.speech import Speech
from demeanor.io.cache import Cache, StoredFrames
from demeanor.listening.corrections import Correction, Corrections, corrected
from demeanor.listening.keeping import only
from demeanor.listening.sound import Sound, listening_key, stamp
from demeanor.listening.turns import find_speakers
from demeanor.listening.words import find_words, settings_key
from demeanor.speakers.roles import Roles, apply_roles
from demeanor.speakers.speakers import Speakers

MIN_SNR_DB = 5


@dataclass(frozen=True)
class Listener:
    """What is the same for every recording of a batch."""

    cache: Cache
    encoders: tuple[Encoder, ...]
    options: RecordingOptions
    roles: Roles
    corrections: Corrections

    def recall(self, recording: Recording) -> Conversation | None:
        """What `listen` gave, if no file or setting has changed since and nothing is missing from the cache."""
        heard = self.cache.get(self._key(recording))
        if heard and all(
            self.cache.has_frames(key) for v in heard["voices"].values() for key in v["frames"].values()
        ):
            return _conversation(recording, heard, self.cache)
        return None

    def found(self, sound: Sound) -> Speakers:
        """The turns and their words, before a person has named or corrected any."""
        return find_words(sound, find_speakers(sound, self.options), self.options)

    def edited(self, recording: Recording, found: Speakers) -> Speakers:
        named, words = apply_roles(found, self.roles, recording.id), not self.options.get("no_words")
        return only(corrected(named, self._corrections(recording), words=words), recording.part)

    def _corrections(self, recording: Recording) -> Sequence[Correction]:
        return self.corrections.get(recording.whole or recording.id, ())

    def listen(self, recording: Recording) -> Conversation:
        with Sound(recording, self.cache) as sound:
            speakers = self.edited(recording, found := self.found(sound))
            voices = {name: _measure(sound, speakers, name) for name in speakers.turns.speakers}
            if not any(voice["speech"] for voice in voices.values()):
                raise RecordingError(
                    f"{recording.id} is silent, or holds only noise: no speech was found.",
                    "Listen to it, and check that the microphone was on and any turn file belongs to it.",
                )
            for name, voice in voices.items():
                voice["frames"] = dict(self._encode(sound, speakers, name, voice["speech"]))
            # A transcript is the same one however it is saved.
            words = " ".join(turn.text for turn in found.turns).split()
            written = {"seconds": max(turn.end for turn in speakers.turns), "damage": None}
            heard = (sound.facts if recording.paths else written) | {
                "content": key_of(words) if words and not recording.paths else sound.content,
                "speakers": speakers.to_dict(),
                "voices": voices,
            }
        heard["fingerprint"] = key_of(recording.id, heard)
        return _conversation(recording, self.cache.put(self._key(recording), heard), self.cache)

    def _encode(self, sound: Sound, speakers: Speakers, name: str, pairs: Any) -> Iterator[tuple[str, str]]:
        """Each encoder's name, and the key of its frames."""
        turns = tuple(turn for turn in speakers.turns if turn.speaker == name)
        channel, others, speech = speakers.channels.get(name), speakers.turns.of_others(name), None
        spoken, written = (
            listening_key(sound.content, channel, pairs, others),
            listening_key(turns, speakers.language),
        )
        for encoder in self.encoders:
            key = key_of(written if encoder.reads_words else spoken, encoder.fingerprint)
            if self.cache.has_frames(key):
                pass
            elif encoder.reads_words:
                self.cache.put_frames(key, encoder(Speech(np.empty(0), Spans(), turns, speakers.language)))
            elif not sound.recording.paths:
                self.cache.put_frames(key, Frames.empty())
            else:
                # One for all of the encoders, which may start from the same features.
                speech = speech or Speech(sound.signal(channel), Spans(pairs), others=others)
                self.cache.put_frames(key, encoder(speech))
            yield encoder.name, key

    def _key(self, recording: Recording) -> str:
        settings = sorted(self.options.items()), [encoder.fingerprint for encoder in self.encoders]
        edits = self.roles.get(recording.id), self._corrections(recording)
        return listening_key(
            recording, [*map(stamp, recording.files)], edits, settings, settings_key(self.options)
        )


def _measure(sound: Sound, speakers: Speakers, name: str) -> Any:
    """When one speaker talks alone, without pauses, and how far above the noise."""
    channel, alone = speakers.channels.get(name), speakers.turns.alone(name)

    def measure() -> dict[str, Any]:
        if not sound.recording.paths:
            return {"speech": list(alone), "snr_db": np.nan, "level_db": np.nan}
        activity = sound.activity(channel)
        speech = alone & activity.speech
        heard = speech if len(speech) else alone
        return {
            "speech": list(speech),
            "snr_db": activity.snr_db(heard),
            "level_db": activity.level_db(heard),
        }

    return sound.cached(measure, "speech", channel, list(alone))


def _conversation(recording: Recording, heard: Any, cache: Cache) -> Conversation:
    speakers, damage = Speakers.from_dict(heard["speakers"]), heard["damage"]
    warnings = speakers.warnings + [(f"{damage} It gets no scores.", "Copy or export it again.")] * bool(
        damage
    )

    def voice(name: str, speech: Any, snr_db: float, level_db: float, frames: dict[str, str]) -> Voice:
        spans = Spans(speech)
        faults = {
            Status.DAMAGED: damage,
            Status.NOISY: snr_db <= MIN_SNR_DB,
            Status.LITTLE_SPEECH: spans.seconds < MIN_SPEECH_SECONDS,
            Status.DOUBTFUL: speakers.doubtful,
        }
        status = next((status for status, found in faults.items() if found), Status.OK)
        return Voice(
            spans, snr_db, level_db, status, StoredFrames(cache, frames), speakers.channels.get(name)
        )

    return Conversation(
        recording=recording,
        content=heard["content"],
        seconds=heard["seconds"],
        voices={name: voice(name, **measured) for name, measured in heard["voices"].items()},
        problems=tuple(Problem(recording.id, *warning) for warning in warnings),
        notes=tuple(Note(recording.id, note) for note in speakers.notes),
        fingerprint=heard["fingerprint"],
        **{name: getattr(speakers, name) for name in _OF_SPEAKERS},
    )


_OF_SPEAKERS = ("turns", "source", "named", "file", "recogniser", "language", "doubtful")
