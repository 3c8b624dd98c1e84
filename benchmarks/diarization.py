"""How well speakers are told apart: `python -m benchmarks.diarization DATA`.

DATA holds the corpora that `demeanor.training.voiceprint` trains on, `emodb`, `nemo` and `ami`. Every set but
AMI is composed, from voices that were not trained on. EmoDB and half of AMI served to choose settings.
"""

import itertools
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate
from scipy.optimize import linear_sum_assignment

from benchmarks.conversations import (
    VISITOR,
    Actor,
    Conversation,
    Script,
    actors,
    dialogues,
    in_a_room,
    in_mood,
    same_sex,
    take_turns,
    visited,
)
from benchmarks.diarization_peer import diarize_by_peer
from benchmarks.harness import Skipped
from demeanor.core.signal import RATE
from demeanor.core.turns import Turns
from demeanor.io.audio import read_samples
from demeanor.io.turns import read_turns
from demeanor.speakers.diarization import speakers_of
from demeanor.speakers.fragments import cut_fragments


def scripts(data: Path, rng: Generator) -> Iterator[tuple[str, list[Script]]]:
    crema, readers, tellers, resd, emodb, nemo = (
        actors(data, corpus, "test")
        for corpus in ("crema-d", "librispeech", "multicast", "resd", "emodb", "nemo")
    )

    def some(cast: list[Actor], n: int) -> list[Actor]:
        return [cast[index] for index in rng.permutation(len(cast))[:n]]

    def calm_then_angry(group: Iterable[Actor]) -> Script:
        halves = ([in_mood(actor, mood) for actor in group] for mood in ("neutral", "anger"))
        return [turn for half in halves for turn in take_turns(half, rng, rounds=12)]

    yield "RESD dialogues", dialogues(resd)
    for name, cast in ("CREMA-D", crema), ("nEMO", nemo), ("EmoDB", emodb):
        yield f"same-sex {name} pairs", [take_turns(pair, rng, rounds=12) for pair in same_sex(cast, 2) * 2]
        yield f"one {name} actor", [take_turns([actor], rng, rounds=25) for actor in cast]
    yield "CREMA-D pairs, calm then angry", [calm_then_angry(pair) for pair in same_sex(crema, 2)]
    for name, cast in ("CREMA-D actors", crema), ("LibriSpeech readers", readers), ("storytellers", tellers):
        yield f"1 to 4 {name}", [take_turns(some(cast, size), rng, rounds=8) for size in [1, 2, 3, 4] * 4]
    visits = list(itertools.product((5, 10, 20, 40, 60), (0, 0.5, 1)))
    for name, cast in ("CREMA-D", crema), ("nEMO", nemo):
        talks = (take_turns(some(cast, 2), rng, rounds=16) for _ in visits * 2)
        yield (
            f"{name} pairs and a third voice",
            [
                visited(talk, some(tellers, 1)[0], seconds=seconds, place=place)
                for talk, (seconds, place) in zip(talks, visits * 2, strict=True)
            ],
        )


def measured(truth: Turns, found: Turns, seconds: float) -> dict[str, float]:
    """In seconds: the diarization error of the `total`, and what goes to the `wrong` person of the `lone` speech."""
    parts = DiarizationErrorRate(collar=0.25)(
        _annotation(truth), _annotation(found), uem=Timeline([Segment(0, seconds)]), detailed=True
    )
    shared = np.array(
        [
            [(truth.alone(one) & found.alone(other)).seconds for other in found.speakers]
            for one in truth.speakers
        ]
    )
    return {
        "error": parts["diarization error rate"] * parts["total"],
        "total": parts["total"],
        "wrong": shared.sum() - shared[linear_sum_assignment(-shared)].sum(),
        "lone": sum(truth.alone(one).seconds for one in truth.speakers),
    }


def score(name: str, recordings: Iterable[Conversation]) -> pd.DataFrame:
    """Print a line for the set, and return a row for each recording, with the count given."""
    rows = []
    for samples, truth in recordings:
        talk, seconds = Turns(turn for turn in truth if turn.speaker != VISITOR), len(samples) / RATE
        fragments, count = cut_fragments(samples), len(talk.speakers)
        told, untold = speakers_of(fragments, count), speakers_of(fragments, None).turns
        rows.append(
            measured(talk, told.turns, seconds)
            | {f"untold_{key}": value for key, value in measured(truth, untold, seconds).items()}
            | {
                "count": count,
                "counted": len(untold.speakers) == len(truth.speakers),
                "doubtful": told.doubtful,
            }
            | {"aside": bool(told.notes), "kept": len(told.turns.speakers) > count}
        )
    sums = (table := pd.DataFrame(rows)).sum()
    print(
        f"{name:32} {len(rows)} recordings. Count given: error {sums.error / sums.total:.1%}, "
        f"wrong person {sums.wrong / sums.lone:.1%}, doubtful {sums.doubtful:.0f}, a voice set aside {sums.aside:.0f}, "
        f"or kept {sums.kept:.0f}. Not given: error {sums.untold_error / sums.untold_total:.1%}, "
        f"count right {sums.counted:.0f}",
        flush=True,
    )
    return table


def score_peer(name: str, recordings: list[Conversation]) -> None:
    for told in True, False:
        sums = pd.DataFrame(
            measured(
                truth, diarize_by_peer(samples, len(truth.speakers) if told else None), len(samples) / RATE
            )
            for samples, truth in recordings
        ).sum()
        print(
            f"{name}, by the peer, count {'given' if told else 'not given'}: error {sums.error / sums.total:.1%}"
        )


def _annotation(turns: Turns) -> Annotation:
    annotation = Annotation()
    for index, turn in enumerate(turns):
        annotation[Segment(turn.start, turn.end), index] = turn.speaker
    return annotation


def main(data: Path) -> None:
    rng = np.random.default_rng(1)
    tables = {
        name: score(name, (in_a_room(script, rng) for script in own)) for name, own in scripts(data, rng)
    }
    table = pd.concat(tables.values()).query("count > 1")
    for name, own in (
        ("over 25%", table.query("error > 0.25 * total")),
        ("under 15%", table.query("error < 0.15 * total")),
    ):
        print(f"Doubtful: {own.doubtful.sum()} of the {len(own)} composed conversations with an error {name}")
    paths = sorted(data.glob("ami/*.flac"))
    meetings = [
        Conversation(read_samples(path), read_turns(path.with_suffix(".rttm"), path.stem)) for path in paths
    ]
    for name, recordings in ("AMI", meetings), ("AMI, not chosen on", meetings[1::2]):
        score(name, recordings)
        try:
            score_peer(name, recordings)
        except Skipped as reason:
            print(f"Skipped the peer: {reason}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
