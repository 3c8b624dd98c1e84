"""How alike two recordings' mean voiceprints are: `python -m benchmarks.likeness DATA`.

The hard case is different people on one microphone, in one mood. None of these voices was trained on.
"""

import csv
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.conversations import actors
from demeanor.acoustics.channels import band_pass, mix, noise, reverberate
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples
from demeanor.speakers.clip import without_pauses
from demeanor.speakers.likeness import ONE_PERSON
from demeanor.speakers.voiceprint import unit, voiceprint


def mean_print(samples: Floats) -> Floats:
    pieces = np.array_split(samples, max(len(samples) // (2 * RATE), 1))
    return unit(np.mean([voiceprint(piece) for piece in pieces], axis=0))


def halves(data: Path, corpus: str) -> Iterator[tuple[str, Floats]]:
    """Two recordings of each person in each mood, of up to a minute."""
    for actor in actors(data, corpus, "test"):
        moods = defaultdict(list)
        for clip in actor:
            moods[clip.row.get("emotion")].append(clip.samples)
        for clips in moods.values():
            for half in np.array_split(np.concatenate(clips), 2):
                yield actor[0].row["speaker"], half[: 60 * RATE]


def in_one_room(samples: Floats) -> Floats:
    echoing = reverberate(samples, np.random.default_rng(0), decay_seconds=0.5, direct_db=3)
    return mix(echoing, noise(len(echoing), np.random.default_rng(len(samples)), slope=1), snr_db=15)


def compare(name: str, people: list[str], prints: list[Floats]) -> None:
    pairs = np.triu_indices(len(people), 1)
    cosines, same = np.inner(prints, prints)[pairs], np.equal.outer(people, people)[pairs]
    print(
        f"{name:24} different people: highest {cosines[~same].max():.3f}, {np.sum(cosines[~same] > ONE_PERSON)} of "
        f"{np.sum(~same)} pass. One person: {np.mean(cosines[same] > ONE_PERSON):.0%} pass",
        flush=True,
    )


def main(data: Path) -> None:
    ways = {
        "clean": np.asarray,
        "one room": in_one_room,
        "telephone": lambda sound: band_pass(sound, 300, 3400),
    }
    for corpus in "multicast", "crema-d", "emodb", "nemo":
        people, sounds = zip(*halves(data, corpus), strict=True)
        for way, heard in ways.items():
            compare(f"{corpus}, {way}", list(people), [mean_print(heard(sound)) for sound in sounds])
    with (data / "sspnet/ratings.csv").open(encoding="utf-8", newline="") as file:
        speakers = {row["recording"]: row["group"] for row in csv.DictReader(file)}
    files = sorted(data.glob("sspnet/*/*.opus"))
    prints = [mean_print(without_pauses(read_samples(file))) for file in files]
    compare("sspnet", [speakers[file.stem] for file in files], prints)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
