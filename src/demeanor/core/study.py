"""Rated subjects: what a recipe learns from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.subject import Subject


@dataclass(frozen=True, eq=False)
class Study:
    """`ratings` has shape (subjects, codes, raters), NaN where there is none.

    Subjects who share a number in `groups` (a couple, a therapist) are never split between folds.
    """

    subjects: tuple[Subject, ...]
    codes: tuple[str, ...]
    ratings: Floats
    groups: Ints

    def __len__(self) -> int:
        return len(self.subjects)

    def __getitem__(self, rows: Bools | Ints) -> "Study":
        return Study(
            tuple(self.subjects[row] for row in np.arange(len(self))[rows]),
            self.codes,
            self.ratings[rows],
            self.groups[rows],
        )

    @cached_property
    def means(self) -> Floats:
        """The raters' mean, shape (subjects, codes); NaN where nobody rated."""
        return mean_of_known(self.ratings, axis=2)

    @property
    def limits(self) -> Floats:
        """Each code's lowest and highest rating, shape (2, codes)."""
        return np.array([extreme.reduce(self.ratings, axis=(0, 2)) for extreme in (np.fmin, np.fmax)])

    def attribute(self, name: str) -> NDArray[np.str_]:
        return np.array([subject.attributes.get(name, "") for subject in self.subjects])

    def numbers(self, name: str) -> Floats | None:
        """An attribute as numbers, NaN where it is blank; None if it is not numeric."""
        try:
            return np.array([float(text or "nan") for text in self.attribute(name)])
        except ValueError:
            return None

    @property
    def two_classes(self) -> bool:
        """Whether every rating is 0 or 1."""
        return bool(np.isin(self.ratings[~np.isnan(self.ratings)], (0, 1)).all())


def mean_of_known(values: Floats, *, axis: int) -> Floats:
    """The mean without NaNs; quietly NaN where there is nothing else."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(values, axis=axis) / np.sum(~np.isnan(values), axis=axis))
