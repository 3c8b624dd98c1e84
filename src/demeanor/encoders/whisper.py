"""How words are pronounced and strung together: the states of Whisper-tiny's encoder, as it was published."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from demeanor.acoustics.logmel import HOP, log_mel
from demeanor.core.arrays import Floats
from demeanor.core.citations import WHISPER
from demeanor.core.frames import Frames, numbered
from demeanor.core.signal import RATE, excerpt
from demeanor.core.spans import Spans
from demeanor.encoders.encoder import ENCODERS, Encoder
from demeanor.encoders.speech import Speech
from demeanor.encoders.windows import by_second
from demeanor.io.networks import Download, Network

WIDTH, LAYERS = 384, 3
_TOKEN = 2 * HOP
_HESITATION, _MARGIN, _WINDOW_SECONDS = 0.8, 0.3, 5.0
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
    for opens, closes in (window for utterance in utterances for window in _windows(*utterance)):
        cuts = np.linspace(opens, closes, max(round(closes - opens), 1) + 1)
        seconds = np.array_split(_hear(excerpt(speech.signal, opens, closes), network), len(cuts) - 1)
        rows = np.array([tokens.mean(axis=0) for tokens in seconds], np.float16)
        parts.append(Frames(rows, cuts[:-1], cuts[1:], numbered("state", rows.shape[1])))
    return Frames.merged(parts or [Frames.empty()])


def _windows(start: float, end: float) -> Iterator[tuple[float, float]]:
    """The states show a window's length. So windows overlap rather than shrink, or that would follow the file's."""
    length = min(end - start, _WINDOW_SECONDS)
    for opens in np.linspace(start, end - length, math.ceil((end - start) / _WINDOW_SECONDS - 0.05) or 1):
        yield opens, opens + length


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
