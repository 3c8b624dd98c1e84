"""Emotion corpora, as they are distributed."""

from pathlib import Path

import pandas as pd

from demeanor.io.corpora.clips import read_clips_csv


def read_corpus(path: Path) -> pd.DataFrame:
    """One row a clip."""
    return read_clips_csv(path / "clips.csv" if path.is_dir() else path)
