"""What recipes learn to predict, and how they weigh rival predictions of it."""

import numpy as np

from demeanor.core.arrays import Floats, mean_of_known
from demeanor.stats.agreement import rater_effects
from demeanor.stats.metrics import correlation
from demeanor.study.study import Study


def consensus(study: Study) -> Floats:
    """The raters' mean, shape (subjects, codes), once each rater's leniency is taken out.

    It is the plain mean where everyone rated everything.
    """
    if not np.isnan(study.ratings).any():
        return study.means
    leniency = np.array([rater_effects(study.ratings[:, code]) for code in range(len(study.codes))])
    return mean_of_known(study.ratings - np.nan_to_num(leniency) * ~study.binary[:, None], axis=2)


def blend_weights(held_out: Floats, target: Floats) -> Floats:
    """Non-negative weights for rivals' held-out predictions, shape (subjects, rivals), all centred.

    A rival that does no better than chance gets none, so that noise costs nothing. If that is all of them,
    the first is used alone.
    """
    from scipy.optimize import nnls

    evidence = np.array([correlation(rival, target) for rival in held_out.T]) * np.sqrt(len(target))
    weights = np.zeros(len(evidence))
    if np.any(useful := evidence > 2):
        weights[useful] = nnls(held_out[:, useful], target)[0]
    return weights if weights.any() else np.eye(len(weights))[0]
