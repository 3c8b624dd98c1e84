"""Weighing rivals by their held-out predictions, shape (subjects, rivals), all centred."""

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.stats.metrics import correlation

# Rivals that are hard to tell apart share their weight, as if this many subjects had shown them equal.
_PRIOR_SUBJECTS = 10


def blend_weights(held_out: Floats, target: Floats) -> Floats:
    """Non-negative. A rival that does no better than chance gets none, so that noise costs nothing.

    If that is all of them, the first is used alone.
    """
    from scipy.optimize import nnls

    evidence = np.array([correlation(rival, target) for rival in held_out.T]) * np.sqrt(len(target))
    weights = np.zeros(len(evidence))
    if not np.any(useful := evidence > 2):
        return np.eye(1, len(weights)).ravel()
    prior = np.sqrt(_PRIOR_SUBJECTS * np.mean(held_out[:, useful] ** 2)) * np.eye(useful.sum())
    weights[useful] = nnls(np.vstack([held_out[:, useful], prior]), np.r_[target, np.zeros(useful.sum())])[0]
    blend = held_out @ weights
    return np.asarray(weights * (blend @ target) / (blend @ blend))


def softmax_weights(held_out: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """A multinomial logistic regression on the coders' `shares` of each label: its weights, and its intercepts."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    # One spread for all, so that a rival that says little is not made to say more.
    spread = held_out.std() + 1e-9
    design = np.column_stack([held_out / spread, np.ones(len(shares))])
    penalties = np.r_[np.full(held_out.shape[1], _PRIOR_SUBJECTS), 0.01][:, None]

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(-1, shares.shape[1])
        logs = log_softmax(design @ weights, axis=1)
        slope = design.T @ (np.exp(logs) - shares) + penalties * weights
        return (np.sum(penalties * weights**2) / 2 - np.sum(shares * logs)) / len(
            shares
        ), slope.ravel() / len(shares)

    best = minimize(loss, np.zeros(design.shape[1] * shares.shape[1]), jac=True, method="L-BFGS-B", tol=1e-7)
    weights = best.x.reshape(-1, shares.shape[1])
    return weights[:-1] / spread, weights[-1]
