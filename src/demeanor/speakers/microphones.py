"""Who speaks when, from a microphone per person.

Each voice is loudest in its own microphone, but gains differ, so levels cannot be compared as they are. What
no gain can change is the swing: how far the balance between two channels moves when the other person takes
over. It is twice the bleed's loss with a microphone each, and close to nothing in ordinary stereo.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from demeanor.core.arrays import Bools, Floats
from demeanor.core.spans import Spans
from demeanor.speakers.activity import STEP, Activity, holding

_LEAST_SWING_DB = 10
# Frames over which levels are averaged, and over which the room may still carry a voice.
_SMOOTH, _ECHO = 9, 15
# In decibels: over the noise for a channel to count, and over the expected bleed for a second voice.
_CLEAR, _OVER_BLEED = 6, 5


def find_microphones(activities: Sequence[Activity]) -> dict[int, Spans]:
    """When each channel's own person speaks, for the channels that have one. Empty for fewer than two."""
    channels = [index for index, activity in enumerate(activities) if len(activity.speech)]
    while len(channels) > 1:
        levels, heard = _levels([activities[index] for index in channels])
        # Before a late file starts, its silence says nothing of the bleed.
        running = np.all([_running(activities[index].power) for index in channels], axis=0)
        compared = (
            heard & running if ((heard & running).sum(axis=1) >= heard.sum(axis=1) / 3).all() else heard
        )
        balance = (levels - levels.mean(axis=0))[:, compared.any(axis=0)]
        if not balance.size:
            break
        lowest, gains = np.quantile(balance, [0.01, 0.99], axis=1)
        reach = gains - lowest
        for _ in range(3):
            bleed = _bleed(levels - gains[:, None], compared)
            gains = gains + (bleed - bleed.T).mean(axis=0) / 2
        swing = -(bleed + bleed.T) + np.diag(np.full(len(channels), np.inf))
        if swing.min() >= _LEAST_SWING_DB:
            levels = levels - gains[:, None]
            return dict(zip(channels, _speech(levels, heard, _bleed(levels, compared)), strict=True))
        # Of two channels that hear alike, the one whose share varies less is a room microphone or a copy.
        del channels[min(np.unravel_index(swing.argmin(), swing.shape), key=lambda index: reach[index])]
    return {}


def _running(power: Floats) -> Bools:
    """From a channel's first sound to its last; or always, if it also falls to nothing between turns."""
    live = power > 1e-13
    between = np.logical_or.accumulate(live) & np.logical_or.accumulate(live[::-1])[::-1]
    return np.asarray(between | (live.sum() < 0.9 * between.sum()))


def _levels(activities: Sequence[Activity]) -> tuple[Floats, Bools]:
    """Decibels, and where they are speech well above the noise; both of shape (channels, frames)."""
    kernel = np.full(_SMOOTH, 1 / _SMOOTH)
    power = np.array([np.convolve(activity.power, kernel, "same") for activity in activities])
    noise = np.array([activity.noise for activity in activities])
    times = (np.arange(power.shape[1]) + 0.5) * STEP
    speech = np.array([activity.speech.contains(times) for activity in activities])
    # A line that is digitally silent between turns is taken to be 50 dB below its speech.
    floor = np.maximum(noise, 1e-5 * power.mean(axis=1, keepdims=True))
    return 10 * np.log10(np.maximum(power, floor)), speech & (power > floor * 10 ** (_CLEAR / 10))


def _leading(levels: Floats, heard: Bools) -> Bools:
    return np.asarray(heard & (levels == np.where(heard, levels, -np.inf).max(axis=0)))


def _bleed(levels: Floats, heard: Bools) -> Floats:
    """Row i holds each channel's usual level, relative to channel i, while that one leads.

    A channel that leads for under half a second gets zeros, as it has no voice of its own.
    """
    rows = np.zeros((len(levels), len(levels)))
    for own, leads in enumerate(_leading(levels, heard)):
        if leads.sum() * STEP > 0.5:
            loud = leads & (levels[own] >= np.median(levels[own, leads]))
            rows[own] = np.median(levels[:, loud] - levels[own, loud], axis=1)
    mute = ~rows.any(axis=1)
    rows[:, mute] = 0
    return rows


def _speech(levels: Floats, heard: Bools, bleed: Floats) -> list[Spans]:
    """A person speaks where their channel is clearly above what the others' voices would put there."""
    leading = _leading(levels, heard)
    padded = np.pad(levels, ((0, 0), (_ECHO, 2)), mode="edge")
    recent = sliding_window_view(padded, _ECHO + 3, axis=1).max(axis=2)
    np.fill_diagonal(bleed, -np.inf)
    speech = []
    for own in range(len(levels)):
        usual = np.median(levels[own, leading[own]]) if leading[own].any() else np.inf
        above = levels[own] > (recent + bleed[:, own, None]).max(axis=0) + _OVER_BLEED
        sure = heard[own] & above & (levels[own] > usual - 20)
        spans = Spans.from_mask(leading[own] | (heard[own] & above), STEP).longer_than(0.05).bridged(0.3)
        speech.append(Spans(holding(spans, sure, at_least=8) * STEP))
    return speech
