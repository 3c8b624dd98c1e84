"""Times for a transcript that has none, from the words that a recogniser heard."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn, Turns
from demeanor.words.matching import match_letters
from demeanor.words.word import Word

# From Thai to Burmese, Khmer, and Chinese and Japanese, which put no space between words.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff"
_TOKEN = re.compile(rf"\[[^\[\]]*\]|\([^()]*\)|\{{[^{{}}]*\}}|<[^<>]*>|[^\s\[({{<{_UNSPACED}]+|\S")
# In seconds: the longest gap inside a turn, and how far a turn reaches for words that the text lacks.
_LONGEST_GAP, _REACH = 3.0, 1.5
# How far a turn may run before its first word, and after its last.
_EDGE, _TRAIL = 0.1, 0.5
# In seconds, and in letters a second.
_SHORTEST_LINE, _FASTEST = 0.25, 30
# Short words of any text can be found in any speech, so this share of all the letters must agree.
_LEAST_AGREEMENT = 0.35


class Alignment(NamedTuple):
    """`lost` is the (speaker, words) that found no place, and `unwritten` is speech that has no words."""

    turns: Turns
    lost: list[tuple[str, str]]
    unwritten: Spans


def align(script: Sequence[tuple[str, str]], heard: Sequence[Word], speech: Spans) -> Alignment:
    """Time each (speaker, words) by the words that were `heard` in `speech`. Notes in brackets are not sought."""
    script = [line for line in script if _spelled(line[1])]
    lines = [_spelled(said) for _, said in script]
    spoken = [letters for word in heard for letters in _spelled(word.text).values()]
    times = np.reshape([word[:2] for word in heard for _ in _spelled(word.text)], (-1, 2))
    places = _place_words([word for line in lines for word in line.values()], spoken, times)
    letters = np.repeat(times.mean(axis=1), list(map(len, spoken)))
    found = [
        list(_turns(*line, words, places[last - len(words) : last], letters))
        for line, words, last in zip(script, lines, np.cumsum(list(map(len, lines))), strict=True)
    ]
    sounds = speech | Spans(times)
    for index in range(1, len(script) - 1):
        if found[index - 1] and not found[index] and found[index + 1]:
            between = Spans([(found[index - 1][-1].end + _EDGE, found[index + 1][0].start - _EDGE)])
            found[index] = list(_misheard(*script[index], sounds & between))
    turns = Turns(_stretched([turn for line in found for turn in line], times, sounds))
    written = Spans([turn[:2] for turn in turns]).widened(_EDGE)
    unwritten = (Spans(times) - written).bridged(1).longer_than(_LONGEST_GAP)
    return Alignment(turns, [line for line, own in zip(script, found, strict=True) if not own], unwritten)


def _spelled(text: str) -> dict[int, str]:
    """Each word's letters, with no case or accents, by where it begins in `text`."""
    return {
        token.start(): letters
        for token in _TOKEN.finditer(text)
        if token[0][0] not in "[({<"
        and (letters := "".join(filter(str.isalnum, unicodedata.normalize("NFKD", token[0].casefold()))))
    }


def _place_words(written: list[str], heard: list[str], times: Floats) -> Floats:
    """Each written word's start, its end, and the share of its letters that were heard; NaN if none was."""
    found = match_letters(*(" ".join(["", *words, ""]) for words in (written, heard)))
    owners = np.repeat(np.arange(len(heard)), [1 + len(word) for word in heard])
    places = np.full((len(written), 3), np.nan)
    for index, end in enumerate(np.cumsum([1 + len(word) for word in written])):
        own = found[end - len(written[index]) : end]
        if len(matched := owners[own[own >= 0]]):
            places[index] = times[matched[0], 0], times[matched[-1], 1], len(matched) / len(own)
    return places


def _turns(speaker: str, said: str, words: dict[int, str], places: Floats, letters: Floats) -> Iterator[Turn]:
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


def _misheard(speaker: str, said: str, sounds: Spans) -> Iterator[Turn]:
    """A short line, such as "mm-hmm", is often misheard. It takes the longest sound between its neighbours."""
    if len(sounds := sounds.bridged(0.2)) and sounds.seconds <= _LONGEST_GAP:
        start, end = max(sounds, key=lambda span: span[1] - span[0])
        if end - start >= max(_SHORTEST_LINE, len(said) / _FASTEST):
            yield Turn(start, end, speaker, said)


def _stretched(turns: Sequence[Turn], words: Floats, sounds: Spans) -> Iterator[Turn]:
    """Give the words heard between two turns to one or the other, parting them at the longest silence."""
    ends, starts, middles = [], [], words.mean(axis=1)
    for after, before in zip([-1e9, *(t.end for t in turns)], [*(t.start for t in turns), 1e9], strict=True):
        between = words[slice(*np.searchsorted(middles, [after, before]))]
        opens, closes = np.r_[after, between[:, 1]], np.r_[between[:, 0], before]
        end = opens[np.where(opens <= after + _REACH, closes - opens, -np.inf).argmax()]
        start = closes[np.where(closes >= before - _REACH, closes - opens, -np.inf).argmax()]
        starts.append(max(start - _EDGE, (end + start) / 2, 0))
        # A last word trails off for longer than the recogniser listens to it.
        fades = sounds.end[min(np.searchsorted(sounds.end, end), len(sounds) - 1)] if len(sounds) else end
        ends.append(min(fades, end + _TRAIL, starts[-1]))
    for turn, start, end in zip(turns, starts, ends[1:], strict=False):
        yield turn._replace(start=round(float(start), 3), end=round(float(end), 3))
