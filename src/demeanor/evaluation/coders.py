"""How well coders agree on categories: turn by turn, and second by second."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats, mean_of_known
from demeanor.stats.agreement.kappa import (
    cohen_kappa,
    fleiss_kappa,
    label_counts,
    nominal_alpha,
    one_against_rest,
)
from demeanor.stats.resampling import Weights, bounded, resampled_weights
from demeanor.study.turns import NONE, ask_if_often, code_turns, lasting, marked_turns

Row = dict[str, Any]
_WHO = ["recording", "speaker"]


def label_agreement(
    rows: pd.DataFrame, categories: Mapping[str, tuple[str, ...]], uncoded: str | None
) -> Iterator[tuple[Row, list[Row], list[Row]]]:
    """For each code: its row of agreement.csv, and those of categories.csv and confusion.csv. `rows` have a `group`."""
    for name, marked in rows.groupby("code", sort=False):
        code, groups = str(name), marked.groupby("recording")["group"].first()
        if marked["start"].isna().any():
            yield _figures(
                code, categories[code], marked.pivot(index=_WHO, columns="rater", values="value"), groups
            )
            continue
        marked = marked.assign(voice=marked["speaker"])
        coded = code_turns(marked, marked_turns(marked), {code: categories[code]}, uncoded or "skip")
        for part, labels in coded.categories.items():
            matrix = coded.rows[coded.rows["code"] == part].pivot(
                index=["recording", "turn"], columns="rater", values="value"
            )
            if uncoded is None:
                present = matrix.notna().groupby("recording").transform("any")
                twice = present.sum(axis=1) > 1
                ask_if_often(
                    float(
                        (present & matrix.isna())[twice].to_numpy().sum()
                        / max(present[twice].to_numpy().sum(), 1)
                    )
                )
            timed = (
                marked
                if part == code
                else marked[marked["value"] == categories[code].index(labels[0])].assign(value=0.0)
            )
            blank = labels.index(NONE) if NONE in labels and (uncoded == NONE or part != code) else np.nan
            yield _figures(part, labels, matrix, groups, _by_time(timed, blank))


def _figures(
    code: str,
    labels: tuple[str, ...],
    matrix: pd.DataFrame,
    groups: "pd.Series[str]",
    timed: pd.DataFrame | None = None,
) -> tuple[Row, list[Row], list[Row]]:
    each = [label_counts(column[:, None], len(labels)) for column in matrix.to_numpy().T]
    counts, weights = np.sum(each, axis=0), _weights(matrix, groups)

    def measures(merged: Any) -> Row:
        pairs = [
            cohen_kappa(merged(a), merged(b), weights) for a, b in combinations(each, 2) if np.any(a.T @ b)
        ]
        row = bounded("kappa", mean_of_known(np.array(pairs or [np.full(1, np.nan)]), axis=0))
        row |= bounded("fleiss_kappa", fleiss_kappa(merged(counts), weights))
        row |= bounded("alpha", nominal_alpha(merged(counts), weights))
        if timed is not None and len(timed):
            seconds = replace(
                _weights(timed, groups), sizes=timed.index.get_level_values("seconds").to_numpy()
            )
            row |= bounded(
                "kappa_by_time", fleiss_kappa(merged(label_counts(timed.to_numpy(), len(labels))), seconds)
            )
        return row

    shared = counts.sum(axis=1) > 1
    whole = {"code": code, "n": len(matrix), "n_shared": int(shared.sum()), "raters": matrix.shape[1]}
    by_label = [
        {"code": code, "label": label, "n": round(float(np.sum(counts[:, at] / counts.sum(axis=1).clip(1))))}
        | measures(lambda c, at=at: one_against_rest(c, at))
        for at, label in enumerate(labels)
    ]
    # Krippendorff's coincidences: each pair of coders in both orders, with each label counting once.
    share = counts[shared] / (counts[shared].sum(axis=1, keepdims=True) - 1)
    coincidences = share.T @ counts[shared] - np.diag(share.sum(axis=0))
    confusion = [
        {"code": code, "label": labels[a], "other": labels[b], "n": n}
        for (a, b), n in np.ndenumerate(coincidences)
    ]
    return whole | measures(lambda c: c), by_label, confusion


def _weights(matrix: pd.DataFrame, groups: "pd.Series[str]") -> Weights:
    owners = pd.factorize(groups[matrix.index.get_level_values("recording")])[0]
    return resampled_weights(owners, among=matrix.count(axis=1).to_numpy() > 1)


def _by_time(rows: pd.DataFrame, blank: float) -> pd.DataFrame:
    """Each coder's label between every two moments at which anyone's changes. `blank` is for where they have none."""
    parts, rows = [], rows.assign(end=lasting(rows)).sort_values("start")
    for (recording, _), own in rows[rows.groupby("recording")["rater"].transform("nunique") > 1].groupby(
        _WHO
    ):
        cuts = np.unique(own[["start", "end"]])
        labels: dict[Any, Floats] = {}
        for rater, marks in own.groupby("rater"):
            latest = np.searchsorted(marks["start"], cuts[:-1], side="right") - 1
            inside = (latest >= 0) & (marks["end"].to_numpy()[latest] > cuts[:-1])
            labels[rater] = np.where(inside, marks["value"].to_numpy()[latest], blank)
        index = pd.MultiIndex.from_product([[recording], np.diff(cuts)], names=["recording", "seconds"])
        parts.append(pd.DataFrame(labels, index))
    return pd.concat(parts) if parts else pd.DataFrame()
