"""Whether a voice and its room are like those that a model learned from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from demeanor.core.arrays import Bools, Floats
from demeanor.core.stored import Stored
from demeanor.core.subject import Subject
from demeanor.study.views import Pooled

SOUND = Pooled("tone", ("mean",))
_MARGIN = 1.25


@dataclass(frozen=True, eq=False)
class Familiarity(Stored, kind="familiarity"):
    """The spread of the training subjects' mean primitives. It keeps nothing of any one person."""

    centre: Floats
    spread: Floats
    furthest: float

    @classmethod
    def of(cls, subjects: Sequence[Subject]) -> Self:
        sounds = SOUND.table(subjects)
        centre, spread = np.nanmean(sounds, axis=0), np.nanstd(sounds, axis=0, ddof=1) + 1e-4
        # A newcomer lies further out than those who set the centre and spread, the more so if they are few.
        newcomer = (len(sounds) + 2) / (len(sounds) - 2)
        return cls(
            centre,
            spread,
            float(np.nanquantile(_distances(sounds, centre, spread), 0.9)) * newcomer * _MARGIN,
        )

    def covers(self, subjects: Sequence[Subject]) -> Bools:
        return ~(_distances(SOUND.table(subjects), self.centre, self.spread) > self.furthest)


def _distances(sounds: Floats, centre: Floats, spread: Floats) -> Floats:
    return np.asarray(np.sqrt(np.square((sounds - centre) / spread).mean(axis=1)))
