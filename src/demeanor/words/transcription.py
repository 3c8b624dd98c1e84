"""The words of a recording of any length: its speech is joined, cut into clips, and heard a batch at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.progress import progress
from demeanor.core.signal import RATE, Joined, Signal, excerpt
from demeanor.core.spans import Spans
from demeanor.words.word import Hear, Word

_BATCH = 6
# In seconds: the longest clip at each pass, and the pause that is sought in its last fifth, to end it at.
_CLIP_SECONDS, _PAUSE = (29.9, 15, 10), 0.3
# The sound kept on each side of speech, and the longest speech that may go without a word.
_MARGIN, _UNHEARD = 0.25, 1.2


class Transcript(NamedTuple):
    """`language` is None if none was given and nobody spoke."""

    language: str | None
    words: list[Word]


def transcribe(
    signal: Signal,
    speech: Spans,
    hear: Hear,
    *,
    language: str | None = None,
    cached: Callable[..., Any] = lambda compute, *_: compute(),
) -> Transcript:
    """Only `speech` is heard. `cached(compute, *inputs)` may keep each batch, so that a long job can resume.

    Whisper sometimes stops early, skips a sentence or loops, so speech that is left with no words is heard again,
    in shorter clips.
    """
    words: list[Word] = []
    for attempt, seconds in enumerate(_CLIP_SECONDS):
        clips, n_before = list(_clips(signal, speech.widened(_MARGIN), seconds)), len(words)
        n_batches = -(-len(clips) // _BATCH)
        for first in progress(range(n_batches), "Transcribing"):
            # A batch is drawn from all over the recording, as the first one decides the language.
            batch = clips[first::n_batches]
            compute = partial(_hear_batch, signal, batch, hear, language)
            language, found = cached(compute, [list(clip) for clip in batch], language)
            words += map(Word._make, found)
        if attempt and len(words) == n_before:
            break
        speech = _unheard(speech, words)
    return Transcript(language, sorted(words, key=lambda word: word[:2]))


def _unheard(speech: Spans, words: list[Word]) -> Spans:
    """The speech between two words, wherever there is enough of it to hold others."""
    heard = Spans([(word.start - _MARGIN, word.end + _MARGIN) for word in words])
    left = speech - heard
    gaps = np.searchsorted(heard.start, left.end)
    return Spans(left.pairs[np.bincount(gaps, left.end - left.start)[gaps] > _UNHEARD])


def _clips(signal: Signal, speech: Spans, seconds: float) -> Iterator[Spans]:
    speech &= Spans([(0, len(signal) / RATE)])
    joined, start = Joined(signal, speech), 0.0
    while (left := len(joined) / RATE - start) > 0.1:
        end = start + (left if left <= seconds else _quietest(excerpt(joined, start, start + seconds)))
        yield speech & Spans(joined.file_times(np.array([start]), np.array([end])))
        start = end


def _quietest(samples: Floats) -> float:
    first, width = len(samples) * 4 // 5, round(_PAUSE * RATE)
    energy = np.cumsum(np.square(samples[first:], dtype=float))
    return (first + int((energy[width:] - energy[:-width]).argmin())) / RATE + _PAUSE / 2


def _hear_batch(
    signal: Signal, batch: list[Spans], hear: Hear, language: str | None
) -> tuple[str, list[Word]]:
    clips = [Joined(signal, spans) for spans in batch]
    heard = hear([clip[:] for clip in clips], language)
    words = []
    for clip, said in zip(clips, heard.words, strict=True):
        for start, end, text in said:
            # A word lies within one stretch of speech, which is that of its middle.
            middle = np.array([(start + end) / 2])
            shift = float((clip.file_times(middle, middle)[0] - middle)[0])
            words.append(Word(round(start + shift, 3), round(end + shift, 3), text))
    return heard.language, words
