"""Simulated arousal of two people in conversation."""

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit

from demeanor.core.frames import Frames


def simulate(rng, *, minutes, pull, drift=0.0):
    """Two speakers' arousal. The second takes on `pull` of what the first showed in the turn before.

    Each has a temperament, a mood that lasts about a minute, and noise in each turn and each second. Turns
    have skewed lengths, a fifth are backchannels, and `drift` moves both the same way from start to end.
    """
    shape = (2, round(minutes * 60), 1)
    moods = lfilter([np.sqrt(1 - 0.98**2)], [1, -0.98], rng.normal(0, 0.8, shape), axis=1)
    temperaments, direction = rng.normal(0, 1, (2, 1)), rng.normal(0, drift, 1)
    spoken = [[], []]
    clock, who, shown = 0.0, 0, np.zeros(1)
    while True:
        seconds = 0.5 if rng.random() < 0.2 else 1 + rng.lognormal(1.3, 0.8)
        if clock + seconds >= shape[1]:
            return [Frames.merged(turns) for turns in spoken]
        edges = np.linspace(clock, clock + seconds, max(round(seconds), 1) + 1)
        felt = moods[who, edges[:-1].astype(int)] + rng.normal(0, 0.6, 1) + who * pull * shown
        shown = shown if who else felt.mean(axis=0)
        logits = temperaments[who] + direction * clock / shape[1] + felt + rng.normal(0, 0.5, felt.shape)
        spoken[who].append(Frames(expit(logits), edges[:-1], edges[1:], ("arousal",)))
        clock, who = edges[-1] + rng.uniform(-0.2, 1), 1 - who
