"""How words are pronounced and strung together: the states of Whisper-tiny's encoder, as it was published."""

import numpy as np

from demeanor.acoustics.logmel import HOP, log_mel
from demeanor.core.arrays import Floats
from demeanor.core.citations import WHISPER
from demeanor.core.frames import Frames
from demeanor.encoders.encoder import ENCODERS, Encoder
from demeanor.encoders.speech import Speech
from demeanor.encoders.windows import by_second
from demeanor.io.networks import Download, Network

_TOKEN = 2 * HOP
# What this network and `tone` were made from.
WHISPER_TINY = Download(
    "openai/whisper-tiny",
    "model.safetensors",
    "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    revision="169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    for_training=True,
)
WHISPER_SMALL = Download(
    "openai/whisper-small",
    "model.safetensors",
    "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    revision="973afd24965f72e36ca33b3055d56a652f456b4d",
    for_training=True,
)


def whisper(speech: Speech, network: Network) -> Frames:
    """A row for about each second: the mean of each state, then its standard deviation."""

    def hear(samples: Floats) -> Floats:
        return network(log_mel(samples[: len(samples) // _TOKEN * _TOKEN])[None])[0]

    def pool(tokens: Floats) -> Floats:
        return np.concatenate([tokens.mean(axis=0), tokens.std(axis=0)])

    return by_second(speech, hear, pool, window_seconds=6)


ENCODERS.register(
    Encoder("whisper", whisper, "the states of Whisper's encoder", citation=WHISPER, weights="whisper.onnx")
)
