"""How far each code can be trusted, beside the human coders."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from demeanor.core.arrays import Floats, mean_of_known
from demeanor.core.conversation import Status
from demeanor.evaluation.intervals import coverage
from demeanor.stats.agreement import icc
from demeanor.stats.metrics import correlation, resampled_weights, weighted_accuracy, with_interval
from demeanor.study.predictions import Predictions
from demeanor.study.study import Study

USEFUL_CORRELATION = 0.3
"""The bottom of the 95% interval of the model's correlation with the raters' mean must reach this."""
CODER_MARGIN = 0.05
"""And for "as good as a coder", the model must be shown to trail a coder by less than this."""
_FEWEST_SHARED = 5
# With fewer rated groups, a score's interval is the whole scale.
_FEWEST_GROUPS = 9
# With fewer groups that two coders rated, the bootstrap understates the doubt about the coders.
_FEWEST_DOUBLE_CODED = 20


class Verdict(StrEnum):
    AS_GOOD = "as good as a coder"
    USEFUL = "useful with checking"
    NOT_YET = Status.UNRELIABLE.value


class Figures(NamedTuple):
    """A row of evaluation.csv; docs/evaluation.md defines each. `_low` and `_high` bound a 95% interval."""

    code: str
    n: int
    verdict: str
    correlation: float
    correlation_low: float
    correlation_high: float
    mean_error: float
    accuracy: float
    coder_icc: float
    coder_icc_form: str
    coder_vs_rest: float
    model_vs_rest: float
    difference: float
    difference_low: float
    difference_high: float
    baseline: float
    over_baseline: float
    over_baseline_low: float
    over_baseline_high: float
    coverage: float


def judge(predictions: Predictions, baseline: Predictions) -> list[Figures]:
    """One row a code. `baseline` is what confounds alone predict, on the same folds."""
    study = predictions.study
    weights = resampled_weights(study.groups, study.seed)
    rated_classes, predicted_classes = predictions.classes()
    covered = coverage(predictions)
    rows = []
    for index, code in enumerate(study.names):
        means, scores = study.means[:, index], predictions.scores[:, index]
        with_mean = correlation(scores, means, weights)
        # Held-out scores that know nothing correlate below zero, which would be too easy to beat.
        confounded = np.fmax(correlation(baseline.scores[:, index], means, weights), 0)
        coder, model = _against_the_rest(study.ratings[:, index], scores, weights)
        agreement = icc(study.ratings[:, index])
        fit, difference = with_interval(with_mean), with_interval(model - coder)
        rows.append(
            Figures(
                code,
                int(np.sum(~np.isnan(means))),
                _verdict(fit[1], difference[1], _count_groups(study, index)).value,
                *fit,
                float(mean_of_known(np.abs(scores - means), axis=0)),
                float(weighted_accuracy(rated_classes[:, index], predicted_classes[:, index])),
                agreement.single,
                agreement.form,
                float(coder[0]),
                float(model[0]),
                *difference,
                float(confounded[0]),
                *with_interval(with_mean - confounded),
                float(covered[index]),
            )
        )
    return rows


def _against_the_rest(ratings: Floats, scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """A coder's correlation with the mean of the other coders, and the model's with that same mean.

    Each is averaged over the coders, by how much each rated. NaN if too little was rated twice.
    """
    totals, shares = np.zeros((2, len(weights))), np.zeros(len(weights))
    for coder, own in enumerate(ratings.T):
        rest = np.where(np.isnan(own), np.nan, mean_of_known(np.delete(ratings, coder, axis=1), axis=1))
        if (shared := np.sum(~np.isnan(rest))) >= _FEWEST_SHARED:
            pair = np.array([correlation(side, rest, weights) for side in (own, scores)])
            share = shared * np.isfinite(pair).all(axis=0)
            totals += np.nan_to_num(pair) * share
            shares += share
    coder_r, model_r = totals / np.where(shares, shares, np.nan)
    return coder_r, model_r


def _count_groups(study: Study, code: int) -> tuple[int, int]:
    """How many groups were rated on a code, and how many by two coders."""
    coders = np.sum(~np.isnan(study.ratings[:, code]), axis=1)
    return len(np.unique(study.groups[coders > 0])), len(np.unique(study.groups[coders > 1]))


def _verdict(correlation_low: float, difference_low: float, groups: tuple[int, int]) -> Verdict:
    rated, double_coded = groups
    if rated < _FEWEST_GROUPS or not correlation_low >= USEFUL_CORRELATION:
        return Verdict.NOT_YET
    equalled = double_coded >= _FEWEST_DOUBLE_CODED and difference_low > -CODER_MARGIN
    return Verdict.AS_GOOD if equalled else Verdict.USEFUL
