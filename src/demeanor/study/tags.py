"""Coders' tags in a transcript, from which a model would read its labels."""

import re

import numpy as np
import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.core.prose import listed
from demeanor.encoders.plain_text import NOTE
from demeanor.study.codes import Categories, Unit
from demeanor.study.study import Study

_TAG = re.compile(r"[#@]\w+|\b[A-Z][A-Z\d]+\b")
_FEWEST_TURNS, _SURE, _MOST = 10, 0.9, 0.5


def refuse_tags(study: Study) -> None:
    """A tag is in capitals or follows a sign, is in most turns of one label, and in hardly any other."""
    said = {each: [turn.text for turn in each.turns] for each in study.conversations}
    for place, code in enumerate(study.codes):
        if code.unit != Unit.TURN or not isinstance(code.kind, Categories):
            continue
        labels = pd.Series(np.fmax.reduce(study.ratings[:, place], axis=1)).dropna()
        turns = [study.subjects[row] for row in labels.index]
        texts = (said[turn.conversation][turn.turn or 0] for turn in turns)
        tokens = [list({*_TAG.findall(NOTE.sub("", text))}) for text in texts]
        counts = pd.DataFrame({"tag": tokens, "label": labels}).explode("tag").value_counts().reset_index()
        telling = counts[
            (counts["count"] >= _FEWEST_TURNS)
            & (counts["count"] > _SURE * counts.groupby("tag")["count"].transform("sum"))
            & (counts["count"] > _MOST * counts["label"].map(labels.value_counts()))
        ]
        # One alone may be a word, such as "OK".
        if telling["label"].nunique() > 1 or telling["tag"].astype(str).str.match("[#@]").any():
            raise StudyError(
                f"The transcripts seem to hold the coders' tags for {code.name}: {listed(telling['tag'])}. "
                "A model would read them, and fail on turns that have none.",
                "Delete them, or put them in square brackets. Or add --no-words.",
            )
