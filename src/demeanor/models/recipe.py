"""The one interface between primitives and codes."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.components import Citation
from demeanor.core.frames import Frames
from demeanor.core.stored import Stored
from demeanor.core.subject import Subject
from demeanor.study.study import Study
from demeanor.study.views import Pooled, View

_COURSE_SECONDS = 10


class Model(Stored, ABC):
    """What a recipe learned. To be saved, it is a dataclass that declares its `kind`: see `Stored`."""

    @property
    @abstractmethod
    def encoders(self) -> tuple[str, ...]:
        """The primitives that it reads."""

    @abstractmethod
    def predict(self, subjects: Sequence[Subject]) -> Floats:
        """Scores on the ratings' scale, laid out as the study's `means`. No subject's score depends on another's."""

    @property
    def summaries(self) -> tuple[View, ...]:
        """Views of a whole speaker, by which a new one is told to be unlike those that it learned from."""
        return tuple(Pooled(encoder, ("mean",)) for encoder in self.encoders)

    def course(self, subject: Subject) -> Frames:
        """How each stretch of the subject's speech scores, a column per code: here, each 10 s on its own."""
        starts = np.unique(subject.speech.start // _COURSE_SECONDS) * _COURSE_SECONDS
        stretches = [replace(subject, start=start, end=start + _COURSE_SECONDS) for start in starts]
        bounds = np.array([stretch.speech.pairs.ravel()[[0, -1]] for stretch in stretches])
        return Frames(self.predict(stretches), bounds[:, 0], bounds[:, 1], ())


class Recipe(ABC):
    """Settings only. What is learned goes into the model that `fit` returns."""

    name = ""
    version = 1
    description = "a model of the authors' own"
    """For a methods section: "Scores came from ..."."""
    citation: Citation | None = None

    @property
    @abstractmethod
    def encoders(self) -> tuple[str, ...]:
        """The primitives that it needs."""

    @property
    def trains_networks(self) -> bool:
        """Whether fitting needs torch, and minutes rather than seconds."""
        return False

    @property
    def steady(self) -> bool:
        """Whether it wants the study's `altered_pairs`."""
        return False

    @abstractmethod
    def fit(self, study: Study) -> Model: ...

    def with_encoder(self, encoder: str) -> "Recipe":
        """A recipe with one encoder swaps it, and one that chooses among several gains it."""
        return replace(self, encoder=encoder)  # type: ignore[type-var]

    def without(self, encoders: Collection[str]) -> "Recipe":
        """A recipe that chooses among several encoders does without these. Any other stays as it is."""
        return self

    def for_unit(self, unit: str) -> "Recipe":
        """With only what it would use for codes about this unit."""
        return self

    def as_published(self) -> "Recipe":
        return self


class _Reader(Protocol):
    @property
    def encoders(self) -> tuple[str, ...]: ...


def encoders_of(readers: Iterable[_Reader]) -> tuple[str, ...]:
    """The primitives that any of some recipes, models or views reads, each once."""
    return tuple(dict.fromkeys(name for reader in readers for name in reader.encoders))
