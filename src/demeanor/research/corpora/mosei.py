"""CMU-MOSEI: stretches of whole videos, with intensities from 0 to 3."""

import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.core.extras import require
from demeanor.core.prose import listed
from demeanor.io.text import read_text
from demeanor.research.corpora.clips import below, clip_table, split_named

_COLUMNS = ["happiness", "sadness", "anger", "surprise", "disgust", "fear"]
_WIDTHS = {"All Labels": 7, "Emotion Labels": 6}
_FOLDS = "cmu_mosei_std_folds.py"
_SUFFIXES = (".wav", ".flac", ".opus", ".mp3", ".m4a", ".mp4")


def read_mosei(labels: Path) -> pd.DataFrame:
    """Each video stands for a speaker. Its audio may lie anywhere under the labels' folder."""
    folder = labels.parent
    clips = _labels(labels).sort_values(["speaker", "start"], ignore_index=True)
    files = [path for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES]
    audio = {
        path.stem: path for path in sorted(files, key=lambda path: -_SUFFIXES.index(path.suffix.lower()))
    }
    clips["path"] = pd.Series([audio.get(video, folder / f"{video}.wav") for video in clips["speaker"]])
    clips["split"] = clips["speaker"].map(_folds(folder, set(clips["speaker"]))).fillna("").astype(str)
    return clip_table("cmu-mosei", clips.assign(emotion=""), (clips[_COLUMNS] / 3).clip(0, 1))


def _labels(path: Path) -> pd.DataFrame:
    h5py = require("h5py", extra="mosei")
    try:
        with h5py.File(path, "r") as file:
            [root] = _WIDTHS.keys() & file.keys()
            videos = {
                name: (video["intervals"][:], video["features"][:])
                for name, video in file[root]["data"].items()
            }
        rows = np.concatenate([np.hstack(arrays) for arrays in videos.values()])
        if rows.shape[1] != 2 + _WIDTHS[root]:
            raise ValueError(f"{root} should have {_WIDTHS[root]} columns")
    except (OSError, KeyError, ValueError) as error:
        raise StudyError(
            f"{path.name} is not CMU-MOSEI's file of labels: {error}.", "Download it again."
        ) from error
    speakers = [name for name, (intervals, _) in videos.items() for _ in intervals]
    clips = pd.DataFrame(rows[:, -len(_COLUMNS) :], columns=_COLUMNS, dtype=float)
    return clips.assign(start=rows[:, 0].clip(0), end=rows[:, 1], speaker=speakers)


def _folds(folder: Path, videos: set[str]) -> dict[str, str | None]:
    """Each video's standard fold. The file is Python, and is read as text, never run."""
    if not (found := below(folder, _FOLDS, depth=6)):
        warnings.warn(f"{folder} has no {_FOLDS}, so the clips have no standard folds.", stacklevel=4)
        return {}
    lists = re.findall(
        r"standard_(train|valid|test)_fold\s*=\s*\[(.*?)\]", read_text(found[0], StudyError), re.DOTALL
    )
    folds = {
        video: split_named(name) for name, ids in lists for video in re.findall(r"['\"]([\w-]+)['\"]", ids)
    }
    for ids, fate in [
        (videos - folds.keys(), "are in no fold"),
        (folds.keys() - videos, "have a fold but no labels"),
    ]:
        if ids:
            warnings.warn(
                f"{len(ids)} of CMU-MOSEI's videos {fate}: {listed(sorted(ids), most=5)}.", stacklevel=4
            )
    return folds
