"""Every table of an evaluation, for one recipe's predictions."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from demeanor.core.prose import figure
from demeanor.encoders.encoder import Encoder
from demeanor.evaluation import categories, scales
from demeanor.evaluation.breakdowns import CurvePoint, Subgroup, more_would_help, subgroups
from demeanor.evaluation.categories import Labelling
from demeanor.evaluation.confounds import Confounds
from demeanor.evaluation.verdict import USEFUL, Verdict
from demeanor.stats.adjustment import adjust
from demeanor.stats.resampling import bounded, resampled_weights
from demeanor.study.codes import Categories, Scale
from demeanor.study.predictions import Predictions

Row = dict[str, Any]
_MEASURES = {Scale: scales, Categories: categories}
_CHECKING = (0, 0.1, 0.2, 0.3, 0.5)
# In standard deviations of the ratings.
_LARGE_OFFSET = 0.2


def judge(
    predictions: Predictions,
    confounds: Confounds,
    encoders: Sequence[Encoder] = (),
    without_words: Predictions | None = None,
    curve: Sequence[CurvePoint] = (),
) -> dict[str, pd.DataFrame]:
    """By the name of its file. `without_words` is from the same recipe and folds, with fewer `encoders`."""
    study, reads = predictions.study, [encoder.reads_words for encoder in encoders]
    labellings = [
        Labelling(predictions, at) for at, code in enumerate(study.codes) if isinstance(code.kind, Categories)
    ]
    confusion = [
        (each.name, each.labels[row], each.labels[column], count)
        for each in labellings
        for (row, column), count in np.ndenumerate(each.confusion)
    ]
    checking = [(each.name, share, each.after_checking(share)) for each in labellings for share in _CHECKING]
    return {
        "evaluation": pd.DataFrame(_rows(predictions, confounds, without_words)).assign(
            words="not tried" if not any(reads) else "used alone" if all(reads) else "used with the voice",
            more_would_help=[more_would_help(curve, name) for name in study.names],
        ),
        "learning_curve": pd.DataFrame(curve, columns=CurvePoint._fields),
        "confounds": pd.DataFrame(
            _explained(predictions, confounds), columns=["code", "confound", "counted", "explains"]
        ),
        "subgroups": pd.DataFrame(subgroups(predictions), columns=Subgroup._fields),
        "categories": pd.DataFrame([row for each in labellings for row in each.by_label(confounds)]),
        "confusion": pd.DataFrame(confusion, columns=["code", "label", "predicted", "n"]),
        "checking": pd.DataFrame(checking, columns=["code", "checked", "kappa"]),
    }


def _rows(predictions: Predictions, confounds: Confounds, without_words: Predictions | None) -> Iterator[Row]:
    study = predictions.study
    weights = resampled_weights(study.groups, study.seed)
    for index, code in enumerate(study.codes):
        measures, added = _MEASURES[type(code.kind)], np.array([np.nan])
        if without_words:
            voice = np.fmax(measures.agreement(without_words, index, weights), 0)
            added = measures.agreement(predictions, index, weights) - voice
        row = (
            {"code": code.name, "n": 0}
            | measures.judge(predictions, index, confounds)
            | bounded("words_added", added)
        )
        if row["verdict"] in (Verdict.AS_GOOD, Verdict.USEFUL):
            row["reason"] += "".join(_cautions(row, predictions, index))
        yield row


def _cautions(row: Row, predictions: Predictions, code: int) -> Iterator[str]:
    study = predictions.study
    if study.voices is not None:
        yield " The same voices recur throughout, so it was not tested on new people."
    if row.get("change_low", 1) < USEFUL:
        yield f" It is not shown to follow change within a person (r = {figure(row['change'])})."
    spread = np.nanstd(study.means[:, study.columns[code]])
    if (
        row.get("offset_low", 0) * row.get("offset_high", 0) > 0
        and abs(row["offset"]) > _LARGE_OFFSET * spread
    ):
        yield f" Its scores lie {figure(abs(row['offset']))} {'above' if row['offset'] > 0 else 'below'} the ratings."


def _explained(predictions: Predictions, confounds: Confounds) -> Iterator[tuple[str, str, bool, float]]:
    """The share of the ratings' variance that each confound explains alone, beyond what chance would."""
    study, variables = predictions.study, confounds.counted + confounds.others
    for code, columns in zip(study.names, study.columns, strict=True):
        target, rated = study.means[:, columns], ~np.isnan(study.means[:, columns.start])
        for name in dict.fromkeys(name for name, _ in variables):
            alone = adjust([variable for variable in variables if variable[0] == name], target, rated)
            left = np.square(target - alone.fitted(target))[rated].sum() / max(
                rated.sum() - alone.n_terms - 1, 1
            )
            total = target[rated].var(axis=0, ddof=1).sum()
            yield code, name, name in confounds.names, max(1 - left / total, 0) if total else np.nan
