"""Giving each fragment to the voices found, by its sound and by the fragments around it."""

import numpy as np

from demeanor.core.arrays import Bools, Floats
from demeanor.speakers.fragments import Fragments
from demeanor.speakers.segmentation import TRACKS
from demeanor.speakers.voiceprint import unit

# Log odds for each unit of cosine, in each second of speech.
_SHARPNESS = 40
# The chance that the speaker stays the same, and how many cases that guess is worth. The speech runs on in one
# track, or in another; or it pauses and goes on in the same track, or in another.
_STAYING, _STAYING_CASES = np.array([0.9, 0.7, 0.5, 0.2]), 5
_ROUNDS = 6
# The segmentation can take an echo for a second voice. Two real ones leave the voiceprint between them.
_ONE_VOICE_LEAD = 0.2


def place(fragments: Fragments, voices: Floats) -> Bools:
    """Who speaks in each fragment, shape (n, n_voices). Some fragment must be clear."""
    if len(voices) == 1:
        return np.ones((len(fragments), 1), bool)
    clear = fragments.clear
    seconds = np.zeros((len(fragments), len(voices)))
    seconds[clear] = chances(fragments[clear], voices) * fragments.seconds[clear, None]
    by_track = np.zeros((fragments.tracks.max() + 1, len(voices)))
    np.add.at(by_track, fragments.tracks[:, 0], seconds)
    by_track /= by_track.sum(axis=1, keepdims=True) + 1
    likeness = fragments.prints @ voices.T
    # A fragment with little to go on follows its tracks, or failing that whoever talks most.
    guesses = likeness + 0.5 * by_track[fragments.tracks].sum(axis=1) + 1e-3 * seconds.mean(axis=0)
    lead = np.diff(np.sort(likeness, axis=1))[:, -1]
    lone = fragments.overlapped & (lead > _ONE_VOICE_LEAD)
    scores = np.select([clear[:, None], lone[:, None]], [seconds, likeness], guesses)
    ranks = np.argsort(-scores, axis=1).argsort(axis=1)
    return np.asarray(ranks <= (fragments.overlapped & ~lone)[:, None])


def chances(fragments: Fragments, voices: Floats) -> Floats:
    """Of each of two or more voices in each clear fragment, shape (n, n_voices).

    A hidden Markov model of the speaker, which refits the voices and learns how readily they take turns.
    """
    track, paused = fragments.tracks[:, 0], fragments.start[1:] - fragments.end[:-1] > 0.05
    links = 2 * paused + ((np.diff(track) != 0) & (np.diff(track // TRACKS) == 0))
    staying = _STAYING
    before, after = np.ones((2, len(fragments), len(voices)))
    for _ in range(_ROUNDS):
        scores = _SHARPNESS * fragments.seconds[:, None] * (fragments.prints @ voices.T)
        heard = np.exp(scores - scores.max(axis=1, keepdims=True))
        stay = staying[links, None]
        switch = (1 - stay) / (len(voices) - 1)
        # Belief spreads by one fragment at each step, everywhere at once, and fades within a few.
        for _ in range(3):
            earlier, later = _shares(heard * before)[:-1], _shares(heard * after)[1:]
            before[1:], after[:-1] = switch + (stay - switch) * earlier, switch + (stay - switch) * later
        found = _shares(heard * before * after)
        agreeing = (earlier * later).sum(axis=1, keepdims=True)
        stayed = (stay * agreeing / (stay * agreeing + switch * (1 - agreeing))).ravel()
        cases = np.bincount(links, minlength=len(_STAYING)) + _STAYING_CASES
        staying = (np.bincount(links, stayed, len(_STAYING)) + _STAYING_CASES * _STAYING) / cases
        voices = unit((found.T * fragments.seconds) @ fragments.prints)
    return found


def _shares(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
