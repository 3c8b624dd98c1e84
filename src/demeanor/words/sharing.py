"""Sharing out the words that were heard among the turns of those who may have said them."""

import unicodedata
from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.core.spans import Spans
from demeanor.core.turns import Turns
from demeanor.words.word import Word

# The cost of a change of speaker, where a word that lies wholly outside its speaker's turns costs 1.
_AFTER_SENTENCE, _AFTER_CLAUSE, _WITHIN_CLAUSE = 0.2, 1.0, 2.0
_SENTENCE_ENDS = ".?!…。？！؟।"  # noqa: RUF001
# In seconds. A pause of this length halves the cost of a change, and a word this far off costs 1 more.
_PAUSE, _FAR = 0.5, 1.0
_NEAR = 0.3


def share_out(words: Sequence[Word], turns: Turns) -> Turns:
    """The same turns, with text. Times alone would split sentences, so a change of speaker within one costs.

    A word that is near no turn was said by someone else, and is left out.
    """
    near = Spans([turn[:2] for turn in turns]).widened(_NEAR)
    inside = near.contains(np.reshape([word[:2] for word in words], (-1, 2))).any(axis=1)
    if not (words := list(compress(words, np.ravel(inside)))):
        return turns
    start, end = np.array([word[:2] for word in words]).T
    speakers = turns.speakers
    costs = np.column_stack([_misfit(start, end, turns.of(speaker)) for speaker in speakers])
    chosen = _cheapest_path(costs, [_change_cost(*pair) for pair in pairwise(words)])
    shared = []
    for index, speaker in enumerate(speakers):
        own = [turn for turn in turns if turn.speaker == speaker]
        said = [""] * len(own)
        rows = np.flatnonzero(chosen == index)
        places = _nearest((start + end)[rows] / 2, np.array([turn[:2] for turn in own]))
        for row, place in zip(rows, places, strict=True):
            said[place] += words[row].text
        shared += [turn._replace(text=text.strip()) for turn, text in zip(own, said, strict=True)]
    return Turns(shared)


def _misfit(start: Floats, end: Floats, spans: Spans) -> Floats:
    """The share of each word that lies outside `spans`, and more the further off it is."""
    moments = np.linspace(start, end, 7)[1:-1]
    nearest = spans.pairs[_nearest(moments[2], spans.pairs)]
    distance = np.maximum(nearest[:, 0] - end, start - nearest[:, 1]).clip(0, 3)
    return np.asarray(1 - spans.contains(moments).mean(axis=0) + distance / _FAR)


def _nearest(times: Floats, pairs: Floats) -> Ints:
    """For each time, the row of `pairs` that holds it or is closest. They are in order of start."""
    reach = np.maximum.accumulate(pairs[:, 1])
    rows = np.searchsorted((reach[:-1] + pairs[1:, 0]) / 2, times)
    return np.asarray(rows)


def _change_cost(word: Word, following: Word) -> float:
    marks = [mark for mark in word.text[-2:] if unicodedata.category(mark).startswith("P")]
    ends_sentence = any(mark in _SENTENCE_ENDS for mark in marks)
    cost = _AFTER_SENTENCE if ends_sentence else _AFTER_CLAUSE if marks else _WITHIN_CLAUSE
    return cost / (1 + max(following.start - word.end, 0) / _PAUSE)


def _cheapest_path(costs: Floats, changes: Sequence[float]) -> Ints:
    """Viterbi search, for `costs` of shape (words, speakers)."""
    best, sources = costs[0], []
    for row, change in zip(costs[1:], changes, strict=True):
        sources.append(np.where(best <= best.min() + change, np.arange(len(best)), best.argmin()))
        best = np.minimum(best, best.min() + change) + row
    path = [best.argmin()]
    for source in reversed(sources):
        path.append(source[path[-1]])
    return np.array(path[::-1])
