"""Ridge regression on views of a subject. With several views, a blend of one regression on each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from demeanor.core.arrays import Floats, mean_of_known
from demeanor.core.frames import Frames
from demeanor.core.subject import Subject
from demeanor.models.recipe import Model, Recipe, encoders_of
from demeanor.models.ridge import fit_ridge
from demeanor.models.targets import blend_weights, consensus
from demeanor.study.study import Study
from demeanor.study.views import Pooled, View


@dataclass(frozen=True, eq=False)
class LinearModel(Model, kind="linear"):
    """`intercept + sum((summary - centre) @ weights)` over the views, within `limits`, shape (2, codes)."""

    views: tuple[View, ...]
    centres: tuple[Floats, ...]
    weights: tuple[Floats, ...]
    intercept: Floats
    limits: Floats

    @property
    def encoders(self) -> tuple[str, ...]:
        return encoders_of(self.views)

    def predict(self, subjects: Sequence[Subject]) -> Floats:
        return self._unclipped(subjects).clip(*self.limits)

    def course(self, subject: Subject) -> Frames:
        """Each moment's own score. Their mean is the subject's score, before it is held within the scale."""
        pulls = [
            Frames((terms.values - terms.values.mean(axis=0)) @ weights, terms.start, terms.end, ())
            for view, weights in zip(self.views, self.weights, strict=True)
            if (terms := view.terms(subject)) is not None
        ]
        if not pulls:
            return super().course(subject)
        finest = max(pulls, key=len)
        total = np.zeros(finest.values.shape)
        for pull in pulls:
            total += pull.values[np.searchsorted(pull.end, finest.centres).clip(max=len(pull) - 1)]
        return Frames(self._unclipped([subject]) + total - total.mean(axis=0), finest.start, finest.end, ())

    def _unclipped(self, subjects: Sequence[Subject]) -> Floats:
        scores = np.tile(self.intercept, (len(subjects), 1))
        for view, centre, weights in zip(self.views, self.centres, self.weights, strict=True):
            if (table := view.table(subjects)).size:
                scores += np.nan_to_num(table - centre) @ weights
        return scores


@dataclass(frozen=True)
class Linear(Recipe):
    views: tuple[View, ...]
    description = "ridge regression on summaries of each speaker's speech"

    @property
    def encoders(self) -> tuple[str, ...]:
        return encoders_of(self.views)

    def with_encoder(self, encoder: str) -> "Linear":
        return Linear((Pooled(encoder), *(self.views if len(self.views) > 1 else ())))

    def without(self, encoders: Collection[str]) -> "Linear":
        return Linear(tuple(view for view in self.views if not {*view.encoders} & {*encoders}) or self.views)

    def fit(self, study: Study) -> LinearModel:
        targets = consensus(study)
        intercept = mean_of_known(targets, axis=0)
        tables = [view.table(study.subjects).astype(float) for view in self.views]
        centres = [np.nan_to_num(mean_of_known(table, axis=0)) for table in tables]
        features = [np.nan_to_num(table - centre) for table, centre in zip(tables, centres, strict=True)]
        scales = [_scale(table) for table in features]
        weights = [np.zeros((table.shape[1], len(study.codes))) for table in tables]

        # Codes that were rated for the same subjects share the costly part.
        patterns, pattern_of = np.unique(~np.isnan(targets), axis=1, return_inverse=True)
        for pattern, rated in enumerate(patterns.T):
            if len(np.unique(study.groups[rated])) < 2:
                continue
            codes = np.flatnonzero(pattern_of.ravel() == pattern)
            wanted = targets[rated][:, codes] - intercept[codes]
            offsets = [table[rated].mean(axis=0) for table in features]
            fits = [
                fit_ridge((table[rated] - offset) / scale, wanted, study.groups[rated])
                for table, offset, scale in zip(features, offsets, scales, strict=True)
            ]
            for column, code in enumerate(codes):
                shares = blend_weights(
                    np.column_stack([fit.held_out[:, column] for fit in fits]), wanted[:, column]
                )
                for view, share in enumerate(shares):
                    weights[view][:, code] = share * fits[view].weights[:, column] / scales[view]
                    intercept[code] -= offsets[view] @ weights[view][:, code]

        used = [view for view, matrix in enumerate(weights) if matrix.any()]
        return LinearModel(
            views=tuple(self.views[view] for view in used),
            centres=tuple(centres[view] for view in used),
            weights=tuple(weights[view] for view in used),
            intercept=intercept,
            limits=study.limits,
        )


def _scale(centred: Floats) -> Floats:
    """Divisors that give every column the same variance, and the view a total of 1. Constant columns drop out."""
    spread = centred.std(axis=0)
    varies = spread > 1e-6
    return np.where(varies, spread * np.sqrt(varies.sum()), np.inf)
