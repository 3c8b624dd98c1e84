"""Timing untimed transcripts: `python -m benchmarks.alignment DATA [MINUTES]`.

For a composed hour, LibriSpeech clips are joined as turns. A twentieth of the words are dropped and another twentieth
replaced. Then come the conversations of `spoken.py`, with their transcripts as they are.
"""

import csv
import itertools
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.random import Generator

from benchmarks.kaldi import write_wav
from benchmarks.spoken import CORPORA, conversations
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE
from demeanor.core.turns import Turn, Turns
from demeanor.io.audio import read_samples
from demeanor.io.cache import Cache
from demeanor.io.recordings import find_recordings
from demeanor.listening.sound import Sound
from demeanor.listening.words import hear_all
from demeanor.words.alignment import align

_FRAME = 320


def compose(data: Path, minutes: float, rng: Generator) -> tuple[Floats, list[Turn]]:
    """Clips recur once all are used. A turn starts when its clip comes within 20 dB of its peak."""
    with (data / "librispeech" / "clips.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["text"]]
    parts, turns, clock = [], [], 0.0
    for index in itertools.chain.from_iterable(rng.permutation(len(rows)) for _ in itertools.count()):
        samples = read_samples(data / "librispeech" / rows[index]["file"])
        power = np.square(samples[: len(samples) // _FRAME * _FRAME]).reshape(-1, _FRAME).mean(axis=1)
        loud = clock + np.flatnonzero(power > power.max() / 100) * _FRAME / RATE
        turns.append(Turn(loud[0], loud[-1], str(len(turns)), rows[index]["text"]))
        parts.append(samples / samples.std() * 0.05)
        if (clock := clock + len(samples) / RATE) >= 60 * minutes:
            break
    return np.concatenate(parts), turns


def with_mistakes(turns: list[Turn], rng: Generator) -> list[tuple[str, str]]:
    vocabulary = [word for turn in turns for word in turn.text.split()]

    def written(word: str) -> str:
        luck = rng.random()
        return word if luck > 0.1 else vocabulary[rng.integers(len(vocabulary))] if luck > 0.05 else ""

    return [(turn.speaker, " ".join(map(written, turn.text.split()))) for turn in turns]


def share_on_time(truth: list[Turn], found: Turns) -> float:
    """A turn that is lost counts as late."""
    starts = {turn.speaker: turn.start for turn in reversed(list(found))}
    return float(np.mean([abs(starts.get(turn.speaker, np.inf) - turn.start) <= 0.3 for turn in truth]))


def aligned(script: list[tuple[str, str]], samples: Floats) -> Turns:
    with TemporaryDirectory() as folder:
        write_wav(wav := Path(folder, "speech.wav"), samples)
        with Sound(find_recordings([wav])[0], Cache(Path(folder))) as sound:
            return align(script, hear_all(sound, {}).words, sound.activity().speech).turns


def main(data: str, minutes: str = "60") -> None:
    rng = np.random.default_rng(0)
    samples, truth = compose(Path(data), float(minutes), rng)
    start = time.process_time()
    share = share_on_time(truth, aligned(with_mistakes(truth, rng), samples))
    speed = len(samples) / RATE / (time.process_time() - start)
    print(f"Composed: {share:.1%} of {len(truth)} turns start within 0.3 s, at {speed:.1f} × real time")
    for corpus in CORPORA:
        seconds = np.zeros(3)
        for samples, script, turns in conversations(Path(data), corpus, "test"):
            lines = itertools.groupby(script, lambda line: line[0])
            found = aligned([(name, " ".join(said for _, said in own)) for name, own in lines], samples)
            for name in turns.speakers:
                own = turns.alone(name)
                seconds += own.seconds, (own & found.of(name)).seconds, (own & found.of_others(name)).seconds
        right, wrong = seconds[1:] / seconds[0]
        print(f"{corpus}: {right:.1%} of the speech goes to its speaker, and {wrong:.1%} to the other")


if __name__ == "__main__":
    main(*sys.argv[1:])
