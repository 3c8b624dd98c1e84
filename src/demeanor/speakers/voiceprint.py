"""Voiceprints: vectors of length one, which point the same way for the same voice."""

from functools import cache

import numpy as np

from demeanor.acoustics.logmel import log_mel
from demeanor.core.arrays import Floats
from demeanor.io.networks import SHIPPED, Network

SIZE = 128


def voiceprint(samples: Floats) -> Floats:
    """Shape (SIZE,), for a few seconds of one person's speech."""
    return voiceprint_and_arousal(samples)[0]


def voiceprint_and_arousal(samples: Floats) -> tuple[Floats, float]:
    """The arousal is rough, about 0 for calm speech and 1 for anger. It serves only to allow for mood."""
    prints, arousal = _network()(log_mel(samples)[None])
    return prints[0], arousal.item()


def unit(vectors: Floats) -> Floats:
    """Scaled to length one along the last axis. Zero stays zero."""
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


@cache
def _network() -> Network:
    return Network((SHIPPED / "voiceprint.onnx").read_bytes())
