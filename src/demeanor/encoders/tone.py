"""The default encoder: how each second of speech sounds, as seven probabilities and the states behind them."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from demeanor.acoustics.logmel import HOP, N_BANDS, log_mel
from demeanor.core.arrays import Floats, Ints
from demeanor.core.citations import WHISPER
from demeanor.core.emotions import EMOTIONS
from demeanor.core.frames import Frames, numbered
from demeanor.encoders.encoder import ENCODERS, Encoder
from demeanor.encoders.speech import Speech
from demeanor.encoders.windows import by_second
from demeanor.io.networks import Network

TOKEN = 8 * HOP
"""Samples."""
PROBABILITIES = slice(len(EMOTIONS))
STATES = slice(len(EMOTIONS), None)
WINDOW_SECONDS = 3.0
# About 15 dB under the average spectrum of speech. What lies beneath is mostly the room's noise and echo,
# and hiding it is what best carries a network from one corpus to another.
FLOOR = 10 ** np.interp(np.arange(N_BANDS), [0, 5, 14, 79], [-1.8, -1.05, -1.15, -4.5])
OUTPUTS = ("logits", "states", "prosody")
"""The network's, by token. Prosody is the logit of arousal, then syllables a second."""
ANGER, NEUTRAL = EMOTIONS.index("anger"), EMOTIONS.index("neutral")
# A second alone is a noisy guide, so its logits are the mean of their means within these many seconds.
_REACHES, _VERSION_1_REACHES = (2, 10, 60), (0.1, 2, 10, 60)
# That would drown a shout. So as anger's lead over neutral grows across this range, a second comes to stand alone.
_OUTBURST = (-0.6, 0.0)
# Listeners mostly agree that a voice is neutral, often that it is angry, and seldom on any other emotion.
# The softmax's temperatures follow that.
_BELOW_NEUTRAL, _ABOVE_IN_ANGER, _ABOVE_NEUTRAL = 0.27, 1.5, 5.0
_STANDS_OUT = 1.15

_heard = WeakKeyDictionary[Speech, dict[Network, Frames]]()


def tone(speech: Speech, network: Network) -> Frames:
    """A row for about each second: the seven probabilities, then the mean of the network's states."""
    rows = network_rows(speech, network).select(slice(-2))
    return _with_probabilities(rows, probabilities(logits_in_context(rows)))


def tone_version_1(speech: Speech, network: Network) -> Frames:
    rows = _mean_outputs(speech, network, quick=False)
    return _with_probabilities(rows, softmax(_smoothed(rows, _VERSION_1_REACHES)))


def network_rows(speech: Speech, network: Network) -> Frames:
    """Each second's mean of the `OUTPUTS`. They are kept as long as `speech` is, as `prosody` reads them too."""
    heard = _heard.setdefault(speech, {})
    if network not in heard:
        heard[network] = _mean_outputs(speech, network, quick=True)
    return heard[network]


def logits_in_context(rows: Frames) -> Floats:
    """The logits, which lead the columns of `rows`, smoothed except in an outburst."""
    smoothed = _smoothed(rows, _REACHES)
    own = rows.values[:, PROBABILITIES].reshape(smoothed.shape).astype(float)
    alone = np.interp(own[:, ANGER] - own[:, NEUTRAL], _OUTBURST, [0, 1])[:, None]
    return np.asarray(alone * own + (1 - alone) * smoothed)


def probabilities(logits: Floats) -> Floats:
    """In the order of the logits, and near the shares of listeners who would choose each class."""
    leads = logits - logits[:, [NEUTRAL]]
    anger_over_others = leads[:, [ANGER]] - np.delete(leads, ANGER, axis=1).max(axis=1, keepdims=True)
    above = np.interp(anger_over_others, [0, 0.5], [_ABOVE_NEUTRAL, _ABOVE_IN_ANGER])
    return softmax(leads / np.where(leads < 0, _BELOW_NEUTRAL, above))


def standing_out(probabilities: Floats) -> Ints:
    """For rows of seven probabilities, the leading emotion's index if it is clearly over neutral, or `NEUTRAL`."""
    is_clear = probabilities.max(axis=1) >= _STANDS_OUT * probabilities[:, NEUTRAL]
    return np.where(is_clear, probabilities.argmax(axis=1), NEUTRAL)


def spectrum(samples: Floats, *, quick: bool = True) -> Floats:
    """The network's input: eight frames for every whole token."""
    return log_mel(samples[: len(samples) // TOKEN * TOKEN], floor=FLOOR, quick=quick)


def overall(frames: Frames) -> Floats:
    """The seven probabilities over all of the rows, weighted by their length. NaN if there are none."""
    lengths = frames.end - frames.start
    if not len(lengths):
        return np.full(len(EMOTIONS), np.nan)
    totals = lengths @ frames.values[:, PROBABILITIES]
    return np.asarray(totals / totals.sum())


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def _mean_outputs(speech: Speech, network: Network, *, quick: bool) -> Frames:
    def hear(samples: Floats) -> Floats:
        return np.hstack(network(spectrum(samples, quick=quick)[None]))

    return by_second(speech, hear, lambda tokens: tokens.mean(axis=0), window_seconds=WINDOW_SECONDS)


def _with_probabilities(rows: Frames, probabilities: Floats) -> Frames:
    states = rows.values[:, STATES]
    values = np.hstack([probabilities.astype(states.dtype), states])
    return replace(rows, values=values, columns=EMOTIONS + numbered("state", states.shape[1]))


def _smoothed(rows: Frames, reaches: tuple[float, ...]) -> Floats:
    logits = replace(rows, values=rows.values[:, PROBABILITIES].reshape(-1, len(EMOTIONS)), columns=EMOTIONS)
    return np.asarray(np.mean([_around(logits, reach) for reach in reaches], axis=0))


def _around(frames: Frames, reach: float) -> Floats:
    """For each row, the mean of those centred within `reach` seconds of it, weighted by their length."""
    lengths = (frames.end - frames.start)[:, None]
    running = np.pad(np.hstack([lengths, lengths * frames.values]).cumsum(axis=0), [(1, 0), (0, 0)])
    first, last = np.searchsorted(frames.centres, [frames.centres - reach, frames.centres + reach])
    sums = running[last] - running[first]
    return np.asarray(sums[:, 1:] / sums[:, :1])


_DESCRIPTION = "second-by-second vocal emotion, from a network adapted from Whisper"
_VERSION_1 = Encoder("tone", tone_version_1, _DESCRIPTION, citation=WHISPER, weights="tone.onnx")
ENCODERS.register(_VERSION_1)
ENCODERS.register(replace(_VERSION_1, encode=tone, version=2, outputs=OUTPUTS))
