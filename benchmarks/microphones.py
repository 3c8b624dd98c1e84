"""How well a microphone each tells speakers apart: `python -m benchmarks.microphones DATA`. All is composed."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator

from benchmarks.conversations import Script, actors, dialogues, same_sex, take_turns, tracks
from demeanor.acoustics.channels import noise, reverberate
from demeanor.core.arrays import Floats
from demeanor.core.spans import Spans
from demeanor.core.turns import Turns
from demeanor.speakers.activity import detect_activity
from demeanor.speakers.microphones import find_microphones


def score_microphones(scripts: Iterable[Script], rng: Generator) -> None:
    """The bleed is 10 dB down, late and echoing, and the gains differ by up to 20 dB."""
    right = wrong = total = 0.0
    for script in scripts:
        sound, truth = tracks(script, rng)
        found = find_microphones([detect_activity(channel) for channel in _with_bleed(*sound.values(), rng)])
        given = Turns.from_spans({name: found.get(index, Spans()) for index, name in enumerate(sound)})
        for name, own in sound.items():
            alone = truth.alone(name) & detect_activity(own).speech
            right += (alone & given.alone(name)).seconds
            wrong += ((alone & given.of_others(name)) - given.of(name)).seconds
            total += alone.seconds
    print(f"Composed microphones: {right / total:.1%} to the speaker alone, {wrong / total:.1%} to the other")


def _with_bleed(one: Floats, other: Floats, rng: Generator) -> Iterator[Floats]:
    for near, far in (one, other), (other, one):
        bleed = reverberate(np.roll(far, 60), rng, decay_seconds=0.4, direct_db=3)
        hiss = noise(len(near), rng, slope=1)
        heard = near + bleed * (far.std() / bleed.std() * 10**-0.5) + hiss / hiss.std() * 0.001
        yield (heard * 10 ** rng.uniform(-0.5, 0.5)).astype(np.float32)


def main(data: Path) -> None:
    rng = np.random.default_rng(1)
    pairs = [take_turns(pair, rng, rounds=12) for pair in same_sex(actors(data, "crema-d", "test"), 2)]
    score_microphones(dialogues(actors(data, "resd", "test")) + pairs, rng)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
