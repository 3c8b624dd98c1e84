"""What the tone network should say of each clip."""

import re

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.emotions import EMOTIONS
from demeanor.research.emotions.clips import labels_of, speakers_of

_VOTES_SHARE, _SMOOTHING, _CALM_SMOOTHING = 0.2, 0.05, 0.15
_AROUSED = {"anger": 1, "fear": 1, "happiness": 1, "surprise": 1, "neutral": 0, "sadness": 0}
# In Russian each vowel is a syllable. In English a run of them is, unless it is a silent final e.
_SYLLABLE = re.compile(r"[аеёиоуыэюя]|[aeiouy]+")
_SILENT_E = re.compile(r"(?<=\w\w)(?<![^aeiouyl]l)(?:(?<![aeiou])e|(?<![aeioutd])ed|(?<![aeioucghsxz])es)\b")


def emotion_targets(clips: pd.DataFrame) -> Floats:
    """The label, softened by the listeners' votes, as a distribution over the corpus's classes."""
    smoothing = np.where(clips["role"] == "calm", _CALM_SMOOTHING, _SMOOTHING)[:, None]
    mixed = (
        (1 - _VOTES_SHARE) * labels_of(clips) + _VOTES_SHARE * clips[list(EMOTIONS)].to_numpy(float) + 1e-6
    )
    known = np.sum(~np.isnan(mixed), axis=1, keepdims=True)
    return np.asarray((1 - smoothing) * mixed / np.nansum(mixed, axis=1, keepdims=True) + smoothing / known)


def arousal_targets(clips: pd.DataFrame) -> Floats:
    """1 or 0. NaN for disgust, and for a speaker with one label throughout, who may be lively or quiet by nature."""
    varies = clips.groupby([clips["corpus"], speakers_of(clips)])["emotion"].transform("nunique") > 1
    return np.asarray(clips["emotion"].map(_AROUSED).where(varies), float)


def syllable_counts(clips: pd.DataFrame) -> Floats:
    """NaN for a clip with no text."""
    texts = clips.reindex(columns=["text"])["text"].astype(object).fillna("")
    return np.array([count_syllables(text) or np.nan for text in texts])


def count_syllables(text: str) -> int:
    """Roughly, from English or Russian spelling."""
    return sum(
        max(len(_SYLLABLE.findall(_SILENT_E.sub("", word))), 1)
        for word in re.findall(r"[\w']+", text.lower())
    )
