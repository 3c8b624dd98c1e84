"""How words are pronounced and strung together: the states of Whisper-tiny's encoder, as it was published."""

import numpy as np

from demeanor.acoustics.logmel import HOP, log_mel
from demeanor.core.arrays import Floats
from demeanor.core.frames import Frames
from demeanor.encoders.speech import Speech
from demeanor.encoders.windows import by_second
from demeanor.io.networks import Network

_TOKEN = 2 * HOP


def whisper(speech: Speech, network: Network) -> Frames:
    """A row for about each second: the mean of each state, then its standard deviation."""

    def hear(samples: Floats) -> Floats:
        return network(log_mel(samples[: len(samples) // _TOKEN * _TOKEN])[None])[0]

    def pool(tokens: Floats) -> Floats:
        return np.concatenate([tokens.mean(axis=0), tokens.std(axis=0)])

    return by_second(speech, hear, pool, window_seconds=6)
