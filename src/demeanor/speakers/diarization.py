"""Who speaks when, from the sound alone."""

from collections.abc import Iterable

import numpy as np

from demeanor.core.signal import Signal
from demeanor.core.spans import Spans
from demeanor.core.turns import Turns
from demeanor.speakers.cast import Cast, find_cast
from demeanor.speakers.fragments import Fragments, cut_fragments
from demeanor.speakers.placement import mean_prints, place
from demeanor.speakers.speakers import Speakers, numbered

DIARIZED = "diarization"
_PAUSE = 0.6
_TURNS_IN_DOUBT = 5


def diarize(signal: Signal, *, count: int | None = None) -> Speakers:
    """Speakers are numbered in order of first appearance. `count` is how many converse; other voices are set aside."""
    return speakers_of(cut_fragments(signal), count)


def speakers_of(fragments: Fragments, count: int | None) -> Speakers:
    anyone = fragments.times()
    if count == 1 or not fragments.clear.any():
        return Speakers(
            Turns.from_spans({numbered(0): _without_pauses(anyone, anyone)}), DIARIZED, named=False
        )
    cast = find_cast(fragments, count)
    speaking, prints = place(fragments, cast.voices), mean_prints(cast.voices)
    speech = [_without_pauses(fragments.times(own), anyone) for own in speaking.T]
    kept = len(speech) - cast.n_aside
    order = dict.fromkeys(np.nonzero(speaking[:, :kept])[1].tolist())
    names = {numbered(rank): voice for rank, voice in enumerate(order)}
    turns = Turns.from_spans({name: speech[voice] for name, voice in names.items()})
    warnings = _warnings(cast, turns, count)
    return Speakers(
        turns,
        DIARIZED,
        named=False,
        voices={name: prints[voice].round(4).tolist() for name, voice in names.items()},
        warnings=warnings,
        notes=[
            f"Another voice speaks for {own.seconds:.0f} s ({_as_times(own.bridged(30))}) and takes no part in the "
            f"conversation, so it was set aside. To keep it, give --speakers {len(speech)}."
            for own in speech[kept:]
        ],
        doubtful=bool(warnings) or len(names) < (count or 0),
    )


def _without_pauses(own: Spans, anyone: Spans) -> Spans:
    """A short pause belongs to the turn around it, unless someone else speaks in it."""
    return Spans((own | (own.bridged(_PAUSE) - anyone)).pairs.round(3))


def _warnings(cast: Cast, turns: Turns, count: int | None) -> list[tuple[str, str]]:
    correct = "correct the turns in Praat or ELAN, and put that file beside the recording."
    if count and len(turns.speakers) > count:
        heard = "; ".join(
            f"{name} for {turns.of(name).seconds:.0f} s from {turns.of(name).start[0]:.0f} s"
            for name in turns.speakers
        )
        problem = f"There seem to be {len(turns.speakers)} voices, not {count}, and all were kept: {heard}."
        recount = "If they are all different people, give that number to --speakers"
        return [(problem, f"Listen to each. {recount}; if not, {correct}")]
    if not cast.mixed_up:
        return []
    if len(turns.speakers) == 1:
        return [
            ("This may be two people who sound alike.", "If it is, give --speakers 2; if not, --speakers 1.")
        ]
    fragments = cast.voices.fragments
    doubts = [
        (cast.doubts * fragments.seconds) @ Spans([turn[:2]]).contains(fragments.start + 0.01)
        for turn in turns
    ]
    worst = np.reshape([turn[:2] for turn in turns], (-1, 2))[np.sort(np.argsort(doubts)[-_TURNS_IN_DOUBT:])]
    problem = f"The voices are hard to tell apart. The turns most in doubt are at {_as_times(worst)}."
    return [(problem, f"Listen to them. If people are mixed up, {correct}")]


def _as_times(stretches: Iterable[Iterable[float]]) -> str:
    return ", ".join(f"{start:.1f} to {end:.1f} s" for start, end in stretches)
