"""Who speaks when, from the sound alone."""

import numpy as np

from demeanor.core.signal import Signal
from demeanor.core.spans import Spans
from demeanor.core.turns import Turns
from demeanor.speakers.clustering import centres, cluster
from demeanor.speakers.fragments import cut_fragments
from demeanor.speakers.speakers import Speakers, numbered
from demeanor.speakers.voiceprint import unit

_PAUSE = 0.6


def diarize(signal: Signal, *, count: int | None = None) -> Speakers:
    """Speakers are numbered in order of first appearance."""
    fragments = cut_fragments(signal)
    labels = cluster(fragments, count)
    times = np.column_stack([fragments.start, fragments.end])
    order = dict.fromkeys(labels[np.argsort(fragments.start)].tolist())
    names = {numbered(place): label for place, label in enumerate(order)}
    turns = {name: Spans(times[labels == label]) for name, label in names.items()}
    anyone = Spans(times)
    prints = unit(centres(fragments.prints, fragments.alone, labels)) if names else np.empty(0)
    return Speakers(
        Turns.from_spans({name: _without_pauses(spans, anyone) for name, spans in turns.items()}),
        "diarization",
        named=False,
        voices={name: prints[label].round(4).tolist() for name, label in names.items()},
    )


def _without_pauses(own: Spans, anyone: Spans) -> Spans:
    """A short pause belongs to the turn around it, unless someone else speaks in it."""
    return Spans((own | (own.bridged(_PAUSE) - anyone)).pairs.round(3))
