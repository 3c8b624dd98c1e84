"""The table of clips that every corpus is read into."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import StudyError
from demeanor.io.cells import plain
from demeanor.io.tables import Table, read_table

EXTRAS = ("sex", "age", "race", "dialogue", "turn", "text")
_SPLITS = {"": "", "train": "train", "training": "train", "test": "test", "testing": "test"}
_SPLITS |= dict.fromkeys(("valid", "validation", "val", "dev", "development"), "valid")
_SPELLINGS = {
    "anger": ("angry", "ang"),
    "disgust": ("disgusted", "dis"),
    "fear": ("fearful", "fea"),
    "happiness": ("happy", "hap", "joy"),
    "sadness": ("sad",),
    "surprise": ("surprised", "sur"),
    "neutral": ("neu",),
}
_EMOTION_OF = {spelling: emotion for emotion, spellings in _SPELLINGS.items() for spelling in spellings}


def emotion_named(label: str) -> str:
    """The name in `EMOTIONS` for a usual spelling; any other label in lower case."""
    return _EMOTION_OF.get(label.casefold(), label.casefold())


def split_named(label: str) -> str | None:
    """`train`, `valid`, `test` or blank; None if unknown. `Test2` is a test split."""
    return _SPLITS.get(plain(label).rstrip("0123456789"))


def clip_table(corpus: str, clips: pd.DataFrame, intensities: pd.DataFrame | None = None) -> pd.DataFrame:
    """Complete `clips`, which has at least `path` and `emotion`.

    `intensities` are the listeners', on the same index, for the classes that they could choose.
    A clip with none takes 1 or 0 from its label, for the classes among the corpus's labels.
    """
    if clips.empty:
        raise StudyError(
            f"The corpus {corpus} has no clips.", "Check that its audio and labels are unpacked."
        )
    labels = clips["emotion"].map(emotion_named)
    known = labels.isin(EMOTIONS)
    values = pd.get_dummies(labels[known], dtype=float).reindex(index=clips.index, columns=EMOTIONS)
    heard = (pd.DataFrame() if intensities is None else intensities).reindex_like(values).astype(float)
    voted = heard.notna().any(axis=1) & (known | (labels == ""))
    values.loc[voted] = heard.loc[voted]
    defaults = {"start": np.nan, "end": np.nan, "speaker": "", "split": ""}
    first = {"corpus": corpus, "path": clips["path"]} | {
        name: clips.get(name, defaults[name]) for name in defaults
    }
    table = pd.DataFrame(first | {"emotion": labels, "voted": voted})
    return pd.concat([table, values, clips.filter(EXTRAS)], axis=1).reset_index(drop=True)


def shares(votes: pd.DataFrame) -> pd.DataFrame:
    """Each class's share of a clip's votes; NaN for a clip with none."""
    return votes.div(votes.sum(axis=1).where(lambda total: total > 0), axis=0)


def with_audio(clips: pd.DataFrame) -> pd.DataFrame:
    """The clips whose audio is there, with a warning about any others: releases do lack a few."""
    present = clips["path"].map({path: path.is_file() for path in clips["path"].unique()}).astype(bool)
    if present.all():
        return clips
    corpus, example = clips.loc[~present, ["corpus", "path"]].iloc[0]
    problem = f"{corpus} lacks the audio of {(~present).sum()} of its {len(clips)} clips, such as {example}."
    if present.mean() < 0.5:
        raise StudyError(problem, "Unpack its audio beside its labels.")
    warnings.warn(f"{problem} They are left out.", stacklevel=3)
    return clips[present].reset_index(drop=True)


def read_labels(path: Path, key: str) -> Table:
    """A corpus's own table, which has a column headed `key`."""
    return read_table(path, lambda header: plain(header) == plain(key))


def below(folder: Path, pattern: str, *, depth: int = 3) -> list[Path]:
    """What matches at the first level that has any, down to `depth`. Hidden files, like `._a.wav`, do not."""
    for level in range(depth):
        if found := sorted(path for path in folder.glob("*/" * level + pattern) if path.name[0] != "."):
            return found
    return []
