"""Times for a transcript that has none."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn, Turns
from demeanor.words.ctc import letter_frames, place_words
from demeanor.words.wav2vec2 import HOP, LETTERS

_STEP = HOP / RATE
_TOKEN = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}|<[^<>]*>|[^\s\[({<]+|\S")
# In seconds: the longest gap inside a turn, and how far a turn reaches for words that the text lacks.
_LONGEST_GAP, _REACH = 3.0, 1.5
# How long a word lasts beyond its first and last letters.
_EDGE = 0.14
# Short words of any text can be found in any speech, so this share of all the letters must agree.
_LEAST_AGREEMENT = 0.35


class Alignment(NamedTuple):
    """`lost` is the (speaker, words) that found no place, and `unwritten` is speech that has no words."""

    turns: Turns
    lost: list[tuple[str, str]]
    unwritten: Spans


def align(script: Sequence[tuple[str, str]], heard: Floats) -> Alignment:
    """Time each (speaker, words) by the result of `hear_letters`. Notes in brackets are not sought."""
    lines = [
        {token.start(): word for token in _TOKEN.finditer(said) if (word := _spelled(token[0]))}
        for _, said in script
    ]
    places = place_words(heard, [word for words in lines for word in words.values()]) * [_STEP, _STEP, 1]
    letters = (letter_frames(heard) + 0.5) * _STEP
    turns, lost = [], []
    for line, words, last in zip(script, lines, np.cumsum(list(map(len, lines))), strict=True):
        found = list(_turns(*line, words, places[last - len(words) : last], letters))
        turns += found
        if words and not found:
            lost.append(line)
    whole = Turns(_stretched(turns, letters, len(heard) * _STEP))
    strays = letters[~Spans([turn[:2] for turn in whole]).contains(letters)]
    unwritten = Spans(strays[:, None] + np.array([-_EDGE, _EDGE])).bridged(1).longer_than(_LONGEST_GAP)
    return Alignment(whole, lost, unwritten)


def _spelled(token: str) -> bytes:
    if token[0] in "[({<":
        return b""
    plain = unicodedata.normalize("NFKD", token.upper().replace("’", "'"))
    word = bytes(LETTERS.index(letter) + 1 for letter in plain if letter in LETTERS)
    return word if token.strip("'’") else b""


def _turns(
    speaker: str, said: str, words: dict[int, bytes], places: Floats, letters: Floats
) -> Iterator[Turn]:
    """A line's `words`, by offset, from first to last. A long gap cuts it, as others may speak there."""
    start, end, share = places.T
    sure = np.flatnonzero(share >= 0.5)
    if not len(sure):
        return
    runs = np.split(sure, np.flatnonzero(start[sure[1:]] - end[sure[:-1]] > _LONGEST_GAP) + 1)
    runs = [run for run in runs if len(run) >= min(3, max(map(len, runs)))]
    times = [(float(start[run[0]]), float(end[run[-1]])) for run in runs]
    lengths = np.array([len(word) for word in words.values()])
    n_heard = np.diff(np.searchsorted(letters, times)).sum()
    if 2 * np.nansum(share * lengths) < _LEAST_AGREEMENT * (n_heard + lengths.sum()):
        return
    cuts = [0, *(list(words)[run[0]] for run in runs[1:]), len(said)]
    for span, (opens, closes) in zip(times, pairwise(cuts), strict=True):
        yield Turn(*span, speaker, said[opens:closes].strip())


def _stretched(turns: Sequence[Turn], letters: Floats, seconds: float) -> Iterator[Turn]:
    """Give the letters heard between two turns to one or the other, parting them at the longest silence."""
    ends, starts = [], []
    for after, before in zip([-1e9, *(t.end for t in turns)], [*(t.start for t in turns), 1e9], strict=True):
        times = np.r_[after, letters[slice(*np.searchsorted(letters, [after, before]))], before]
        silences = np.diff(times)
        end = times[np.where(times[:-1] <= after + _REACH, silences, -1).argmax()]
        start = times[np.where(times[1:] >= before - _REACH, silences, -1).argmax() + 1]
        middle = (end + start) / 2
        ends.append(min(end + _EDGE, middle, seconds))
        starts.append(max(start - _EDGE, middle, 0))
    for turn, start, end in zip(turns, starts, ends[1:], strict=False):
        yield turn._replace(start=round(float(start), 3), end=round(float(end), 3))
