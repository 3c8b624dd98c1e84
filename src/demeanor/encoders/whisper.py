"""How words are pronounced and strung together: the states of Whisper-tiny's encoder, as it was published."""

import math
from functools import partial

import numpy as np

from demeanor.acoustics.logmel import HOP, log_mel
from demeanor.core.arrays import Floats
from demeanor.core.citations import WHISPER
from demeanor.core.frames import Frames, numbered
from demeanor.core.signal import RATE, Signal
from demeanor.core.spans import Spans
from demeanor.encoders.encoder import ENCODERS, Encoder
from demeanor.encoders.speech import Speech
from demeanor.encoders.windows import by_second
from demeanor.io.networks import Download, Network

WIDTH, LAYERS = 384, 3
_TOKEN = 2 * HOP
_WINDOW = 5 * RATE // _TOKEN
_HESITATION, _MARGIN = 0.8, 0.3
# What this network and `tone` were made from.
WHISPER_TINY = Download(
    "openai/whisper-tiny",
    "model.safetensors",
    "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    revision="169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    option=" --training",
)
WHISPER_SMALL = Download(
    "openai/whisper-small",
    "model.safetensors",
    "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    revision="973afd24965f72e36ca33b3055d56a652f456b4d",
    option=" --training",
)


def whisper(speech: Speech, network: Network) -> Frames:
    """A row for about each second: the mean of each state, in the second, third and fourth layers.

    It hears whole utterances, with their hesitations, as Whisper was trained to.
    """
    whole = Spans([(0, len(speech.signal) / RATE)]) - speech.others
    utterances = (speech.spans.bridged(_HESITATION).widened(_MARGIN) & whole).longer_than(_MARGIN)
    parts = []
    for start, end in utterances:
        cuts = np.linspace(start, end, max(round(end - start), 1) + 1)
        rows = _seconds(
            speech.signal, int(start * RATE), int((end - start) * RATE) // _TOKEN, len(cuts) - 1, network
        )
        parts.append(Frames(rows.astype(np.float16), cuts[:-1], cuts[1:], numbered("state", rows.shape[1])))
    return Frames.merged(parts or [Frames.empty()])


def _seconds(signal: Signal, opens: int, n_tokens: int, n_rows: int, network: Network) -> Floats:
    """The states show a window's length. So windows overlap rather than shrink, or that would follow the file's."""
    length = min(n_tokens, _WINDOW)
    windows = np.linspace(0, n_tokens - length, math.ceil(n_tokens / _WINDOW)).astype(int)[
        :, None
    ] + np.arange(length)
    row_of, heard = np.arange(n_tokens) * n_rows // n_tokens, np.bincount(windows.ravel())
    shares = 1 / (heard * np.bincount(row_of)[row_of])
    rows = np.zeros((n_rows, LAYERS * WIDTH), np.float32)
    for tokens in windows:
        states = _hear(signal[opens + tokens[0] * _TOKEN : opens + (tokens[-1] + 1) * _TOKEN], network)
        own = np.unique(row_of[tokens])
        rows[own] += ((own[:, None] == row_of[tokens]) * shares[tokens]).astype(np.float32) @ states
    return rows


def _hear(samples: Floats, network: Network) -> Floats:
    return network(log_mel(samples[: len(samples) // _TOKEN * _TOKEN])[None])[0]


def _first_version(speech: Speech, network: Network) -> Frames:
    """Without pauses: the mean of each state, then its standard deviation."""

    def pool(tokens: Floats) -> Floats:
        return np.concatenate([tokens.mean(axis=0), tokens.std(axis=0)])

    return by_second(speech, partial(_hear, network=network), pool, window_seconds=6)


_encoder = partial(
    Encoder,
    "whisper",
    description="the states of Whisper's encoder",
    citation=WHISPER,
    weights="whisper.onnx",
)
ENCODERS.register(_encoder(_first_version))
ENCODERS.register(_encoder(whisper, version=2, outputs=("layers",)))
