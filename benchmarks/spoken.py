"""Conversations on one channel, with what each person said: real calls, and composed ones in a noisy room."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.conversations import in_a_room, read_clips
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE
from demeanor.core.turns import Turn, Turns
from demeanor.io.audio import read_samples

CORPORA = ("harper-valley", "spokenwoz", "librispeech", "resd", "nemo")
# The agent's file starts this many seconds after the caller's.
_AGENT_LAG = 2.051
_CLIPS_EACH = {"librispeech": 6, "resd": 10, "nemo": 12}
# About 1,300 words of each.
_TESTS = {"librispeech": 4, "resd": 4, "nemo": 10}


class Spoken(NamedTuple):
    """`script` is each (speaker, words) in order, and `turns` is who speaks when."""

    samples: Floats
    script: list[tuple[str, str]]
    turns: Turns


def conversations(data: Path, corpus: str, part: str) -> Iterator[Spoken]:
    """`part` is "validation" or "test". They share no call and no composed speaker."""
    test = part == "test"
    if corpus == "harper-valley":
        yield from [_bank_call(data / corpus)] * test
    elif corpus == "spokenwoz":
        files = sorted((data / corpus).glob("*.flac"))
        yield from map(_service_call, files[2:] if test else files[:2])
    else:
        clips = pd.read_csv(data / corpus / "clips.csv", dtype={"speaker": str}).dropna(subset="text")
        clips["file"] = [data / corpus / file for file in clips.file]
        rng = np.random.default_rng(2 * test)
        for pair in _pairs(clips, corpus, test, rng):
            sound, turns = in_a_room(
                [(row.speaker, read_clips(row.file, {})) for row in pair.itertuples()], rng
            )
            yield Spoken(sound, list(zip(pair.speaker, pair.text, strict=True)), turns)


def _pairs(clips: pd.DataFrame, corpus: str, test: bool, rng: Generator) -> Iterator[pd.DataFrame]:
    """RESD's own dialogues. Elsewhere two people take turns, and one of nEMO's keeps to one emotion."""
    people = sorted(set(clips.dialogue if corpus == "resd" else clips.speaker))[test::2]
    for index in range(_TESTS[corpus] if test else 3):
        if corpus == "resd":
            yield clips[clips.dialogue == people[4 * index + 2 * test]].sort_values("turn")[
                : 2 * _CLIPS_EACH[corpus]
            ]
            continue
        sides = [clips[clips.speaker == person] for person in rng.choice(people, 2, replace=False)]
        if corpus == "nemo":
            sides = [side[side.emotion == rng.choice(side.emotion)] for side in sides]
        sides = [side.sample(frac=1, random_state=rng)[: _CLIPS_EACH[corpus]] for side in sides]
        yield pd.concat([side.reset_index() for side in sides]).sort_index(kind="stable")


def _bank_call(folder: Path) -> Spoken:
    caller, agent = (read_samples(folder / f"{name}.flac") for name in ("caller", "agent"))
    agent = np.pad(agent, (round(_AGENT_LAG * RATE), RATE))[: len(caller)]
    return _timed((caller + agent) / 2, pd.read_csv(folder / "reference.csv"))


def _service_call(file: Path) -> Spoken:
    words = pd.read_csv(file.parent / "words" / f"{file.stem}.csv", keep_default_na=False)
    return _timed(read_samples(file), words.rename(columns={"word": "text"}))


def _timed(samples: Floats, rows: pd.DataFrame) -> Spoken:
    turns = Turns(Turn(row.start, row.end, row.speaker) for row in rows.itertuples())
    spans = {speaker: turns.of(speaker).bridged(0.2) for speaker in turns.speakers}
    return Spoken(samples, list(zip(rows.speaker, rows.text, strict=True)), Turns.from_spans(spans))
