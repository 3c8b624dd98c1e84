"""Altered copies: the same behaviour through a telephone, in another room or in noise, for a model to be steady on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.conversation import Conversation
from demeanor.core.keys import key_of
from demeanor.core.progress import progress
from demeanor.core.signal import excerpt
from demeanor.core.spans import Spans
from demeanor.encoders.encoder import Encoder
from demeanor.encoders.speech import Speech
from demeanor.io.cache import Cache, StoredFrames
from demeanor.listening.sound import Sound, listening_key
from demeanor.listening.workers import Workers
from demeanor.speakers.activity import detect_activity

# More copies than this, or longer ones, steady a model no further.
_COPIES, _SECONDS = 150, 20.0
_KINDS = 3
# An echo carries speech past the end of its turn.
_SPILL = 0.3


class Copy(NamedTuple):
    """`altered` is `original` with other sound from `start` to `end`, and none outside."""

    original: Conversation
    altered: Conversation
    start: float
    end: float


def altered_copies(
    conversations: Sequence[Conversation], encoders: Sequence[Encoder], workers: Workers
) -> list[Copy]:
    """Of a sample that follows the sound alone, so that it stays cached as a study grows."""
    encoders = [encoder for encoder in encoders if not encoder.reads_words]
    chosen = sorted((each for each in conversations if each.recording.paths), key=lambda each: each.content)[
        :_COPIES
    ]
    count = min(_COPIES // max(len(chosen), 1), _KINDS)
    cache = Cache.open()
    kept = {each: _recall(cache, _key(each, encoders, count)) for each in chosen}
    pending = [each for each in chosen if kept[each] is None]
    results = workers.map(
        partial(_listen, encoders=encoders, count=count, cache=cache), pending, of=len(chosen)
    )
    kept.update(
        zip(pending, progress(results, "Listening through other channels", len(pending)), strict=True)
    )
    return [_copy(each, voices, cache) for each in chosen for voices in kept[each]]


def _key(conversation: Conversation, encoders: Sequence[Encoder], count: int) -> str:
    times = (
        [turn[:3] for turn in conversation.turns],
        [voice.channel for voice in conversation.voices.values()],
    )
    return listening_key(conversation.content, times, [encoder.fingerprint for encoder in encoders], count)


def _recall(cache: Cache, key: str) -> Any:
    copies = cache.get(key) or []
    keys = [key for voices in copies for voice in voices.values() for key in voice["frames"].values()]
    return copies if copies and all(map(cache.has_frames, keys)) else None


def _stretch(conversation: Conversation) -> tuple[float, float]:
    """Around the middle of the speech, which is past any instructions."""
    speech = Spans(np.concatenate([voice.speech.pairs for voice in conversation.voices.values()]))
    start = max(float(speech.start[len(speech) // 2]) - _SECONDS / 2, 0)
    return start, min(start + _SECONDS, conversation.seconds)


def _listen(conversation: Conversation, encoders: Sequence[Encoder], count: int, cache: Cache) -> Any:
    (start, end), key = _stretch(conversation), _key(conversation, encoders, count)
    seed, copies = int(conversation.content[:8], 16), []
    with Sound(conversation.recording, cache) as sound:
        for number in range(seed, seed + count):
            voices = {}
            for name, voice in conversation.voices.items():
                samples = _altered(excerpt(sound.signal(voice.channel), start, end), number)
                own, others = (
                    Spans(each.pairs - start)
                    for each in (conversation.turns.of(name), conversation.turns.of_others(name))
                )
                speech = Speech(
                    samples, (own.widened(_SPILL) - others) & detect_activity(samples).speech, others=others
                )
                keys = {encoder.name: key_of(key, number, name, encoder.name) for encoder in encoders}
                for encoder in encoders:
                    frames = encoder(speech)
                    cache.put_frames(
                        keys[encoder.name],
                        replace(frames, start=frames.start + start, end=frames.end + start),
                    )
                voices[name] = {"speech": (speech.spans.pairs + start).tolist(), "frames": keys}
            copies.append(voices)
    return cache.put(key, copies)


def _altered(samples: Floats, seed: int) -> Floats:
    from demeanor.acoustics.channels import band_pass, mix, noise, reverberate

    rng = np.random.default_rng(seed)
    match seed % _KINDS:
        case 0:
            return band_pass(samples, rng.uniform(100, 400), rng.uniform(3200, 4000))
        case 1:
            return reverberate(
                samples, rng, decay_seconds=rng.uniform(0.3, 0.8), direct_db=rng.uniform(-2, 8)
            )
    return mix(samples, noise(len(samples), rng, slope=rng.uniform(0, 1.5)), snr_db=rng.uniform(12, 20))


def _copy(conversation: Conversation, heard: Any, cache: Cache) -> Copy:
    voices = {
        name: replace(
            voice, speech=Spans(heard[name]["speech"]), primitives=StoredFrames(cache, heard[name]["frames"])
        )
        for name, voice in conversation.voices.items()
    }
    return Copy(conversation, replace(conversation, voices=voices), *_stretch(conversation))
