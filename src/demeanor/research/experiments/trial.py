"""One experiment's data, and the cross-validation of its arms, remembered fold by fold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.core.conversation import Problem
from demeanor.core.errors import StudyError
from demeanor.core.keys import key_of, source_key
from demeanor.encoders.encoder import Encoder, find_encoders
from demeanor.evaluation.protocols import Protocol
from demeanor.io.cache import Cache
from demeanor.io.networks import Network
from demeanor.listening.batch import Batch
from demeanor.models.cross_validation import cross_validate
from demeanor.models.recipe import Recipe
from demeanor.research.emotions import provenance
from demeanor.research.emotions.clips import labelled_clips, speakers_of
from demeanor.research.emotions.training import paper_network
from demeanor.research.experiments.catalogue import Arm, Emotions, Experiment
from demeanor.stats.folds import group_order
from demeanor.study.loading import assemble
from demeanor.study.predictions import Predictions
from demeanor.study.sheet import Sheet
from demeanor.study.study import Study

_FOLDS = 5


@dataclass(eq=False)
class Trial:
    experiment: Experiment
    batch: Batch
    sheet: Sheet
    weights: Sequence[Path]
    corpus: Path | None
    protocol: Protocol
    as_published: bool
    seed: int
    problems: list[Problem] = field(default_factory=list)

    def recipe(self, arm: Arm) -> Recipe:
        return arm.recipe.as_published() if self.as_published else arm.recipe

    def study(self, arm: Arm) -> Study:
        return self._studies[arm.emotions][0]

    def folds(self, arm: Arm) -> Ints:
        return self.protocol.folds(self.study(arm).groups, _FOLDS, self.seed)

    def predictions(self, arm: Arm) -> Predictions:
        """A fold that any experiment has already run on the same data is not run again."""
        (study, encoders), folds, recipe = self._studies[arm.emotions], self.folds(arm), self.recipe(arm)
        key = key_of(
            source_key(),
            self.seed,
            recipe,
            [encoder.fingerprint for encoder in encoders if encoder.name in recipe.encoders],
            [(s.conversation.content, s.speaker, list(s.speech)) for s in study.subjects],
            *(array.tolist() for array in (study.ratings, study.groups, folds)),
        )
        return cross_validate(recipe, study, folds, run=partial(self._remembered, key))

    def _remembered(self, key: str, task: Callable[[int], Floats], folds: Sequence[int]) -> Iterator[Floats]:
        cache = Cache.open()
        pending = [fold for fold in folds if cache.get(key_of(key, fold)) is None]
        results = self.batch.workers.folds(task, pending)
        for fold in folds:
            scores = next(results) if fold in pending else np.empty(0)
            yield np.array(cache.data(key_of(key, fold), scores.tolist))

    @cached_property
    def _studies(self) -> dict[Emotions, tuple[Study, tuple[Encoder, ...]]]:
        arms, ratings, studies = self.experiment.arms, self.sheet.read(), {}
        for emotions in sorted({arm.emotions for arm in arms}, reverse=True):
            names = [name for arm in arms if arm.emotions == emotions for name in arm.recipe.encoders]
            encoders = find_encoders(names, self.weights)
            if emotions != "given":
                network = self._control(emotions)
                encoders = tuple(replace(encoder, network=network) for encoder in encoders)
            study = replace(assemble(self.batch, ratings, encoders), seed=self.seed)
            self.problems = list(study.problems)
            studies[emotions] = self.protocol.study(study), encoders
        return studies

    def _control(self, emotions: Emotions) -> Network:
        if emotions == "random":
            from demeanor.training.paper_emotions import untrained

            return untrained(provenance.load("paper", self.weights)[0])
        if self.corpus is None:
            raise StudyError(
                "This experiment trains the emotion network again, on half of its speakers.",
                "Name the corpus that it was trained on with --corpus.",
            )
        clips = labelled_clips([self.corpus])
        half = group_order(speakers_of(clips).to_numpy()) % 2 == 0
        return paper_network(clips[half | (clips["part"] == "validation")], as_published=self.as_published)
