"""The speech in a clip of one person, for training on."""

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE, Joined
from demeanor.speakers.activity import detect_activity

_SHORTEST = int(0.35 * RATE)


def without_pauses(samples: Floats) -> Floats:
    """As `analyze` would hear it. If hardly any speech is found, the whole clip, repeated if it is very short."""
    speech = Joined(samples, detect_activity(samples).speech)[:]
    return speech if len(speech) >= _SHORTEST else np.resize(samples, max(len(samples), _SHORTEST))
