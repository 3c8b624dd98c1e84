"""CREMA-D and RAVDESS, whose file names say what was acted."""

from pathlib import Path

import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.research.corpora.clips import below, clip_table, read_labels, shares

_CREMA_VOTES = {"A": "anger", "D": "disgust", "F": "fear", "H": "happiness", "N": "neutral", "S": "sadness"}
_CREMA_SILENT = "1076_MTI_SAD_XX"
CREMA_NAME = "[0-9]" * 4 + "_???_???_*.wav"
RAVDESS_NAME = "03-01-0[1-8]-??-??-??-[0-9][0-9].wav"
_RAVDESS = ("neutral", "calm", "happiness", "sadness", "anger", "fear", "disgust", "surprise")


def read_crema(clip: Path) -> pd.DataFrame:
    """Every clip beside this one, with the votes of listeners who heard the voice alone."""
    with clip.open("rb") as file:
        if file.read(16).startswith(b"version https"):
            raise StudyError(f"{clip} is a Git LFS stub, not audio.", "Run `git lfs pull` in the corpus.")
    paths = [path for path in below(clip.parent, CREMA_NAME, depth=1) if path.stem != _CREMA_SILENT]
    fields = [path.stem.split("_") for path in paths]
    clips = pd.DataFrame(
        {"path": paths, "speaker": [f[0] for f in fields], "emotion": [f[2] for f in fields]}
    )
    root, votes = clip.resolve().parents[1], pd.DataFrame()
    if (tabulated := root / "processedResults" / "tabulatedVotes.csv").is_file():
        table = read_labels(tabulated, "fileName")
        table = table.where([row.startswith("1") for row in next(iter(table.columns.values()))])
        counts = {emotion: table.numbers(letter) for letter, emotion in _CREMA_VOTES.items()}
        votes = pd.DataFrame(counts, table["fileName"]).reindex([path.stem for path in paths])
    if (demographics := root / "VideoDemographics.csv").is_file():
        table = read_labels(demographics, "ActorID")
        actors = {
            "sex": [sex.lower() for sex in table["Sex"]],
            "age": table.numbers("Age"),
            "race": table["Race"],
        }
        clips = clips.join(pd.DataFrame(actors, table["ActorID"]), on="speaker")
    return clip_table("crema-d", clips, shares(votes.reset_index(drop=True)))


def read_ravdess(clip: Path) -> pd.DataFrame:
    """Audio-only speech, once: song is left out, and videos repeat the same takes."""
    root = clip.parents[1] if clip.parent.name.startswith("Actor_") else clip.parent
    clips = [
        {"path": path, "speaker": path.stem[-2:], "emotion": _RAVDESS[int(path.stem[6:8]) - 1]}
        | {"sex": "male" if int(path.stem[-2:]) % 2 else "female"}
        for path in below(root, RAVDESS_NAME, depth=2)
    ]
    return clip_table("ravdess", pd.DataFrame(clips))
