"""The first paper's recipes: networks that read a speaker's primitives in order."""

import zlib
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from demeanor.core.arrays import Floats, mean_of_known
from demeanor.core.citations import FIRST_PAPER
from demeanor.core.schedule import Schedule
from demeanor.core.stored import Stored
from demeanor.core.subject import Subject
from demeanor.io.networks import Network
from demeanor.models.recipe import Model, Recipe
from demeanor.study.study import Study

if TYPE_CHECKING:
    from demeanor.training import behaviour_networks

_UNTIL_CONVERGED = Schedule(epochs=300, rate=1e-3, batch=8, weight_decay=0.05)
_FROZEN_DEPTH = {f"er{depth}": depth for depth in range(4)}


@dataclass(frozen=True)
class Reading(Stored, kind="reading"):
    """How a subject becomes a sequence.

    `shuffled` destroys order, as a control. `relative` adds each row's departure from the speaker's mean.
    """

    encoder: str
    shuffled: bool = False
    relative: bool = False

    def __call__(self, subject: Subject) -> Floats:
        rows = subject.frames(self.encoder).values
        if self.relative and len(rows):
            rows = np.hstack([rows, rows - rows.mean(axis=0, dtype=np.float32)])
        return np.random.default_rng(zlib.crc32(rows.tobytes())).permutation(rows) if self.shuffled else rows


@dataclass(frozen=True, eq=False)
class SequenceModel(Model, kind="sequence"):
    reading: Reading
    network: Network
    two_classes: bool
    centre: Floats
    spread: Floats
    limits: Floats

    @property
    def encoders(self) -> tuple[str, ...]:
        return (self.reading.encoder,)

    def predict(self, subjects: Sequence[Subject]) -> Floats:
        outputs = np.zeros((len(subjects), len(self.centre)))
        for output, subject in zip(outputs, subjects, strict=True):
            if len(rows := self.reading(subject)):
                output[:] = self.network(rows.astype(np.float32))[0]
        scores = (1 + np.tanh(outputs / 2)) / 2 if self.two_classes else self.centre + self.spread * outputs
        return np.asarray(scores.clip(*self.limits))


@dataclass(frozen=True)
class SequenceRecipe(Recipe):
    reading: Reading
    schedule: Schedule = _UNTIL_CONVERGED
    published: bool = field(default=False, kw_only=True)

    citation = FIRST_PAPER

    @property
    def encoders(self) -> tuple[str, ...]:
        return (self.reading.encoder,)

    @property
    def trains_networks(self) -> bool:
        return True

    @property
    @abstractmethod
    def paper_schedule(self) -> Schedule: ...

    @abstractmethod
    def network(
        self, width: int, n_codes: int
    ) -> "behaviour_networks.Recurrent | behaviour_networks.ReducedContext": ...

    def with_encoder(self, encoder: str) -> "SequenceRecipe":
        return replace(self, reading=Reading(encoder))

    def as_published(self) -> "SequenceRecipe":
        return replace(self, schedule=self.paper_schedule, published=True)

    def fit(self, study: Study) -> SequenceModel:
        from demeanor.training.behaviour import train_behaviour

        study = study[np.array([len(self.reading(subject)) > 0 for subject in study.subjects])]
        targets, two_classes = study.means, bool(study.binary.all())
        centre = mean_of_known(targets, axis=0)
        spread = np.sqrt(mean_of_known(np.square(targets - centre), axis=0)) + 1e-9
        network = train_behaviour(
            self.network,
            lambda row: self.reading(study.subjects[row]),
            targets if two_classes else (targets - centre) / spread,
            study.groups,
            self.schedule,
            two_classes=two_classes,
            as_published=self.published,
            seed=study.seed,
        )
        return SequenceModel(self.reading, network, two_classes, centre, spread, study.limits)


@dataclass(frozen=True)
class Recurrent(SequenceRecipe):
    """B-BP on EC's decisions; E-BP_l on ER's layer l, learning the layers above it."""

    description = "a two-layer GRU over each second of a speaker's speech"

    @property
    def paper_schedule(self) -> Schedule:
        return Schedule(epochs=300, rate=1e-4 if self.reading.encoder == "ec" else 1e-5, batch=1)

    def network(self, width: int, n_codes: int) -> "behaviour_networks.Recurrent":
        from demeanor.training import behaviour_networks

        return behaviour_networks.Recurrent(width, n_codes, frozen=_FROZEN_DEPTH.get(self.reading.encoder, 4))


@dataclass(frozen=True)
class ReducedContext(SequenceRecipe):
    """Sees order only within a window, whose length grows with the `pools` after its four convolutions."""

    pools: tuple[int, ...] = (1, 1, 1, 1)
    description = "a convolutional network over windows of a speaker's speech"

    @property
    def paper_schedule(self) -> Schedule:
        return Schedule(epochs=350, rate=1e-4, batch=48)

    def network(self, width: int, n_codes: int) -> "behaviour_networks.ReducedContext":
        from demeanor.training import behaviour_networks

        return behaviour_networks.ReducedContext(
            width, n_codes, pools=self.pools, as_published=self.published
        )
