"""Any scikit-learn estimator as a recipe."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.components import Citation
from demeanor.core.errors import ModelError
from demeanor.core.subject import Subject
from demeanor.models.recipe import Model, Recipe
from demeanor.study.study import Study
from demeanor.study.views import Pooled


@dataclass(frozen=True, eq=False)
class FittedEstimators(Model):
    """One for each code. It declares no kind, as only a pickle could store it."""

    view: Pooled
    pipelines: tuple[Any, ...]
    limits: Floats

    @property
    def encoders(self) -> tuple[str, ...]:
        return self.view.encoders

    def predict(self, subjects: Sequence[Subject]) -> Floats:
        table = self.view.table(subjects)
        scores = [
            each.predict_proba(table)[:, -1] if hasattr(each, "predict_proba") else each.predict(table)
            for each in self.pipelines
        ]
        return np.column_stack(scores).clip(*self.limits)


@dataclass(frozen=True)
class Estimator(Recipe):
    """It is given `Study.to_arrays`' X, standardised within the training folds. A classifier needs two classes."""

    estimator: Any
    encoder: str = "tone"

    description = "a scikit-learn estimator on each speaker's mean primitives"
    citation = Citation(
        "Pedregosa et al., 2011",
        "Pedregosa, F., et al. (2011). Scikit-learn: Machine learning in Python. Journal of Machine Learning "
        "Research, 12, 2825-2830.",
    )

    @property
    def encoders(self) -> tuple[str, ...]:
        return (self.encoder,)

    def fit(self, study: Study) -> FittedEstimators:
        from sklearn.base import clone, is_classifier
        from sklearn.impute import SimpleImputer
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        if (classifies := is_classifier(self.estimator)) and not study.binary.all():
            raise ModelError(
                "A classifier cannot learn ratings on a scale.", "Give a regressor, such as SVR()."
            )
        view, pipelines = Pooled(self.encoder, ("mean",)), []
        for target in study.means.T:
            pipeline = make_pipeline(SimpleImputer(), StandardScaler(), clone(self.estimator))
            unseeded = [
                k for k, v in pipeline.get_params().items() if k.endswith("random_state") and v is None
            ]
            pipeline.set_params(**dict.fromkeys(unseeded, study.seed))
            rated = ~np.isnan(target)
            wanted = 1.0 * (target > 0.5) if classifies else target
            pipelines.append(pipeline.fit(view.table(study.subjects)[rated], wanted[rated]))
        return FittedEstimators(view, tuple(pipelines), study.limits)
