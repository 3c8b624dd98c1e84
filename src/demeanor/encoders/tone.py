"""The default encoder: how each second of speech sounds, as seven probabilities and the states behind them."""

from dataclasses import replace

import numpy as np

from demeanor.acoustics.logmel import HOP, N_BANDS, log_mel
from demeanor.core.arrays import Floats
from demeanor.core.citations import WHISPER
from demeanor.core.emotions import EMOTIONS
from demeanor.core.frames import Frames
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
# A second alone is a noisy guide, so it shares its verdict equally with the speech within these many seconds.
_REACHES = (0.1, 2, 10, 60)


def tone(speech: Speech, network: Network) -> Frames:
    """A row for about each second: the seven probabilities, then the mean of the network's states."""

    def hear(samples: Floats) -> Floats:
        return np.hstack(network(spectrum(samples)[None]))

    frames = by_second(speech, hear, lambda tokens: tokens.mean(axis=0), window_seconds=WINDOW_SECONDS)
    columns = EMOTIONS + frames.columns[: -len(EMOTIONS)]
    frames = replace(frames, values=frames.values.reshape(-1, len(columns)), columns=columns)
    logits = frames.select(PROBABILITIES)
    frames.values[:, PROBABILITIES] = softmax(np.mean([_around(logits, reach) for reach in _REACHES], axis=0))
    return frames


def spectrum(samples: Floats) -> Floats:
    """The network's input: eight frames for every whole token."""
    return log_mel(samples[: len(samples) // TOKEN * TOKEN], floor=FLOOR)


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


def _around(frames: Frames, reach: float) -> Floats:
    """For each row, the mean of those centred within `reach` seconds of it, weighted by their length."""
    lengths = (frames.end - frames.start)[:, None]
    running = np.pad(np.hstack([lengths, lengths * frames.values]).cumsum(axis=0), [(1, 0), (0, 0)])
    first, last = np.searchsorted(frames.centres, [frames.centres - reach, frames.centres + reach])
    sums = running[last] - running[first]
    return np.asarray(sums[:, 1:] / sums[:, :1])


_DESCRIPTION = "second-by-second vocal emotion, from a network adapted from Whisper"
ENCODERS.register(Encoder("tone", tone, _DESCRIPTION, citation=WHISPER, weights="tone.onnx"))
