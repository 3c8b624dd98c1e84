"""Whether a voice and its room are like those that a model learned from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from demeanor.core.arrays import Bools, Floats, mean_of_known
from demeanor.core.stored import Stored
from demeanor.core.subject import Subject
from demeanor.encoders.channel import CHANNEL
from demeanor.models.recipe import Model
from demeanor.stats.pca import principal_axes
from demeanor.study.study import Study
from demeanor.study.views import Pooled, View

SOUND = Pooled("tone", ("mean",))
_MOST_AXES, _FOLDS, _MOST_SUBJECTS = 16, 5, 1000
# How far beyond 95% of the rated subjects a new one may lie.
_MARGIN = 1.25
_CHANNEL = Pooled(CHANNEL.name, ("mean",), first=1)


@dataclass(frozen=True, eq=False)
class Envelope(Stored, kind="envelope"):
    """Where the rated subjects lie in one view: a Gaussian with a few main `axes`. It keeps nothing of any one person.

    The axes are scaled so that taking out their part leaves every direction the same spread.
    """

    view: View
    centre: Floats
    spread: Floats
    axes: Floats
    furthest: float = np.inf

    @classmethod
    def around(cls, model: Model, subjects: Sequence[Subject], study: Study) -> tuple[Self, ...]:
        """One for each view that the model uses, and one for the channels, which include its altered copies'."""
        subjects = subjects[:: len(subjects) // _MOST_SUBJECTS + 1]
        seen = dict.fromkeys(model.summaries, subjects)
        if any(not each.reads_words for each in study.encoders if each.name in model.encoders):
            seen[_CHANNEL] = [*subjects, *(altered for _, altered in study.altered_pairs)]
        return tuple(cls._of(view, table) for view, own in seen.items() if (table := view.table(own)).size)

    @classmethod
    def _of(cls, view: View, table: Floats) -> Self:
        # Those who set the centre and the axes lie nearer than a newcomer would. Neighbours may be partners.
        folds = np.arange(len(table)) * _FOLDS // len(table)
        held_out = [
            cls._fitted(view, table[folds != k])._distances(table[folds == k]) for k in np.unique(folds)
        ]
        return replace(
            cls._fitted(view, table), furthest=float(np.quantile(np.concatenate(held_out), 0.95)) * _MARGIN
        )

    @classmethod
    def _fitted(cls, view: View, table: Floats) -> Self:
        centre = mean_of_known(table, axis=0)
        spread = np.sqrt(mean_of_known(np.square(table - centre), axis=0))
        # A column that never varied, such as the overlap of one speaker, is not one that the model uses.
        spread = np.where(spread > 1e-6, spread, np.inf)
        count = min(_MOST_AXES, *(size // 4 for size in table.shape))
        squares, axes = principal_axes(np.nan_to_num((table - centre) / spread), count)
        rest = squares[count:].sum() / (table.shape[1] - count) + 1e-9
        return cls(view, centre, spread, axes * np.sqrt(1 - rest / np.fmax(squares[:count], rest)))

    def covers(self, subjects: Sequence[Subject]) -> Bools:
        table = self.view.table(subjects)
        return self._distances(table) <= self.furthest if table.size else np.ones(len(subjects), bool)

    def _distances(self, table: Floats) -> Floats:
        scaled = np.nan_to_num((table - self.centre) / self.spread)
        return np.asarray(
            np.sqrt((np.square(scaled).sum(axis=1) - np.square(scaled @ self.axes).sum(axis=1)).clip(0))
        )


@dataclass(frozen=True, eq=False)
class Familiarity(Stored, kind="familiarity"):
    """What model folders of format 1 hold in place of envelopes."""

    centre: Floats
    spread: Floats
    furthest: float

    def covers(self, subjects: Sequence[Subject]) -> Bools:
        distances = np.sqrt(np.square((SOUND.table(subjects) - self.centre) / self.spread).mean(axis=1))
        return np.asarray(~(distances > self.furthest))
