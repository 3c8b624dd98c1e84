"""A lab's codes: what kind of value each takes, and what it is about."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from demeanor.core.arrays import Floats, mean_of_known
from demeanor.core.stored import Stored
from demeanor.stats.agreement import rater_effects
from demeanor.stats.agreement.kappa import label_counts, shares


class Unit(StrEnum):
    RECORDING = "recording"
    SPEAKER = "speaker"
    STRETCH = "stretch"
    TURN = "turn"


@dataclass(frozen=True)
class Scale(Stored, kind="scale"):
    """Ratings that are numbers. Two classes, written 0 and 1, are a `binary` scale."""

    low: float
    high: float
    binary: bool = False
    width = 1
    """The columns that a model gives for it."""

    def consensus(self, ratings: Floats) -> Floats:
        """The coders' mean, shape (subjects, 1). Where they rated different subjects, without their leniency."""
        given = ~np.isnan(ratings)
        if not self.binary and (given != given.any(axis=1, keepdims=True))[:, given.any(axis=0)].any():
            leniency = np.where(given, rater_effects(ratings), np.nan)
            # The overall mean stays, so that where one coder rated nearly everyone, the scale is theirs.
            ratings = ratings - leniency + np.nanmean(mean_of_known(leniency, axis=1))
        return mean_of_known(ratings, axis=1)[:, None]


@dataclass(frozen=True)
class Categories(Stored, kind="categories"):
    """A rating is the index of one of the `labels`. A model gives the probability of each."""

    labels: tuple[str, ...]
    low, high, binary = 0, 1, True

    @property
    def width(self) -> int:
        return len(self.labels)

    def consensus(self, ratings: Floats) -> Floats:
        """The share of coders who gave each label, shape (subjects, labels).

        >>> Categories(("question", "other")).consensus(np.array([[0, 0, 1, 0], [1, np.nan, np.nan, np.nan]]))
        array([[0.75, 0.25],
               [0.  , 1.  ]])
        """
        counts = label_counts(ratings, self.width)
        return counts / np.where(counts.any(axis=1), counts.sum(axis=1), np.nan)[:, None]


@dataclass(frozen=True)
class Code(Stored, kind="code"):
    """`roles` are those for which it was rated, if the speakers had roles."""

    name: str
    kind: Scale | Categories
    unit: str = Unit.SPEAKER
    roles: tuple[str, ...] = ()


def columns_of(codes: tuple[Code, ...]) -> list[slice]:
    """Where each code lies in a row of a model's outputs."""
    ends = np.cumsum([code.kind.width for code in codes]).tolist()
    return [slice(end - code.kind.width, end) for code, end in zip(codes, ends, strict=True)]


def as_probabilities(scores: Floats, codes: tuple[Code, ...]) -> Floats:
    """With each categorical code's columns summing to one, which a recipe that knows no categories leaves undone."""
    parts = [scores[:, columns] for columns in columns_of(codes)]
    return np.hstack(
        [
            shares(part.clip(1e-6)) if isinstance(code.kind, Categories) else part
            for code, part in zip(codes, parts, strict=True)
        ]
    )
