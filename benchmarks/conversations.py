"""Conversations composed from clips of voices that the voiceprint network never trained on."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.core.turns import Turns
from demeanor.io.audio import read_samples
from demeanor.io.turns import read_turns
from demeanor.speakers.activity import detect_activity
from demeanor.training.augment import mix, noise, reverberate
from demeanor.training.voices import Part, Voice, list_voices

Script = list[tuple[str, Sequence[Path]]]
"""Each turn's speaker and clips."""
_EMODB_MEN = ("03", "10", "11", "12", "15")


class Conversation(NamedTuple):
    samples: Floats
    truth: Turns


def resd_dialogues(data: Path, part: Part) -> Iterator[Script]:
    dialogues = defaultdict(list)
    for voice in _voices(data, part, "resd"):
        for file, row in zip(voice.files, voice.rows, strict=True):
            dialogues[voice.dialogue].append((int(row["turn"]), row["speaker"], file))
    return ([(speaker, [file]) for _, speaker, file in sorted(clips)] for clips in dialogues.values())


def same_sex_pairs(data: Path, part: Part, rng: Generator, *, rounds: int = 12) -> Iterator[Script]:
    """Every such pair of CREMA-D actors. Each turn has its own emotion, drawn at random."""
    voices = _voices(data, part, "crema-d")
    for place, one in enumerate(voices):
        for other in voices[:place]:
            if one.rows[0]["sex"] == other.rows[0]["sex"]:
                yield _take_turns([one, other], rng, rounds=rounds)


def monologues(data: Path, part: Part, rng: Generator) -> Iterator[Script]:
    """Each CREMA-D actor alone, in every emotion."""
    return (_take_turns([voice], rng, rounds=45) for voice in _voices(data, part, "crema-d"))


def changes_of_mood(data: Path, part: Part, size: int, rng: Generator) -> Iterator[Script]:
    """One CREMA-D actor, or a same-sex pair, calm for the first half and angry for the second."""
    for voices in combinations(_voices(data, part, "crema-d"), size):
        if len({voice.rows[0]["sex"] for voice in voices}) == 1:
            halves = ([_in_mood(voice, mood) for voice in voices] for mood in ("neutral", "anger"))
            yield [turn for half in halves for turn in _take_turns(half, rng, rounds=12)]


def groups(data: Path, part: Part, corpus: str, rng: Generator, *, each: int) -> Iterator[Script]:
    """`each` conversations of one, two, three and four people, of either sex."""
    voices = _voices(data, part, corpus)
    for size in np.repeat([1, 2, 3, 4], each):
        yield _take_turns([voices[index] for index in rng.permutation(len(voices))[:size]], rng, rounds=8)


def emodb_groups(data: Path, size: int, rng: Generator) -> Iterator[Script]:
    """Every same-sex group of `size` in a corpus that played no part in training or choosing."""
    with (data / "emodb/clips.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    voices = []
    for speaker in sorted({row["speaker"] for row in rows}):
        own = tuple(row for row in rows if row["speaker"] == speaker)
        voices.append(Voice("emodb", None, tuple(data / "emodb" / row["file"] for row in own), own))
    for group in combinations(voices, size):
        if len({voice.rows[0]["speaker"] in _EMODB_MEN for voice in group}) == 1:
            yield _take_turns(group, rng, rounds=20 // size)


def meetings(data: Path) -> Iterator[Conversation]:
    for path in sorted(data.glob("ami/*.flac")):
        yield Conversation(read_samples(path), read_turns(path.with_suffix(".rttm"), path.stem))


def tracks(script: Script, rng: Generator) -> tuple[dict[str, Floats], Turns]:
    """Each speaker's clean sound. One turn in seven starts before the last has ended."""
    placed, spans = [], defaultdict(list)
    clock = 0.5
    for speaker, files in script:
        for file in files:
            samples = read_samples(file)
            speech = detect_activity(samples).speech.bridged(0.5)
            if len(speech):
                first, last = round(speech.start[0] * RATE), round(speech.end[-1] * RATE)
                clip = samples[first:last] / samples[first:last].std() * 0.03 * 10 ** rng.normal(0, 0.1)
                placed.append((speaker, round(clock * RATE), clip))
                spans[speaker] += list(speech.pairs - speech.start[0] + clock)
                clock += len(clip) / RATE + 0.15
        clock = max(clock + (rng.uniform(-0.75, -0.3) if rng.random() < 1 / 7 else rng.uniform(0, 0.8)), 0)
    sound = {speaker: np.zeros(round((clock + 1.5) * RATE), np.float32) for speaker in spans}
    for speaker, start, clip in placed:
        sound[speaker][start : start + len(clip)] += clip
    return sound, Turns.from_spans({speaker: Spans(pairs).bridged(0.2) for speaker, pairs in spans.items()})


def in_a_room(script: Script, rng: Generator) -> Conversation:
    """Everyone has the same echo, so that it cannot tell them apart."""
    sound, truth = tracks(script, rng)
    echoing = reverberate(
        np.sum(list(sound.values()), axis=0),
        rng,
        decay_seconds=rng.uniform(0.3, 0.6),
        direct_db=rng.uniform(2, 8),
    )
    return Conversation(mix(echoing, noise(len(echoing), rng, slope=1), snr_db=rng.uniform(12, 22)), truth)


def _voices(data: Path, part: Part, corpus: str) -> list[Voice]:
    return [voice for voice in list_voices(data, part) if voice.corpus == corpus]


def _in_mood(voice: Voice, mood: str) -> Voice:
    clips = [clip for clip in zip(voice.files, voice.rows, strict=True) if clip[1]["emotion"] == mood]
    files, rows = zip(*clips, strict=True)
    return replace(voice, files=files, rows=rows)


def _take_turns(voices: Sequence[Voice], rng: Generator, *, rounds: int) -> Script:
    """A turn is one to three clips of one emotion, or one clip of reading. No clip is used twice."""
    unused = [rng.permutation(len(voice.files)).tolist() for voice in voices]
    script: Script = []
    for _ in range(rounds):
        for person in rng.permutation(len(voices)) if len(voices) > 2 else range(len(voices)):
            voice, left = voices[person], unused[person]
            moods = [voice.rows[clip].get("emotion") for clip in left]
            alike = [clip for clip, mood in zip(left, moods, strict=True) if mood == moods[0]]
            clips = alike[: rng.integers(1, 4) if any(moods) else 1]
            unused[person] = [clip for clip in left if clip not in clips]
            script.append((voice.rows[0]["speaker"], [voice.files[clip] for clip in clips]))
    return script
