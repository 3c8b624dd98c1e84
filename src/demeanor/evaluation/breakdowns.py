"""Where a model does well or badly, and whether more ratings would help it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from demeanor.core.arrays import mean_of_known
from demeanor.core.progress import progress
from demeanor.stats.folds import assign_folds
from demeanor.stats.metrics import correlation
from demeanor.stats.resampling import resampled_weights, with_interval
from demeanor.study.predictions import Predictions
from demeanor.study.study import Study

_ENOUGH_TO_SCORE = 500
_FEWEST_GROUPS = 4
_MOST_CATEGORIES, _MOST_NAMES, _FEWEST_CASES = 8, 20, 3
# A gain in correlation this large, from half of the ratings to all, suggests that more would help too.
_STILL_RISING = 0.02


class CurvePoint(NamedTuple):
    code: str
    rated: int
    correlation: float
    correlation_low: float
    correlation_high: float


class Subgroup(NamedTuple):
    """`bias` is the mean of score minus rating."""

    code: str
    attribute: str
    subgroup: str
    n: int
    correlation: float
    mean_error: float
    bias: float


def learning_curve(refit: Callable[..., Predictions] | None, predictions: Predictions) -> list[CurvePoint]:
    """The held-out correlation if only a quarter, a half or three quarters of the groups had been rated.

    Each quarter is scored by a model of the next one, two or three. In a large study one quarter is enough.
    """
    study = predictions.study
    if refit is None:
        return []
    quarters = assign_folds(study.groups, 4, study.seed)
    scored = range(4 if len(study) < 4 * _ENOUGH_TO_SCORE else 1)
    counts = [
        count
        for count in (1, 2, 3)
        if study.scales and count * len(np.unique(study.groups)) >= 4 * _FEWEST_GROUPS
    ]
    steps = [
        (count / 4, refit(quarters, {q: (quarters - q - 1) % 4 < count for q in scored}).scores)
        for count in progress(counts, "Learning curve")
    ]
    # The last point is for the same subjects as the others.
    steps.append((1, np.where(np.isin(quarters, scored)[:, None], predictions.scores, np.nan)))
    weights = resampled_weights(study.groups, study.seed)
    return [
        CurvePoint(
            name,
            round(share * np.sum(~np.isnan(study.means[:, column]))),
            *with_interval(correlation(scores[:, column], study.means[:, column], weights)),
        )
        for name, column in study.scales.items()
        for share, scores in steps
    ]


def more_would_help(curve: Sequence[CurvePoint], code: str) -> str:
    """ "probably", "little", "unknown" for a code that is not learned at all, or blank without a curve."""
    points = [point for point in curve if point.code == code]
    if len(points) < 3:
        return ""
    if not points[-1].correlation_low > 0:
        return "unknown"
    half, most, whole = (point.correlation for point in points[-3:])
    return "probably" if whole - half > _STILL_RISING and whole >= most else "little"


def subgroups(predictions: Predictions) -> Iterator[Subgroup]:
    study = predictions.study
    errors = predictions.scores - study.means
    for attribute, labels in _partitions(study):
        for label in np.unique(labels[labels != ""]):
            rows = labels == label
            for code, index in study.scales.items():
                missed = errors[rows, index]
                yield Subgroup(
                    code,
                    attribute,
                    str(label),
                    int(np.sum(~np.isnan(missed))),
                    float(correlation(predictions.scores[rows, index], study.means[rows, index])),
                    float(mean_of_known(np.abs(missed), axis=0)),
                    float(mean_of_known(missed, axis=0)),
                )


def _partitions(study: Study) -> Iterator[tuple[str, np.ndarray]]:
    """By role and by each attribute. One with many numbers is cut at its median, and rare names are pooled."""
    columns = {"speaker": np.array([subject.speaker for subject in study.subjects])}
    columns |= {name: study.attribute(name) for name in study.subjects[0].attributes}
    for name, labels in columns.items():
        count = len(set(labels) - {""})
        if 1 < count <= _MOST_CATEGORIES:
            yield name, labels
        elif count > 1 and name != "speaker" and (numbers := study.numbers(name)) is not None:
            cut = np.nanmedian(numbers)
            yield name, np.select([numbers <= cut, numbers > cut], [f"up to {cut:g}", f"over {cut:g}"], "")
        elif count > 1:
            commonest = Counter(labels[labels != ""]).most_common(_MOST_NAMES)
            common = [label for label, cases in commonest if cases >= _FEWEST_CASES]
            rest = count - len(common)
            yield name, np.where(np.isin(labels, ["", *common]) | (rest == 1), labels, f"{rest} rarer values")
