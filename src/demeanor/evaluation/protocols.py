"""Protocols: who is scored, and which groups are held out together."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from demeanor.core.arrays import Ints
from demeanor.core.errors import StudyError
from demeanor.stats.folds import assign_folds
from demeanor.study.codes import Scale
from demeanor.study.study import Study

log = logging.getLogger(__name__)
_EXTREME_SHARE, _EXTREME_COUNT = 0.2, 70


@dataclass(frozen=True)
class Protocol:
    """Hold out `groups_per_fold` groups at a time or, without it, a share of them. See `extremes`."""

    groups_per_fold: int | None = None
    extremes: bool = False

    def study(self, study: Study) -> Study:
        return extremes(study) if self.extremes else study

    def folds(self, groups: Ints, n_folds: int, seed: int = 0) -> Ints:
        count = -(-len(np.unique(groups)) // self.groups_per_fold) if self.groups_per_fold else n_folds
        return assign_folds(groups, count, seed)


PROTOCOLS = {
    "everyone": Protocol(),
    "leave-four-out": Protocol(groups_per_fold=4, extremes=True),
    "leave-one-out": Protocol(groups_per_fold=1, extremes=True),
}


def find_protocol(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise StudyError(f"There is no protocol called {name!r}.", f"Choose from: {', '.join(PROTOCOLS)}.")
    return PROTOCOLS[name]


def extremes(study: Study) -> Study:
    """The papers' two classes: per code and sex, the 70 highest and 70 lowest, or a fifth each if that is fewer.

    Every other rating is masked, and subjects with none left are dropped. Ties fall in the study's order,
    but a rating that is in the low class is never in the high one too.
    """
    classes = np.full(study.means.shape, np.nan)
    sexes = study.attribute("sex")
    if not any(sexes):
        log.warning("The sheets have no `sex` column, so the extremes are taken among everyone together.")
    for sex in np.unique(sexes):
        for code, means in enumerate(study.means.T):
            rated = np.flatnonzero((sexes == sex) & ~np.isnan(means))
            ranked = rated[np.argsort(means[rated], kind="stable")]
            count = min(_EXTREME_COUNT, round(_EXTREME_SHARE * len(rated)))
            low, high = ranked[:count], ranked[len(ranked) - count :]
            classes[low, code] = 0
            classes[high[~np.isin(means[high], means[low])], code] = 1
    codes = tuple(replace(code, kind=Scale(0, 1, binary=True)) for code in study.codes)
    return replace(study, codes=codes, ratings=classes[:, :, None])[~np.isnan(classes).all(axis=1)]
