"""A model beside the coders, on a code whose ratings are numbers."""

from typing import Any

import numpy as np

from demeanor.core.arrays import Floats, Ints, mean_of_known
from demeanor.core.prose import figure
from demeanor.evaluation.confounds import Confounds
from demeanor.evaluation.verdict import FEWEST_GROUPS, Evidence
from demeanor.stats.adjustment import adjust
from demeanor.stats.agreement import icc
from demeanor.stats.agreement.kappa import cohen_kappa, fleiss_kappa, label_counts
from demeanor.stats.metrics import correlation, weighted_accuracy
from demeanor.stats.resampling import Weights, bounded, resampled_weights, with_interval
from demeanor.study.coders import contrary, stray
from demeanor.study.predictions import Predictions

RELIABLE = 0.5
"""Below this ICC, the coders' mean is more noise than signal."""
_FEWEST_SHARED = 5
_MOST_CODERS = 20


def agreement(predictions: Predictions, code: int, weights: Weights) -> Floats:
    column = predictions.study.columns[code].start
    return correlation(predictions.scores[:, column], predictions.study.means[:, column], weights)


def judge(predictions: Predictions, code: int, confounds: Confounds) -> dict[str, Any]:
    """A row of evaluation.csv; docs/evaluation.md defines each column."""
    study, column = predictions.study, predictions.study.columns[code].start
    means, ratings, rated = study.means[:, column], study.ratings[:, code], ~np.isnan(study.means[:, column])
    scores, groups = np.where(rated, predictions.scores[:, column], np.nan), study.rated_groups()[code]
    weights = resampled_weights(study.groups, study.seed, among=rated)
    raw, benchmark = agreement(predictions, code, weights), ratings[:, ~stray(ratings)]
    coder, model = _against_the_rest(benchmark, scores, weights)

    adjustment = adjust(confounds.counted, means[:, None], rated)
    expected, own = adjustment.fitted(means), scores - adjustment.fitted(scores)
    fewer = resampled_weights(study.groups, study.seed, among=rated, fitted=adjustment.n_terms / rated.sum())
    adjusted = correlation(own, means - expected, fewer)
    adjusted_coder, adjusted_model = _against_the_rest(benchmark - expected[:, None], own, fewer)
    # Held-out scores that know nothing correlate below zero, which would be too easy to beat.
    baseline = np.fmax(
        correlation(confounds.baseline(means[:, None], predictions.folds)[:, 0], means, weights), 0
    )

    absolute, consistent, double_coded = (
        icc(ratings),
        icc(ratings, kind="consistency"),
        study.rated_groups(2)[code],
    )
    reliability = consistent.average if double_coded >= FEWEST_GROUPS else consistent.average_interval[1]
    unreliable = f"Even the coders' mean has a reliability of only {figure(consistent.average)}"
    evidence = Evidence(
        "correlation",
        groups,
        double_coded,
        agreement=with_interval(raw),
        adjusted=with_interval(adjusted),
        confounds=adjustment.names,
        difference=with_interval(model - coder),
        adjusted_difference=with_interval(adjusted_model - adjusted_coder),
        disagreement=unreliable if reliability < RELIABLE else "",
        contrary=[name for name, against in zip(study.coders, contrary(ratings), strict=False) if against],
    )
    low, high, _ = predictions.calibrated[:, rated, column]
    truth, predicted = (side[:, column] for side in predictions.classes())
    return {
        "code": study.names[code],
        "n": int(rated.sum()),
        **evidence.verdict(),
        **bounded("correlation", raw),
        **bounded("adjusted", adjusted),
        "mean_error": float(np.nanmean(np.abs(scores - means))),
        **bounded("offset", (weights @ np.nan_to_num(scores - means)) / (weights @ rated)),
        "accuracy": float(weighted_accuracy(truth, predicted)),
        **(_two_classes(ratings, predicted, weights) if study.binary[column] else {}),
        "coders": int((~np.isnan(ratings)).any(axis=0).sum()),
        "coder_icc": absolute.single,
        "coder_icc_form": absolute.form,
        "icc_with_model": icc(
            np.column_stack([ratings, predicted if study.binary[column] else scores])
        ).single,
        "coders_worth": _worth(raw[0], consistent.single, consistent.average),
        "coder_vs_rest": float(coder[0]),
        "model_vs_rest": float(model[0]),
        **bounded("difference", model - coder),
        **bounded("adjusted_difference", adjusted_model - adjusted_coder),
        "baseline": float(baseline[0]),
        **bounded("over_baseline", raw - baseline),
        **bounded("change", _change(scores, means, study.people, study.groups, study.seed)),
        "coverage": float(np.mean((low <= means[rated]) & (means[rated] <= high))),
    }


def _against_the_rest(ratings: Floats, scores: Floats, weights: Weights) -> tuple[Floats, Floats]:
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


def _two_classes(ratings: Floats, predicted: Floats, weights: Weights) -> dict[str, float]:
    counts = label_counts(ratings, 2)
    kappa = cohen_kappa(label_counts(predicted[:, None], 2), counts, weights)
    return bounded("kappa", kappa) | {"coder_kappa": float(fleiss_kappa(counts, weights)[0])}


def _worth(correlation: float, single: float, average: float) -> float:
    """How many coders' mean would follow the true values as closely as the model does, by Spearman and Brown."""
    if not (0 < single < 1 and correlation >= 0):
        return np.nan
    reliability = correlation**2 / average
    return min(reliability * (1 - single) / (single * max(1 - reliability, 1e-9)), _MOST_CODERS)


def _change(scores: Floats, means: Floats, people: Ints | None, groups: Ints, seed: int) -> Floats:
    """The correlation of departures from each person's own mean, among those rated more than once."""
    rated = ~np.isnan(means)
    if people is None:
        return np.array([np.nan])
    counts = np.bincount(people, rated)[people]
    if len(np.unique(people[recurring := rated & (counts > 1)])) < _FEWEST_SHARED:
        return np.array([np.nan])
    departures = (
        np.where(recurring, side - np.bincount(people, np.nan_to_num(side))[people] / counts.clip(1), np.nan)
        for side in (scores, means)
    )
    return correlation(next(departures), next(departures), resampled_weights(groups, seed, among=recurring))
