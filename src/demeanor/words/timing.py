"""When each word was said, from where the decoder listened as it wrote it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.words.word import Word

_FRAME = 320
_STEP = _FRAME / RATE
# In seconds: how far the attention runs ahead of the sound, and the longest silence inside a word.
_LEAD, _CLOSURE = 0.04, 0.13
# A word lasts no longer than this, and this again for each token.
_LONGEST = 0.45


def timed_words(pieces: Sequence[str], attention: Floats, samples: Floats, *, spaced: bool) -> Iterator[Word]:
    """`pieces` is the text that each token completes, and `attention` has shape (tokens, frames).

    In a language that is not `spaced`, each piece with a letter is a word.
    """
    power = np.square(samples[: len(samples) // _FRAME * _FRAME]).reshape(-1, _FRAME).mean(axis=1)
    edges = (_boundaries(attention[:, : len(power)]) * _STEP + _LEAD).clip(max=len(power) * _STEP)
    floor = 2 * np.quantile(power, 0.05)
    for first, last in pairwise([*_openings(pieces, spaced), len(pieces)]):
        # A mark of punctuation takes the pause after its word.
        closes = max((i + 1 for i in range(first, last) if _has_letter(pieces[i])), default=0)
        if not closes:
            continue
        end = edges[closes]
        start = _after_silence(max(edges[first], end - _LONGEST * (1 + closes - first)), end, power, floor)
        yield Word(start, float(end), "".join(pieces[first:last]))


def _openings(pieces: Sequence[str], spaced: bool) -> Iterator[int]:
    lettered = True
    after = 0
    for index, piece in enumerate(pieces):
        if piece:
            if after == 0 or (lettered and (piece[0].isspace() or (not spaced and _has_letter(piece)))):
                lettered = False
                yield after
            lettered |= _has_letter(piece)
            after = index + 1


def _has_letter(piece: str) -> bool:
    return any(map(str.isalnum, piece))


def _boundaries(attention: Floats) -> Ints:
    """The frame at which each token begins, and the last ends, on the path that gathers the most attention."""
    gathered = np.cumsum(attention, axis=1)
    frames = np.arange(attention.shape[1])
    best, entries = gathered[0], []
    for row in gathered[1:]:
        lead = np.maximum.accumulate(best - row)
        entries.append(np.maximum.accumulate(np.where(best - row == lead, frames, 0)))
        best = lead + row
    lasts = [frames[-1]]
    for entry in reversed(entries):
        lasts.append(entry[lasts[-1]])
    return np.array([0, *(last + 1 for last in reversed(lasts))])


def _after_silence(start: float, end: float, power: Floats, floor: float) -> float:
    """The attention finds a word's end, but gives it any pause that comes before."""
    first, last = round(start / _STEP), round(end / _STEP)
    if last - first < 3:
        return float(start)
    within = power[first:last]
    peak = within[len(within) // 2 :].argmax() + len(within) // 2
    quiet = Spans.from_mask(within[:peak] < max(within[peak] / 100, floor), _STEP)
    pauses = quiet.end[(quiet.end - quiet.start > _CLOSURE) | (quiet.start == 0)]
    return float(start + pauses.max(initial=0))
