"""Emotion corpora, as they are distributed."""

from pathlib import Path

import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.research.corpora.acted import CREMA_NAME, RAVDESS_NAME, read_crema, read_ravdess
from demeanor.research.corpora.clips import below, with_audio
from demeanor.research.corpora.iemocap import read_iemocap
from demeanor.research.corpora.listing import read_listing
from demeanor.research.corpora.meld import read_meld
from demeanor.research.corpora.mosei import read_mosei
from demeanor.research.corpora.podcast import read_podcast

# What gives each layout away, and the reader that starts from it.
_LAYOUTS = {
    "clips.csv": read_listing,
    "CMU_MOSEI_Labels*.csd": read_mosei,
    "Session[1-5]/dialog": read_iemocap,
    "*_sent_emo.csv": read_meld,
    "labels_con[sc]ensus.csv": read_podcast,
    CREMA_NAME: read_crema,
    RAVDESS_NAME: read_ravdess,
}
_DEPTH = 3


def read_corpus(path: Path) -> pd.DataFrame:
    """One row a clip, from a corpus's folder or a table like clips.csv.

    The columns are corpus, path, start and end (seconds; NaN for the whole file), speaker, split (train,
    valid, test or blank), emotion (blank if none), voted (whether listeners gave the intensities), an
    intensity from 0 to 1 for each of `EMOTIONS`, and any of sex, age, race, dialogue, turn and text.
    An intensity is NaN for a class that the corpus lacks, and for a label outside `EMOTIONS`.
    """
    if not path.is_dir():
        return with_audio(read_mosei(path) if path.suffix == ".csd" else read_listing(path))
    for depth in range(1, _DEPTH + 1):
        for sign, read in _LAYOUTS.items():
            if found := below(path, sign, depth=depth):
                if read is read_listing and len(found) > 1:
                    raise StudyError(
                        f"{path} holds several corpora.", f"Name one, such as {found[0].parent}."
                    )
                return with_audio(read(found[0]))
    raise StudyError(
        f"{path} is not CMU-MOSEI, IEMOCAP, MELD, MSP-Podcast, CREMA-D or RAVDESS, and has no clips.csv.",
        "List its clips in a clips.csv with the columns file, speaker and emotion.",
    )
