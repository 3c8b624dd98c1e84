"""The two numbers that are set after the tone network has been trained, on validation speakers."""

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import StudyError
from demeanor.encoders.tone import overall, softmax
from demeanor.io.networks import Network
from demeanor.research.emotions.evaluation import calm_seconds, leading_shares, timelines
from demeanor.stats.metrics import calibration_error

_IS_NEUTRAL = np.array(EMOTIONS) == "neutral"
_IS_NEGATIVE = np.isin(EMOTIONS, ("anger", "disgust", "fear", "sadness"))
# Shares of the seconds, with a margin for rooms that are harder than those checked.
_LEAST_NEUTRAL, _MOST_NEGATIVE = 0.9, 0.06


def neutral_bias(calm: pd.DataFrame, network: Network, *, least: float) -> float:
    """The least lean toward neutral at which calm speech sounds calm, with each corpus counting equally.

    Any more would hide real emotion, as training on calm corpora already makes a strange room sound neutral.
    """
    corpora = {name: _logits(calm_seconds(clips, network)) for name, clips in calm.groupby("corpus")}
    if silent := [str(name) for name, logits in corpora.items() if not len(logits)]:
        raise StudyError(
            f"No speech was found in the calm recordings of {silent[0]}.", "Check that they play."
        )
    for bias in np.arange(least, 4, 0.1):
        shares = np.mean([leading_shares(each + bias * _IS_NEUTRAL) for each in corpora.values()], axis=0)
        if shares[_IS_NEUTRAL] >= _LEAST_NEUTRAL and shares[_IS_NEGATIVE].max() <= _MOST_NEGATIVE:
            return round(float(bias), 1)
    raise StudyError(
        "The calm recordings do not sound calm at any setting.", "Listen to them, and choose others."
    )


def temperature(voted: pd.DataFrame, network: Network) -> float:
    """The one at which the leading class's probability best matches its share of listeners' votes."""
    logits = _logits(np.array([overall(frames) for frames in timelines(voted, network)]))
    heard, votes = ~np.isnan(logits[:, 0]), voted[list(EMOTIONS)].to_numpy(float)
    logits, votes = np.where(np.isnan(votes), -np.inf, logits)[heard], np.nan_to_num(votes)[heard]
    candidates = np.geomspace(0.5, 4, 30)
    errors = [calibration_error(softmax(logits / each), votes) for each in candidates]
    return round(float(candidates[np.argmin(errors)]), 2)


def _logits(probabilities: Floats) -> Floats:
    return np.asarray(np.log(probabilities.astype(float) + 1e-7))
