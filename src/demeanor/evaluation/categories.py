"""A model beside the coders, on a code whose values are categories."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from demeanor.core.arrays import Bools, Floats
from demeanor.core.prose import figure
from demeanor.evaluation.confounds import Confounds
from demeanor.evaluation.verdict import FEWEST_GROUPS, Evidence
from demeanor.stats.adjustment import adjust
from demeanor.stats.agreement import icc
from demeanor.stats.agreement.kappa import cohen_kappa, fleiss_kappa, label_counts, one_against_rest, shares
from demeanor.stats.resampling import Weights, bounded, resampled_weights, with_interval
from demeanor.study.codes import Categories
from demeanor.study.predictions import Predictions

RELIABLE = 0.2
"""Below this kappa, the coders hardly agree beyond chance."""
CHECKED = 0.2
"""The share of the least sure turns whose checking evaluation.csv reports."""
Row = dict[str, Any]


def agreement(predictions: Predictions, code: int, weights: Weights) -> Floats:
    labelling = Labelling(predictions, code)
    return cohen_kappa(labelling.given, labelling.counts, weights)


def judge(predictions: Predictions, code: int, confounds: Confounds) -> Row:
    """A row of evaluation.csv; docs/turn-codes.md defines each column."""
    labelling, study = Labelling(predictions, code), predictions.study
    rows, ones = pd.DataFrame(labelling.accuracies()), np.ones(len(study))
    guessed = np.eye(len(labelling.labels))[
        confounds.baseline(labelling.wanted, predictions.folds).argmax(axis=1)
    ]
    return labelling.verdict(labelling.given, labelling.counts, confounds, labelling.rated) | {
        "n": int(labelling.rated.sum()),
        "coders": int((~np.isnan(study.ratings[:, code])).any(axis=0).sum()),
        "macro_f1": rows["f1"].mean(),
        "accuracy": rows["recall"].mean(),
        "baseline": float(np.fmax(cohen_kappa(guessed, labelling.counts, ones), 0)),
        "kappa_after_checking": labelling.after_checking(CHECKED),
        "count_icc": rows["count_icc"].mean(),
    }


@dataclass(eq=False)
class Labelling:
    """One code's labels from the coders and from the model, each as counts of shape (subjects, labels)."""

    predictions: Predictions
    code: int

    def __post_init__(self) -> None:
        study = self.study = self.predictions.study
        kind, columns = study.codes[self.code].kind, study.columns[self.code]
        assert isinstance(kind, Categories)
        self.name, self.labels, self.wanted = study.names[self.code], kind.labels, study.means[:, columns]
        self.counts = label_counts(study.ratings[:, self.code], kind.width)
        self.rated: Bools = self.counts.sum(axis=1) > 0
        self.given = np.eye(kind.width)[self.predictions.labels(self.code)] * self.rated[:, None]
        self.probabilities = self.predictions.scores[:, columns] * self.rated[:, None]
        self.sureness = np.sum(self.given * self.probabilities, axis=1)

    def verdict(self, given: Floats, counts: Floats, confounds: Confounds, shown: Bools) -> Row:
        """Only groups in which something is `shown` count as rated."""
        study, rated, double = self.study, self.rated, counts.sum(axis=1) > 1
        weights, among_coders = (
            resampled_weights(study.groups, study.seed, among=rows) for rows in (rated, double)
        )
        # What the confounds alone would have two coders, or a coder and the model, agree on.
        adjustment = adjust(confounds.counted, shares(counts), rated)
        theirs, ours = (shares(adjustment.fitted(side).clip(0)) for side in (shares(counts), given))
        chances = np.sum(theirs * ours, axis=1), np.sum(theirs * theirs, axis=1)
        raw, adjusted = (cohen_kappa(given, counts, weights, chance) for chance in (None, chances[0]))
        coder, adjusted_coder = (fleiss_kappa(counts, among_coders, chance) for chance in (None, chances[1]))
        model, adjusted_model = (
            cohen_kappa(given * double[:, None], counts, among_coders, c) for c in (None, chances[0])
        )
        double_coded = len(np.unique(study.groups[double & shown]))
        reliability = coder[0] if double_coded >= FEWEST_GROUPS else with_interval(coder).high
        evidence = Evidence(
            "kappa",
            len(np.unique(study.groups[shown])),
            double_coded,
            agreement=with_interval(raw),
            adjusted=with_interval(adjusted),
            confounds=adjustment.names,
            difference=with_interval(model - coder),
            adjusted_difference=with_interval(adjusted_model - adjusted_coder),
            disagreement=f"Two coders agree at a kappa of only {figure(coder[0])}"
            if reliability < RELIABLE
            else "",
        )
        figures = bounded("kappa", raw) | bounded("adjusted", adjusted) | {"coder_kappa": float(coder[0])}
        differences = bounded("difference", model - coder) | bounded(
            "adjusted_difference", adjusted_model - adjusted_coder
        )
        return {"code": self.name, **evidence.verdict(), **figures, **differences}

    def by_label(self, confounds: Confounds) -> Iterator[Row]:
        """The rows of categories.csv: each label against the rest."""
        for index, row in enumerate(self.accuracies()):
            given, counts = (one_against_rest(side, index) for side in (self.given, self.counts))
            yield {"code": self.name} | row | self.verdict(given, counts, confounds, counts[:, 0] > 0)

    @cached_property
    def confusion(self) -> Floats:
        """The coders' labels down, and the model's across. A turn's coders share it."""
        return np.asarray(shares(self.counts).T @ self.given)

    def accuracies(self) -> Iterator[Row]:
        """How each label is found, turn by turn and in each speaker's count for a recording."""
        speakers = pd.factorize(pd.Series([f"{s.conversation.id}/{s.speaker}" for s in self.study.subjects]))[
            0
        ]
        totals = np.stack(
            [
                pd.DataFrame(side).groupby(speakers).sum()
                for side in (shares(self.counts), self.probabilities)
            ],
            2,
        )
        totals = totals[totals.any(axis=(1, 2))]
        for index, label in enumerate(self.labels):
            hits, wanted, given = (
                self.confusion[index, index],
                self.confusion[index].sum(),
                self.confusion[:, index].sum(),
            )
            with np.errstate(invalid="ignore", divide="ignore"):
                row = {
                    "precision": hits / given,
                    "recall": hits / wanted,
                    "f1": 2 * hits / (wanted + given),
                    "count_ratio": totals[:, index, 1].sum() / wanted,
                }
            counts = {"count_icc": totals[:, index], "share_icc": totals[:, index] / totals.sum(axis=1)}
            yield {"label": label, "n": round(wanted), **row} | {
                name: icc(each).single for name, each in counts.items()
            }

    def after_checking(self, share: float) -> float:
        """Kappa, if this share of the least sure turns were given the coder's own label."""
        rows = np.flatnonzero(self.rated)
        checked = rows[np.argsort(self.sureness[rows], kind="stable")[: round(share * len(rows))]]
        given, counts = self.given.copy(), self.counts.copy()
        given[checked] = counts[checked] = np.eye(len(self.labels))[self.counts[checked].argmax(axis=1)]
        return float(cohen_kappa(given, counts, np.ones(len(counts))))
