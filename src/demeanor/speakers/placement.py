"""Giving each fragment to the voices found, by its sound and by the fragments around it."""

from math import lgamma

import numpy as np

from demeanor.core.arrays import Bools, Floats
from demeanor.speakers.fragments import Fragments
from demeanor.speakers.voiceprint import unit
from demeanor.speakers.voices import Voices

# The chance that the speaker stays the same across each of `Fragments.joins`, and how many cases that guess is worth.
_STAYING, _STAYING_CASES = np.array([0.92, 0.6, 0.92, 0.55, 0.1, 0.35]), 8
# The segmentation can take an echo for a second voice. Two real ones leave the voiceprint between them.
_ONE_VOICE_LEAD = 0.2
_NEARBY_SECONDS = 20


def settled(fragments: Fragments, shares: Floats, *, rounds: int, present: Bools | bool = True) -> Voices:
    """The voices, starting from these `shares` of clear fragments, each kept to where it is `present`.

    A hidden Markov model of the speaker, which refits the voices and learns how readily they take turns. It stops
    before any voice is emptied.
    """
    voices, joins, staying = Voices(fragments, shares), fragments.joins, _STAYING
    before, after = np.ones((2, *shares.shape))
    for _ in range(rounds if len(voices) > 1 else 0):
        scores = np.where(present, voices.log_likelihoods(), -np.inf)
        heard = np.exp(scores - scores.max(axis=1, keepdims=True))
        stay = staying[joins, None]
        switch = (1 - stay) / (len(voices) - 1)
        # Belief spreads by one fragment at each step, everywhere at once, and fades within a few.
        for _ in range(3):
            earlier, later = _shares(heard * before)[:-1], _shares(heard * after)[1:]
            before[1:], after[:-1] = switch + (stay - switch) * earlier, switch + (stay - switch) * later
        shares = _shares(heard * before * after)
        if len(np.unique(shares.argmax(axis=1))) < len(voices):
            break
        agreeing = (earlier * later).sum(axis=1, keepdims=True)
        stayed = stay * agreeing / (stay * agreeing + switch * (1 - agreeing))
        stays, changes = _cases(fragments, stayed.ravel())
        voices, staying = Voices(fragments, shares), stays / (stays + changes)
    return voices


def turn_taking(voices: Voices) -> float:
    """The log probability, less a constant, that the speaker changes where these voices do."""
    stayed = (voices.shares[1:] * voices.shares[:-1]).sum(axis=1)
    return sum(map(lgamma, _cases(voices.fragments, stayed).flat))


def place(fragments: Fragments, voices: Voices) -> Bools:
    """Who speaks in each fragment, shape (n, n_voices). `voices` are those of the clear ones."""
    if len(voices) == 1:
        return np.ones((len(fragments), 1), bool)
    clear = fragments.clear
    seconds = np.zeros((len(fragments), len(voices)))
    seconds[clear] = voices.seconds
    by_track = np.zeros((fragments.tracks.max() + 1, len(voices)))
    np.add.at(by_track, fragments.tracks[:, 0], seconds)
    by_track /= by_track.sum(axis=1, keepdims=True) + 1
    likeness = fragments.prints @ mean_prints(voices).T
    # A fragment with little to go on follows its tracks, or failing that whoever talks most around it.
    around = 0.3 * np.tanh(fragments.nearby(seconds, _NEARBY_SECONDS)) + 1e-3 * seconds.mean(axis=0)
    guesses = likeness + 0.5 * by_track[fragments.tracks].sum(axis=1) + around
    lead = np.diff(np.sort(likeness, axis=1))[:, -1]
    lone = fragments.overlapped & (lead > _ONE_VOICE_LEAD)
    scores = np.select([clear[:, None], lone[:, None]], [seconds, likeness], guesses)
    ranks = np.argsort(-scores, axis=1).argsort(axis=1)
    return np.asarray(ranks <= (fragments.overlapped & ~lone)[:, None])


def mean_prints(voices: Voices) -> Floats:
    return unit(voices.seconds.T @ voices.fragments.prints)


def _cases(fragments: Fragments, stayed: Floats) -> Floats:
    """How often the speaker stays, and how often changes, at each kind of join. The prior counts too."""
    seen = [np.bincount(fragments.joins, cases, len(_STAYING)) for cases in (stayed, 1 - stayed)]
    return np.asarray(seen + _STAYING_CASES * np.array([_STAYING, 1 - _STAYING]))


def _shares(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
