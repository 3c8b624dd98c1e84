"""Whether clusters are different people, and whether their speech was shared out rightly.

Each cue levels off as a recording grows. A test of significance would not, and would split anyone in an hour. The
weights come from logistic regressions on composed conversations of the validation voices and EmoDB.
"""

from collections.abc import Sequence

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.speakers.clustering import log_probability
from demeanor.speakers.fragments import AFTER_A_PAUSE, OTHER_TRACK
from demeanor.speakers.voices import Voices

# Shorter fragments, in seconds, are often coughs and knocks, which gather into a cluster of their own.
_TELLING = 0.6


def distances(voices: Voices) -> Floats:
    """How unlike each of `voices.pairs` sound in the same mood, on a log scale: about 1 for one person, 2 for two."""
    losses, weights = voices.merging()
    return np.asarray(np.arcsinh(10 * losses / weights))


def different_people(voices: Voices) -> float:
    """The log odds of that, for the two voices most in doubt. Infinite for one voice."""
    shares, pairs = voices.shares, voices.pairs
    seconds = (voices.fragments.seconds >= _TELLING) @ voices.seconds + 0.1
    # A small cluster is often someone's shout or laugh, the more so if two people are found already.
    share = np.log(seconds[pairs].min(axis=0) / seconds.sum())
    extra = np.minimum(share - np.log(0.1), 0) * (len(voices) > 2)
    # People take turns, so the segmentation hears a pause and then another voice between them.
    changing = voices.fragments.joins == AFTER_A_PAUSE + OTHER_TRACK
    changes = shares[1:][changing].T @ shares[:-1][changing]
    turn_taking = np.sqrt((changes + changes.T)[*pairs] / (shares.sum(axis=0)[pairs].min(axis=0) + 2))
    odds = 4.7 * distances(voices) + 3 * share + 3 * extra + 2.7 * turn_taking - 2.7
    return float(odds.min(initial=np.inf))


def mixed_up(ways: Sequence[Voices], finer: Voices) -> bool:
    """Whether the first of these groupings may give a fifth of the speech to the wrong voice.

    `finer` has a voice more. If that one is nearly as convincing, the voices may have been joined wrongly.
    """
    best, fragments = ways[0], finer.fragments
    if len(best) == 1:
        return len(finer) > 1 and different_people(finer) > -0.7
    contested = np.sqrt(np.average(dissent(ways), weights=fragments.seconds))
    # Voices that differ in mood may be nothing but the moods.
    moods = fragments.mood @ best.seconds / best.seconds.sum(axis=0)
    gap = np.ptp(moods[best.pairs[:, distances(best).argmin()]])
    rival = max(different_people(finer), -7)
    return bool(6.6 * contested + 5.5 * gap - 0.8 * different_people(best) + 0.5 * rival > 0)


def dissent(ways: Sequence[Voices]) -> Floats:
    """For each fragment, how far the likely groupings give it to another voice than the first does, from 0 to 1."""
    best = ways[0]
    scores = np.array([log_probability(way) for way in ways])
    # The model is too sure of itself, so rivals are weighed against all that telling voices apart has gained.
    gain = best.log_evidence - Voices(best.fragments, np.ones((len(best.shares), 1))).log_evidence
    weights = np.exp((scores - scores[0]) / (0.3 * max(gain, 5)))
    renamed = [(way.seconds.T @ best.shares).argmax(axis=1)[way.shares.argmax(axis=1)] for way in ways]
    return np.asarray(np.average(best.shares.argmax(axis=1) != renamed, axis=0, weights=weights))
