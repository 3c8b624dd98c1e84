"""The voices that the voiceprint network learns from, and those that are kept from it."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

Part = Literal["training", "validation", "test"]

# How many voices of each corpus are kept for validation, and as many again for the test.
_HELD_OUT = {"crema-d": 8, "banglaser": 4, "indowave": 0, "resd": 6, "librispeech": 10, "multicast": 6}


@dataclass(frozen=True)
class Voice:
    """One person's clips, with each clip's row of `clips.csv`.

    RESD names roles, not actors, so all that is known there is that the two roles of a `dialogue` differ.
    """

    corpus: str
    dialogue: str | None
    files: tuple[Path, ...]
    rows: tuple[dict[str, str], ...] = ()


def list_voices(data: Path, part: Part) -> list[Voice]:
    """`data` holds a folder for each corpus, with a `clips.csv`, and speechocean's file per person."""
    voices = [voice for corpus in _HELD_OUT for voice in _split(read_voices(data / corpus), corpus)[part]]
    if part == "training":
        voices += [Voice("speechocean", None, (file,)) for file in sorted(data.glob("speechocean/*/*.opus"))]
    return voices


def read_voices(folder: Path) -> list[Voice]:
    by_speaker = defaultdict(list)
    with (folder / "clips.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            by_speaker[row["speaker"]].append(row)
    return [
        Voice(folder.name, rows[0].get("dialogue"), tuple(folder / row["file"] for row in rows), tuple(rows))
        for _, rows in sorted(by_speaker.items())
    ]


def _split(voices: list[Voice], corpus: str) -> dict[Part, list[Voice]]:
    """A dialogue stays whole. A reader of one clip can hold no conversation, so is always trained on."""
    keys = [voice.dialogue or voice.rows[0]["speaker"] for voice in voices]
    fewest = 2 if corpus == "librispeech" else 1
    eligible = sorted({key for key, voice in zip(keys, voices, strict=True) if len(voice.files) >= fewest})
    order, n = np.random.default_rng(0).permutation(eligible).tolist(), _HELD_OUT[corpus]
    parts: dict[Part, list[Voice]] = {"training": [], "validation": [], "test": []}
    for key, voice in zip(keys, voices, strict=True):
        parts["validation" if key in order[:n] else "test" if key in order[: 2 * n] else "training"].append(
            voice
        )
    return parts
