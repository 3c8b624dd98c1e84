"""The step that gives turns their words."""

import re
from dataclasses import replace

import numpy as np

from demeanor.core.keys import key_of
from demeanor.core.options import RecordingOptions
from demeanor.core.signal import RATE, Signal
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn, Turns
from demeanor.listening.sound import Sound
from demeanor.speakers.segmentation import HOP, segment
from demeanor.speakers.speakers import Speakers
from demeanor.words.recognisers import Recogniser, find_recogniser
from demeanor.words.sharing import share_out
from demeanor.words.transcription import Transcript, transcribe

ALIGNER = "base"
"""The recogniser that times a transcript, unless `transcribe` names another."""
# In seconds: a window of the segmentation, and a pause on each side.
_MISSED = 13


def find_words(sound: Sound, speakers: Speakers, options: RecordingOptions) -> Speakers:
    """A lab's own transcript comes first."""
    if options.get("no_words"):
        return replace(speakers, turns=speakers.turns.without_words())
    speakers = replace(speakers, language=_language(options) or "")
    if not options.get("transcribe") or not sound.recording.paths or not len(speakers.turns):
        return speakers
    if written := sum(bool(turn.text) for turn in speakers.turns):
        note = f"It was not transcribed, as {written} of its {len(speakers.turns)} turns have words already."
        return replace(speakers, notes=[*speakers.notes, note])
    return _transcribed(sound, speakers, _recogniser(options))


def hear_all(sound: Sound, options: RecordingOptions) -> Transcript:
    """Everyone's words, in all the microphones mixed."""
    return _hear(sound, _recogniser(options), _language(options))


def settings_key(options: RecordingOptions) -> str:
    """Changes whenever the same sound would give other words."""
    return key_of(_recogniser(options).fingerprint, _language(options))


def _transcribed(sound: Sound, speakers: Speakers, recogniser: Recogniser) -> Speakers:
    """Someone with a microphone of their own is heard in it, so that overlap loses no words."""
    language, shared = speakers.language or None, list[Turn]()
    by_channel: dict[int | None, list[Turn]] = {}
    for turn in speakers.turns:
        by_channel.setdefault(speakers.channels.get(turn.speaker), []).append(turn)
    # Whoever says most comes first, and decides the language.
    for channel, turns in sorted(by_channel.items(), key=lambda item: -_spans(item[1]).seconds):
        language, words = _hear(
            sound, recogniser, language, channel, None if channel is None else _spans(turns)
        )
        shared += share_out(words, Turns(turns))
    notes, warnings = list(speakers.notes), list(speakers.warnings)
    if not any(turn.text for turn in shared):
        warnings.append((f"No words were heard in {sound.recording.id}.", "Listen to it."))
    elif not speakers.language:
        notes.append(f"Its language was taken to be {language!r}. If it is not, give --language.")
    heard = replace(speakers, turns=Turns(shared), notes=notes, warnings=warnings)
    return replace(heard, recogniser=recogniser.name, language=language or "")


def _hear(
    sound: Sound,
    recogniser: Recogniser,
    language: str | None,
    channel: int | None = None,
    within: Spans | None = None,
) -> Transcript:
    """The mix is heard whoever speaks, so that correcting the turns costs no second transcription."""
    speech = Spans(
        sound.cached(
            lambda: list(_speech(sound.signal(channel), sound.activity(channel).speech)),
            "heard speech",
            channel,
        )
    )
    if within is not None:
        speech &= within
    if sound.recording.kept:
        speech &= Spans(sound.recording.kept)
    return transcribe(
        sound.signal(channel),
        speech,
        lambda *inputs: recogniser.load()(*inputs),
        language=language,
        cached=lambda compute, *inputs: sound.cached(
            compute, "words", recogniser.fingerprint, channel, *inputs
        ),
    )


def _speech(signal: Signal, sounds: Spans) -> Spans:
    """Whisper invents words for music and noise, so it is given what the segmentation takes for speech.

    That now and then misses a whole window, so `sounds` in the midst of talk count too.
    """
    heard = [window.any(axis=1) for window in segment(signal)]
    voices = Spans.from_mask(np.concatenate([[], *heard]) > 0, HOP / RATE)
    return voices | ((sounds & voices.bridged(_MISSED)) - voices).longer_than(1)


def _spans(turns: list[Turn]) -> Spans:
    return Spans([turn[:2] for turn in turns])


def _recogniser(options: RecordingOptions) -> Recogniser:
    return find_recogniser(options.get("transcribe") or ALIGNER)


def _language(options: RecordingOptions) -> str | None:
    """`en-GB` is `en`."""
    return re.split("[-_]", options.get("language") or "")[0].lower() or None
