"""The bias toward neutral, which is set on validation speakers after the tone network has been trained."""

from dataclasses import replace

import numpy as np
import pandas as pd

from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import StudyError
from demeanor.core.frames import Frames
from demeanor.encoders.tone import NEUTRAL, PROBABILITIES, logits_in_context, network_rows, probabilities
from demeanor.io.networks import Network
from demeanor.research.emotions.clips import calm_speech

# Its mean probability, with a margin for rooms that are harder than those checked.
_LEAST_NEUTRAL = 0.8


def neutral_bias(calm: pd.DataFrame, network: Network, *, least: float) -> float:
    """The least at which each calm corpus sounds calm.

    Any more would hide real emotion, as training on calm corpora already makes a strange room sound neutral.
    """
    corpora = []
    for name, clips in calm.groupby("corpus"):
        voices = [network_rows(speech, network).select(PROBABILITIES) for speech in calm_speech(clips)]
        if not any(map(len, voices)):
            raise StudyError(
                f"No speech was found in the calm recordings of {name}.", "Check that they play."
            )
        corpora.append(list(filter(len, voices)))
    for bias in np.arange(least, 4, 0.1):
        if min(_mean_neutral(voices, bias) for voices in corpora) >= _LEAST_NEUTRAL:
            return round(float(bias), 1)
    raise StudyError(
        "The calm recordings do not sound calm at any setting.", "Listen to them, and choose others."
    )


def _mean_neutral(voices: list[Frames], bias: float) -> float:
    biased = (
        replace(logits, values=logits.values + bias * np.eye(len(EMOTIONS))[NEUTRAL]) for logits in voices
    )
    return float(probabilities(np.concatenate(list(map(logits_in_context, biased))))[:, NEUTRAL].mean())
