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
from demeanor.encoders.encoder import find_encoders
from demeanor.evaluation.protocols import Protocol
from demeanor.io.atomic import read_checked, write_checked
from demeanor.io.cache import Cache
from demeanor.io.networks import Network
from demeanor.listening.batch import Batch
from demeanor.models.cross_validation import cross_validate
from demeanor.models.neighbours import Neighbours
from demeanor.models.recipe import Recipe
from demeanor.research.emotions import provenance
from demeanor.research.emotions.clips import checkpoint, labelled_clips, readable, speakers_of
from demeanor.research.emotions.paper import paper_network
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
    _recipes: dict[Arm, Recipe] = field(default_factory=dict)

    def recipe(self, arm: Arm) -> Recipe:
        """The papers' protocols score only the extremes, but learn a space once, from everyone's unrated speech."""
        if arm not in self._recipes:
            recipe = arm.recipe.as_published() if self.as_published else arm.recipe
            if isinstance(recipe, Neighbours) and self.protocol.extremes:
                recipe = replace(recipe, space=recipe.learn_space(self._studies[arm.emotions].subjects))
            self._recipes[arm] = recipe
        return self._recipes[arm]

    def study(self, arm: Arm) -> Study:
        return self._scored[arm.emotions]

    def folds(self, arm: Arm) -> Ints:
        return self.protocol.folds(self.study(arm).groups, _FOLDS, self.seed)

    def predictions(self, arm: Arm) -> Predictions:
        """A fold that any experiment has already run on the same data is not run again."""
        study, folds, recipe = self.study(arm), self.folds(arm), self.recipe(arm)
        key = key_of(
            source_key(),
            self.seed,
            recipe,
            [encoder.fingerprint for encoder in study.encoders if encoder.name in recipe.encoders],
            [
                (s.conversation.content, s.speaker, list(s.speech))
                for s in self._studies[arm.emotions].subjects
            ],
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
    def _scored(self) -> dict[Emotions, Study]:
        return {emotions: self.protocol.study(study) for emotions, study in self._studies.items()}

    @cached_property
    def _studies(self) -> dict[Emotions, Study]:
        arms, ratings, studies = self.experiment.arms, self.sheet.read(), {}
        for emotions in sorted({arm.emotions for arm in arms}, reverse=True):
            names = [name for arm in arms if arm.emotions == emotions for name in arm.recipe.encoders]
            encoders = find_encoders(names, self.weights)
            if emotions != "given":
                network = self._control(emotions)
                encoders = tuple(replace(encoder, network=network) for encoder in encoders)
            study = replace(assemble(self.batch, ratings, encoders), seed=self.seed)
            self.problems = list(study.problems)
            if others := [name for name in study.names if name not in study.scales]:
                raise StudyError(
                    f"The papers' experiments need ratings on a scale, and {others[0]!r} has categories.",
                    "Choose other codes with --codes.",
                )
            studies[emotions] = study
        return studies

    def _control(self, emotions: Emotions) -> Network:
        if emotions == "random":
            from demeanor.training.emotion_classifiers import untrained

            return untrained(provenance.load("paper", self.weights)[0])
        if self.corpus is None:
            raise StudyError(
                "This experiment trains the emotion network, on all of a corpus's speakers and on half of them.",
                "Name an emotion corpus with --corpus.",
            )
        clips = labelled_clips([self.corpus])
        if emotions == "half":
            half = group_order(speakers_of(clips).to_numpy()) % 2 == 0
            clips = clips[half | (clips["part"] == "validation")]
        path = checkpoint(clips, source_key(), self.as_published)
        if (graph := read_checked(path)) is None:
            # A teacher would bring back what the missing half holds.
            graph = paper_network(readable(clips), as_published=self.as_published, taught=False).graph
            write_checked(path, graph)
        return Network(graph)
