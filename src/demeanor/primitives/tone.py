"""The default encoder: how each second of speech sounds, as seven probabilities and the states behind them."""

from collections.abc import Iterator

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.emotions import EMOTIONS
from demeanor.core.frames import Frames, numbered
from demeanor.core.signal import RATE, Joined
from demeanor.core.spans import Spans
from demeanor.features.logmel import HOP, N_BANDS, log_mel
from demeanor.io.networks import Network
from demeanor.primitives.speech import Speech

TOKEN = 4 * HOP
"""Samples."""
PROBABILITIES = slice(len(EMOTIONS))
STATES = slice(len(EMOTIONS), None)
_SHORTEST_SECONDS = 0.2
WINDOW_SECONDS = 3.0
_LONGEST_PAUSE = 1.5
# About 15 dB under the average spectrum of speech. What lies beneath is mostly the room's noise and echo,
# and hiding it is what best carries a network from one corpus to another.
_FLOOR = 10 ** np.interp(np.arange(N_BANDS), [0, 5, 14, 79], [-1.8, -1.05, -1.15, -4.5])


def tone(speech: Speech, network: Network) -> Frames:
    """A row for about each second, which never spans a pause. The network hears about 3 s at a time."""
    times: list[Floats] = [np.empty((0, 2))]
    rows: list[Floats] = []
    for seconds in _windows(speech.spans.longer_than(_SHORTEST_SECONDS)):
        logits, states = network(spectrum(Joined(speech.signal, Spans(seconds))[:])[None])
        lengths = np.diff(seconds).ravel() * RATE / TOKEN
        firsts = np.round(np.cumsum(lengths) - lengths).astype(int)
        counts = np.diff(firsts, append=len(logits))[:, None]
        # A second alone is a noisy guide, so it shares its verdict equally with the window around it.
        blended = (np.add.reduceat(logits, firsts) / counts + logits.mean(axis=0)) / 2
        means = np.array([part.mean(axis=0) for part in np.split(states, firsts[1:])])
        rows.append(np.hstack([softmax(blended), means]).astype(np.float16))
        times.append(seconds)
    values = np.concatenate(rows) if rows else np.empty((0, len(EMOTIONS)), np.float16)
    start, end = np.concatenate(times).T
    return Frames(values, start, end, EMOTIONS + numbered("state", values.shape[1] - len(EMOTIONS)))


def spectrum(samples: Floats) -> Floats:
    """The network's input: four frames for every whole token."""
    return log_mel(samples[: len(samples) // TOKEN * TOKEN], floor=_FLOOR)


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


def _windows(spans: Spans) -> Iterator[Floats]:
    """Cut speech into pieces of about a second, and group neighbours. Yields (start, end) pairs."""
    if not len(spans):
        return
    cuts = [np.linspace(start, end, max(round(end - start), 1) + 1) for start, end in spans]
    pieces = np.concatenate([np.column_stack([cut[:-1], cut[1:]]) for cut in cuts])
    for passage in np.split(pieces, np.flatnonzero(pieces[1:, 0] - pieces[:-1, 1] > _LONGEST_PAUSE) + 1):
        lengths = np.diff(passage).ravel()
        count = np.ceil(lengths.sum() / WINDOW_SECONDS)
        window = (np.cumsum(lengths) - lengths / 2) * count // lengths.sum()
        yield from np.split(passage, np.flatnonzero(np.diff(window)) + 1)
