"""The note beside an emotion network that says how it was trained, and on whom."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from demeanor.core.errors import ModelError
from demeanor.io.networks import SHIPPED, Network
from demeanor.research.emotions.clips import speakers_of

_STEMS = {"tone": "tone", "paper": "er"}


def check_network(name: str) -> None:
    if name not in _STEMS:
        raise ModelError(f"There is no emotion network called {name!r}.", f"Choose {' or '.join(_STEMS)}.")


def save(
    folder: Path, name: str, network: Network, settings: dict[str, Any], speakers: dict[str, list[str]]
) -> None:
    (folder / f"{_STEMS[name]}.onnx").write_bytes(network.graph)
    note = json.dumps({"settings": settings, "speakers": speakers})
    (folder / f"{_STEMS[name]}.json").write_text(note + "\n", encoding="ascii")


def load(name: str, folders: Sequence[Path] = ()) -> tuple[Network, dict[str, list[str]]]:
    """The first such network in `folders` or the package, and the speakers that shaped it, by corpus."""
    path = next(path for folder in (*folders, SHIPPED) if (path := folder / f"{_STEMS[name]}.onnx").exists())
    return Network(path.read_bytes()), json.loads(path.with_suffix(".json").read_bytes())["speakers"]


def held_in(folders: Sequence[Path], only: str | None) -> list[str]:
    """The networks that `folders` hold; all of them if there are no folders."""
    if only:
        check_network(only)
    names = [
        name
        for name in ([only] if only else _STEMS)
        if any((folder / f"{_STEMS[name]}.onnx").exists() for folder in folders or [SHIPPED])
    ]
    if not names:
        raise ModelError(
            f"{folders[0]} holds no {only or 'emotion'} network.",
            "Name a folder written by `emotions train`.",
        )
    return names


def used_speakers(clips: pd.DataFrame) -> dict[str, list[str]]:
    """By corpus, those who were trained or validated on."""
    used = clips[clips["part"] != "test"]
    return {str(corpus): sorted(set(speakers_of(rows))) for corpus, rows in used.groupby("corpus")}
