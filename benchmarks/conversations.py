"""Conversations composed from clips of voices that the voiceprint network never trained on."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from demeanor.acoustics.channels import mix, noise, reverberate
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE, excerpt
from demeanor.core.spans import Spans
from demeanor.core.turns import Turns
from demeanor.io.audio import read_samples
from demeanor.speakers.activity import detect_activity
from demeanor.training.voices import Part, list_voices, read_voices

VISITOR = "visitor"
_EMODB_MEN = ("03", "10", "11", "12", "15")
# A longer file, in seconds, is cut into clips at its pauses.
_LONG, _CLIP = 40, 5


class Clip(NamedTuple):
    """`speech` counts from the clip's start. `row` is its line of `clips.csv`."""

    samples: Floats
    speech: Spans
    row: dict[str, str]


class Conversation(NamedTuple):
    samples: Floats
    truth: Turns


Actor = Sequence[Clip]
Script = list[tuple[str, Sequence[Clip]]]
"""Each turn's speaker and clips."""


@cache
def actors(data: Path, corpus: str, part: Part) -> list[Actor]:
    """EmoDB and nEMO are never trained on, so they come whole."""
    voices = read_voices(data / corpus) if corpus in ("emodb", "nemo") else list_voices(data, part)
    own = (zip(voice.files, voice.rows, strict=True) for voice in voices if voice.corpus == corpus)
    return [[clip for file, row in files for clip in read_clips(file, row)] for files in own]


def read_clips(file: Path, row: dict[str, str]) -> list[Clip]:
    """Trimmed to their speech, and at one level."""
    samples = read_samples(file)
    speech, clips = detect_activity(samples).speech, []
    places = speech.start // _CLIP * (len(samples) > _LONG * RATE)
    for place in np.unique(places):
        own = Spans(speech.pairs[places == place]).bridged(0.5)
        clip = excerpt(samples, own.start[0], own.end[-1])
        clips.append(Clip(clip / clip.std() * 0.03, Spans(own.pairs - own.start[0]), row))
    return clips


def same_sex(cast: Sequence[Actor], size: int) -> list[Sequence[Actor]]:
    """Every such group. Where a corpus does not give the sex, every group."""
    return [group for group in combinations(cast, size) if len({_sex(actor[0].row) for actor in group}) == 1]


def in_mood(actor: Actor, mood: str) -> Actor:
    return [clip for clip in actor if clip.row["emotion"] == mood]


def dialogues(cast: Sequence[Actor]) -> list[Script]:
    """RESD's, in the order spoken."""
    scripts = defaultdict(list)
    for clip in sorted((clip for actor in cast for clip in actor), key=lambda clip: int(clip.row["turn"])):
        scripts[clip.row["dialogue"]].append((clip.row["speaker"], [clip]))
    return list(scripts.values())


def take_turns(cast: Sequence[Actor], rng: Generator, *, rounds: int, skipped: float = 0.0) -> Script:
    """A turn is one to three clips of one emotion, or one clip of other speech. No clip is used twice.

    A share of the turns is `skipped`, so that the same person goes on in another mood.
    """
    unused = [rng.permutation(len(actor)).tolist() for actor in cast]
    script: Script = []
    for _ in range(rounds):
        for person in rng.permutation(len(cast)) if len(cast) > 2 else range(len(cast)):
            actor, left = cast[person], unused[person]
            moods = [actor[clip].row.get("emotion") for clip in left]
            alike = [clip for clip, mood in zip(left, moods, strict=True) if mood == moods[0]]
            if (clips := alike[: rng.integers(1, 4) if any(moods) else 1]) and rng.random() >= skipped:
                unused[person] = [clip for clip in left if clip not in clips]
                script.append((actor[0].row["speaker"], [actor[clip] for clip in clips]))
    return script


def visited(script: Script, visitor: Actor, *, seconds: float, place: float) -> Script:
    """With a third voice for about `seconds`, at the start (`place` 0), the middle (0.5) or the end (1)."""
    said = np.cumsum([len(clip.samples) / RATE for clip in visitor])
    turn = round(place * len(script))
    return [*script[:turn], (VISITOR, visitor[: np.searchsorted(said, seconds) + 1]), *script[turn:]]


def tracks(script: Script, rng: Generator) -> tuple[dict[str, Floats], Turns]:
    """Each speaker's clean sound. One turn in seven starts before the last has ended."""
    placed, spans = [], defaultdict(list)
    clock = 0.5
    for speaker, clips in script:
        for samples, speech, _ in clips:
            placed.append((speaker, round(clock * RATE), samples * 10 ** rng.normal(0, 0.1)))
            spans[speaker] += list(speech.pairs + clock)
            clock += len(samples) / RATE + 0.15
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


def _sex(row: dict[str, str]) -> str:
    return row.get("sex", "male" if row["speaker"] in _EMODB_MEN else "")
