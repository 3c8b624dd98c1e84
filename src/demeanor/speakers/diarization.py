"""Who speaks when, from the sound alone."""

import numpy as np

from demeanor.core.signal import Signal
from demeanor.core.spans import Spans
from demeanor.core.turns import Turns
from demeanor.speakers.clustering import find_voices
from demeanor.speakers.fragments import cut_fragments
from demeanor.speakers.placement import place
from demeanor.speakers.speakers import Speakers, numbered

_PAUSE = 0.6


def diarize(signal: Signal, *, count: int | None = None) -> Speakers:
    """Speakers are numbered in order of first appearance."""
    fragments = cut_fragments(signal)
    voices = find_voices(fragments, count)
    speaking = place(fragments, voices)
    times = np.column_stack([fragments.start, fragments.end])
    order = dict.fromkeys(np.nonzero(speaking)[1].tolist())
    names = {numbered(rank): voice for rank, voice in enumerate(order)}
    turns = {
        name: _without_pauses(Spans(times[speaking[:, voice]]), Spans(times)) for name, voice in names.items()
    }
    return Speakers(
        Turns.from_spans(turns),
        "diarization",
        named=False,
        voices={name: voices[voice].round(4).tolist() for name, voice in names.items()},
    )


def _without_pauses(own: Spans, anyone: Spans) -> Spans:
    """A short pause belongs to the turn around it, unless someone else speaks in it."""
    return Spans((own | (own.bridged(_PAUSE) - anyone)).pairs.round(3))
