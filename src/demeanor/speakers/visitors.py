"""Voices that are heard but do not converse, such as an assistant who reads out the instructions."""

from collections.abc import Iterable, Iterator

import numpy as np

from demeanor.core.arrays import Bools
from demeanor.core.spans import Spans
from demeanor.speakers.evidence import distances
from demeanor.speakers.placement import settled
from demeanor.speakers.voices import Voices

# A bout of speech has at least this many seconds of it within twice as many either way. Less is a cough or a knock.
_BOUT_SECONDS = 2.5
# A longer silence ends a bout.
_ABSENCE = 6
# What the others say during a visit is at most this share of all they say, and of what the visitor says.
_OF_THEIRS, _OF_THE_VISITORS = 0.1, 0.4
# How unlike everyone else a visitor must sound, and how much more for each unit of arousal, as it may be an outburst.
_DISTANCE, _FOR_AROUSAL = 1.38, 2.0
# And how much less at the start or the end, where assistants are most often heard.
_AT_AN_END = 0.3


def visits(groupings: Iterable[Voices]) -> Iterator[Bools]:
    """Sets of fragments whose voice is heard nowhere else, the briefest and most distinct first."""
    splits = [
        split
        for voices in groupings
        for voice in range(len(voices))
        for visit in _possible_visits(voices, voice)
        if len(split := _split_off(voices, visit)) > 1
    ]
    margins = np.array([_distinctness(split) for split in splits])
    # Those who converse can pass for one long visit to someone else's monologue.
    for index in np.argsort(2 * np.array([split.shares[:, 0].mean() for split in splits]) - margins):
        if margins[index] > 0:
            yield _completed(splits[index])


def all_converse(voices: Voices) -> bool:
    """Whether none of them speaks as a visitor does, nearly all in one go."""
    return not any(
        visit @ seconds > 0.8 * seconds.sum()
        for voice, seconds in enumerate(voices.seconds.T)
        for visit in _possible_visits(voices, voice)
    )


def _possible_visits(voices: Voices, voice: int) -> Iterator[Bools]:
    """A voice's longest bout; and its first and last together, if they open and close the recording."""
    fragments = voices.fragments
    own = voices.shares.argmax(axis=1) == voice
    own &= fragments.nearby(own * fragments.seconds, 2 * _BOUT_SECONDS) > _BOUT_SECONDS
    bouts = fragments.times(own).bridged(_ABSENCE).pairs
    if not len(bouts):
        return
    choices = [bouts[np.diff(bouts).argmax()]]
    if len(bouts) > 1 and max(bouts[0, 0] - fragments.start[0], fragments.end[-1] - bouts[-1, 1]) < _ABSENCE:
        choices.append(bouts[[0, -1]])
    for times in choices:
        during = Spans(times).contains(fragments.start)
        replies, visit, theirs = np.array([during & ~own, during & own, ~own]) @ fragments.seconds
        if replies < min(_OF_THEIRS * theirs, _OF_THE_VISITORS * visit):
            yield during & own


def _split_off(voices: Voices, visit: Bools) -> Voices:
    """`visit` as the first voice, and then those that have more than a remnant of other speech."""
    rest = voices.shares * ~visit[:, None]
    remnant = np.maximum(_BOUT_SECONDS, 0.25 * voices.seconds.sum(axis=0))
    return Voices(
        voices.fragments, np.column_stack([visit, rest[:, voices.fragments.seconds @ rest > remnant]])
    )


def _distinctness(split: Voices) -> float:
    """Above 0 if the first voice sounds unlike all the others."""
    mood, seconds = split.fragments.mood, split.seconds[:, 0]
    raised = np.maximum(np.average(mood, weights=seconds) - np.median(mood), 0)
    at_an_end = seconds[:2].any() or seconds[-2:].any()
    needed = _DISTANCE + _FOR_AROUSAL * raised - _AT_AN_END * at_an_end
    return float(distances(split)[split.pairs[0] == 0].min() - needed)


def _completed(split: Voices) -> Bools:
    """The first voice's fragments, with any nearby that the clustering had put elsewhere."""
    present = np.ones(split.shares.shape, bool)
    present[:, 0] = split.fragments.nearby(split.shares[:, 0], _ABSENCE) > 0
    return np.asarray(settled(split.fragments, split.shares, rounds=3, present=present).shares[:, 0] > 0.5)
