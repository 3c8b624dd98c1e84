"""The table of clips that every corpus is read into."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import StudyError
from demeanor.io.cells import plain, to_number
from demeanor.io.tables import listed, read_table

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


def check_present(paths: Sequence[Path], corpus: str) -> None:
    """Stop before training starts if a clip that the labels name is absent."""
    if absent := [path for path in dict.fromkeys(paths) if not path.is_file()]:
        raise StudyError(
            f"{corpus} lacks {len(absent)} of its audio files, such as {absent[0]}.",
            "Unpack the whole corpus, or remove those rows from its labels.",
        )


def read_clips_csv(path: Path) -> pd.DataFrame:
    """A table with `file`, relative to the table, and `speaker`, `emotion` and `votes_<emotion>` if known."""
    table = read_table(path, lambda header: plain(header) == "file")
    if "" in table["file"]:
        raise table.problem(table["file"].index(""), "the row names no file.", "Name it, or remove the row.")
    paths = [path.parent / file.replace("\\", "/") for file in table["file"]]
    clips = pd.DataFrame({"path": paths, "emotion": ""})
    for name in filter(table.find, ("speaker", "emotion", "split", "start", "end", *EXTRAS)):
        clips[name] = table.seconds(name) if name in ("start", "end") else table[name]
    for name in clips.columns.intersection(["age", "turn"]):
        clips[name] = pd.to_numeric(clips[name].map(to_number))
    if "split" in clips:
        splits = [split_named(label) for label in table["split"]]
        if None in splits:
            row = splits.index(None)
            remedy = f"Use {listed(['train', 'valid', 'test'])} or a blank."
            raise table.problem(row, f"{table['split'][row]!r} is not a split.", remedy)
        clips["split"] = splits
    votes = {
        emotion_named(plain(header).removeprefix("votes")): table.numbers(header)
        for header in table.columns
        if plain(header).startswith("votes") and plain(header) != "votes"
    }
    check_present(paths, path.name)
    return clip_table(path.resolve().parent.name, clips, shares(pd.DataFrame(votes)))
