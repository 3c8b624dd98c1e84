"""A weighted blend of whole recipes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from demeanor.core.arrays import Floats, mean_of_known
from demeanor.core.subject import Subject
from demeanor.models.cross_validation import cross_validate
from demeanor.models.recipe import Model, Recipe, encoders_of
from demeanor.models.stacking import blend_weights
from demeanor.stats.folds import assign_folds
from demeanor.study.study import Study

_INNER_FOLDS = 3


@dataclass(frozen=True, eq=False)
class BlendModel(Model, kind="blend"):
    """`weights` is (models, codes), applied to each model's departure from `centre`."""

    models: tuple[Model, ...]
    weights: Floats
    centre: Floats
    limits: Floats

    @property
    def encoders(self) -> tuple[str, ...]:
        return encoders_of(self.models)

    def predict(self, subjects: Sequence[Subject]) -> Floats:
        departures = np.array([model.predict(subjects) - self.centre for model in self.models])
        return np.asarray(
            (self.centre + np.sum(departures * self.weights[:, None], axis=0)).clip(*self.limits)
        )


@dataclass(frozen=True)
class Blend(Recipe):
    """The weights come from a cross-validation inside the training data."""

    recipes: tuple[Recipe, ...]
    description = "a blend of ridge regressions and a recurrent network"

    @property
    def encoders(self) -> tuple[str, ...]:
        return encoders_of(self.recipes)

    @property
    def trains_networks(self) -> bool:
        return any(recipe.trains_networks for recipe in self.recipes)

    @property
    def steady(self) -> bool:
        return any(recipe.steady for recipe in self.recipes)

    def with_encoder(self, encoder: str) -> "Blend":
        return Blend(tuple(recipe.with_encoder(encoder) for recipe in self.recipes))

    def without(self, encoders: Collection[str]) -> "Blend":
        return Blend(tuple(recipe.without(encoders) for recipe in self.recipes))

    def fit(self, study: Study) -> BlendModel:
        targets = study.means
        centre = mean_of_known(targets, axis=0)
        folds = assign_folds(study.groups, _INNER_FOLDS, study.seed)
        held_out = np.stack(
            [cross_validate(recipe, study, folds).scores - centre for recipe in self.recipes], axis=2
        )
        weights = np.column_stack(
            [
                blend_weights(np.nan_to_num(held_out[rated, code]), targets[rated, code] - centre[code])
                for code, rated in enumerate(~np.isnan(targets).T)
            ]
        )
        used = np.flatnonzero(weights.any(axis=1))
        return BlendModel(
            tuple(self.recipes[i].fit(study) for i in used), weights[used], centre, study.limits
        )
