"""A diarizer made of well-known open parts, to compare with."""

import itertools

import numpy as np

from benchmarks.harness import peer_module
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE, excerpt
from demeanor.core.spans import Spans
from demeanor.core.turns import Turns

# The cosine distance at which it does best on the AMI excerpts themselves.
_DISTANCE = 0.4


def diarize_by_peer(samples: Floats, count: int | None) -> Turns:
    """Silero's speech, in pieces of about 1.5 s, embedded by Resemblyzer and clustered by average linkage."""
    from scipy.cluster.hierarchy import fcluster, linkage

    silero, resemblyzer = peer_module("silero_vad"), peer_module("resemblyzer")
    louder = resemblyzer.normalize_volume(samples, -30, increase_only=True).astype(np.float32)
    speech = silero.get_speech_timestamps(louder, silero.load_silero_vad(onnx=True))
    cuts = [
        np.linspace(span["start"], span["end"], max(round((span["end"] - span["start"]) / RATE / 1.5), 1) + 1)
        / RATE
        for span in speech
    ]
    pieces = np.array([pair for times in cuts for pair in itertools.pairwise(times)])
    if len(pieces) < 2:
        return Turns.from_spans({"1": Spans(pieces)})
    encoder = resemblyzer.VoiceEncoder("cpu", verbose=False)
    prints = [encoder.embed_utterance(excerpt(louder, *piece)) for piece in pieces]
    labels = fcluster(
        linkage(prints, "average", "cosine"), count or _DISTANCE, "maxclust" if count else "distance"
    )
    return Turns.from_spans({str(label): Spans(pieces[labels == label]) for label in set(labels)})
