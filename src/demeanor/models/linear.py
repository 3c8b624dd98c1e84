"""Ridge regression on views of a subject. With several views, a blend of one regression on each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from demeanor.core.arrays import Floats, mean_of_known
from demeanor.core.components import Citation
from demeanor.core.frames import Frames
from demeanor.core.subject import Subject
from demeanor.encoders.tone import softmax
from demeanor.models.recipe import Model, Recipe, encoders_of
from demeanor.models.ridge import RidgeFit, fit_ridge
from demeanor.models.stacking import blend_weights, softmax_weights
from demeanor.study.codes import Categories, Unit
from demeanor.study.study import Study
from demeanor.study.turn_views import TurnMean
from demeanor.study.views import Pooled, View

# With more subjects than this, single precision is twice as quick and as good.
_LARGE = 1000


@dataclass(frozen=True, eq=False)
class LinearModel(Model, kind="linear"):
    """`intercept + sum((summary - centre) @ weights)` over the views, within `limits`, shape (2, columns).

    The columns between each pair in `softmax` are the logits of one code's categories.
    """

    views: tuple[View, ...]
    centres: tuple[Floats, ...]
    weights: tuple[Floats, ...]
    intercept: Floats
    limits: Floats
    softmax: tuple[tuple[int, int], ...] = ()

    @property
    def encoders(self) -> tuple[str, ...]:
        return encoders_of(self.views)

    @property
    def summaries(self) -> tuple[View, ...]:
        return tuple(dict.fromkeys(view.whole for view in self.views if view.whole))

    def predict(self, subjects: Sequence[Subject]) -> Floats:
        scores = self._unclipped(subjects)
        for first, last in self.softmax:
            scores[:, first:last] = softmax(scores[:, first:last])
        return scores.clip(*self.limits)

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
    """For a code on turns it uses the `turn_views`, if it has any.

    `steadiness` is what a change in score between a recording and its altered copy costs, beside an error of that size.
    """

    views: tuple[View, ...]
    turn_views: tuple[View, ...] = ()
    steadiness: float = 0.0

    description = "ridge regression on summaries of the speech"
    citation = Citation(
        "Hoerl & Kennard, 1970",
        "Hoerl, A. E., & Kennard, R. W. (1970). Ridge regression: Biased estimation for nonorthogonal problems. "
        "Technometrics, 12(1), 55-67.",
    )

    @property
    def encoders(self) -> tuple[str, ...]:
        return encoders_of(self.views + self.turn_views)

    @property
    def steady(self) -> bool:
        return self.steadiness > 0

    def with_encoder(self, encoder: str) -> "Linear":
        if len(self.views) == 1:
            return replace(self, views=(Pooled(encoder),))
        return replace(
            self, views=(Pooled(encoder), *self.views), turn_views=(TurnMean(encoder), *self.turn_views)
        )

    def without(self, encoders: Collection[str]) -> "Linear":
        views, turn_views = (
            tuple(v for v in own if {*encoders}.isdisjoint(v.encoders))
            for own in (self.views, self.turn_views)
        )
        return replace(self, views=views or self.views, turn_views=turn_views)

    def for_unit(self, unit: str) -> "Linear":
        return replace(self, views=(unit == Unit.TURN and self.turn_views) or self.views, turn_views=())

    def fit(self, study: Study) -> LinearModel:
        views = self.for_unit(study.codes[0].unit).views
        targets, intercept = study.means, np.nan_to_num(mean_of_known(study.means, axis=0))
        centres: dict[View, Floats] = {}
        weights: dict[View, Floats] = {}
        # Codes that were rated for the same subjects share the costly part.
        patterns, pattern_of = np.unique(~np.isnan(targets), axis=1, return_inverse=True)
        for pattern, rated in enumerate(patterns.T):
            columns, own = np.flatnonzero(pattern_of.ravel() == pattern), study[rated]
            wanted = np.where(pattern_of.ravel() == pattern, targets[rated] - intercept, 0)
            fitted = (self._regress(view, own, wanted) for view in views if len(np.unique(own.groups)) > 1)
            fits = [fit for fit in fitted if fit]
            for code, at in zip(study.codes, study.columns, strict=True):
                if fits and at.start in columns:
                    held_out = np.hstack([fit.ridge.held_out[:, at] for fit in fits])
                    if isinstance(code.kind, Categories):
                        mixing, intercept[at] = softmax_weights(held_out, targets[rated, at])
                    else:
                        mixing = blend_weights(held_out, wanted[:, at.start])[:, None]
                    for (view, centre, ridge), part in zip(fits, np.split(mixing, len(fits)), strict=True):
                        if part.any():
                            matrix = weights.setdefault(view, np.zeros((len(centre), len(intercept))))
                            matrix[:, at] = ridge.weights[:, at] @ part
                            intercept[at] += (centres.setdefault(view, centre) - centre) @ matrix[:, at]
        logits = [
            at
            for code, at in zip(study.codes, study.columns, strict=True)
            if isinstance(code.kind, Categories)
        ]
        softmax = tuple((at.start, at.stop) for at in logits)
        return LinearModel(
            (*weights,), (*centres.values(),), (*weights.values(),), intercept, study.limits, softmax
        )

    def _regress(self, view: View, study: Study, wanted: Floats) -> "_Regression | None":
        """None if the view knows nothing that varies."""
        features = view.table(study.subjects).astype(np.float32 if len(study) > _LARGE else float)
        centre = np.nan_to_num(mean_of_known(features, axis=0))
        features -= centre
        features[np.isnan(features)] = 0
        # Every column gets the same variance, and the view a total of 1.
        spread = np.sqrt(np.einsum("ij,ij->j", features, features) / len(features))
        if not np.any(varies := spread > 1e-6):
            return None
        scale = np.where(varies, spread * np.sqrt(varies.sum(), dtype=spread.dtype), np.inf)
        features /= scale
        unwanted = None
        if self.steady and (drift := view.drift(study.altered_pairs)).size:
            unwanted = drift / scale * np.sqrt(self.steadiness * len(study) / len(drift))
        ridge = fit_ridge(features, wanted, study.groups, unwanted)
        return _Regression(view, centre, ridge._replace(weights=ridge.weights / scale[:, None]))


class _Regression(NamedTuple):
    view: View
    centre: Floats
    ridge: RidgeFit
