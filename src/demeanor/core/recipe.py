"""The one interface between primitives and codes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import ClassVar, Protocol

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.frames import Frames
from demeanor.core.study import Study
from demeanor.core.subject import Subject

_COURSE_SECONDS = 10


class Model(ABC):
    """What a recipe learned. A frozen dataclass of arrays, networks and plain values, so it can be saved."""

    @property
    @abstractmethod
    def encoders(self) -> tuple[str, ...]:
        """The primitives that it reads."""

    @abstractmethod
    def predict(self, subjects: Sequence[Subject]) -> Floats:
        """Scores on the ratings' scale, shape (subjects, codes). No subject's score depends on another's."""

    def course(self, subject: Subject) -> Frames:
        """How each stretch of the subject's speech scores, a column per code: here, each 10 s on its own."""
        starts = np.unique(subject.speech.start // _COURSE_SECONDS) * _COURSE_SECONDS
        stretches = [replace(subject, start=start, end=start + _COURSE_SECONDS) for start in starts]
        bounds = np.array([stretch.speech.pairs.ravel()[[0, -1]] for stretch in stretches])
        return Frames(self.predict(stretches), bounds[:, 0], bounds[:, 1], ())


class Recipe(ABC):
    """Settings only. A frozen dataclass."""

    description: ClassVar[str]
    """For a methods section: "Scores came from ..."."""

    @property
    @abstractmethod
    def encoders(self) -> tuple[str, ...]:
        """The primitives that it needs."""

    @property
    def trains_networks(self) -> bool:
        """Whether fitting needs torch, and minutes rather than seconds."""
        return False

    @abstractmethod
    def fit(self, study: Study) -> Model: ...


class _Reader(Protocol):
    @property
    def encoders(self) -> tuple[str, ...]: ...


def encoders_of(readers: Iterable[_Reader]) -> tuple[str, ...]:
    """The primitives that any of some recipes, models or views reads, each once."""
    return tuple(dict.fromkeys(name for reader in readers for name in reader.encoders))
