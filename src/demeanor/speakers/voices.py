"""Telling the voice from the mood, within one recording.

Anger can move a voiceprint further than a change of speaker does, in a direction that differs from one room and
language to the next. So the prints are regressed on mood, in a Bayesian linear model of two levels: the intercept and
slope that everyone in the recording shares, and each voice's own departure from them.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.speakers.fragments import Fragments

# Prior variances of the intercept and the slope, summed over a print's dimensions.
_SHARED, _OWN = np.array([0.3, 1.5]), np.array([0.15, 0.2])
# A fragment's noise variance has a part that lasts, and a part that falls with its seconds.
_LASTING_NOISE, _NOISE_IN_A_SECOND = 0.15, 0.4
# A print's dimensions are far from independent, and count as about this many.
_DIMENSIONS = 32


class _Regression(NamedTuple):
    """A batch of posteriors. `gram` and `moments` are what each leaves for the level above to explain."""

    fit: Floats
    mean: Floats
    covariance: Floats
    gram: Floats
    moments: Floats


def _regress(gram: Floats, moments: Floats, prior: Floats) -> _Regression:
    """`fit` is twice the log marginal likelihood for each dimension, less a constant."""
    precision = gram + np.diag(1 / prior)
    covariance = np.linalg.inv(precision)
    mean = covariance @ moments
    fit = (moments * mean).sum(axis=(-2, -1)) - np.log(np.linalg.det(precision * prior))
    return _Regression(fit, mean, covariance, gram - gram @ covariance @ gram, moments - gram @ mean)


class Voices:
    """Fitted to clear `fragments`, given each voice's share of each, shape (n, n_voices)."""

    def __init__(self, fragments: Fragments, shares: Floats) -> None:
        self.fragments, self.shares = fragments, shares
        self._weights = 1 / (_LASTING_NOISE + _NOISE_IN_A_SECOND / fragments.seconds)
        mood = fragments.mood - fragments.mood @ self._weights / self._weights.sum()
        self._design = np.stack([np.ones(len(mood)), mood])
        weighted = (shares.T * self._weights)[:, None] * self._design
        self._gram, self._moments = weighted @ self._design.T, weighted @ fragments.prints
        self._own = _regress(self._gram, self._moments, _OWN)
        self._shared = _regress(self._own.gram.sum(axis=0), self._own.moments.sum(axis=0), _SHARED)

    def __len__(self) -> int:
        return int(self.shares.shape[1])

    @cached_property
    def seconds(self) -> Floats:
        """Each voice's seconds of each fragment."""
        return self.shares * self.fragments.seconds[:, None]

    @cached_property
    def pairs(self) -> Ints:
        """Every two voices, shape (2, n_pairs)."""
        return np.array(np.triu_indices(len(self), 1))

    @property
    def log_evidence(self) -> float:
        return float(_DIMENSIONS / 2 * (self._own.fit.sum() + self._shared.fit))

    def log_likelihoods(self) -> Floats:
        """Of each fragment under each voice, as if it had been left out of the fit. Shape (n, n_voices)."""
        own, shared, design = self._own, self._shared, self._design
        borrowed = np.eye(2) - own.covariance @ self._gram
        lines = own.mean + borrowed @ shared.mean
        covariance = own.covariance + borrowed @ shared.covariance @ borrowed.swapaxes(1, 2)
        spread = (covariance @ design * design).sum(axis=1)
        # The squared distance of each print, which has length one, from each voice's line at its mood.
        products = lines @ lines.swapaxes(1, 2) @ design - 2 * lines @ self.fragments.prints.T
        errors = 1 + (products * design).sum(axis=1)
        rest = 1 - spread * self._weights * self.shares.T
        variances = 1 / self._weights + spread / rest
        return np.asarray(-_DIMENSIONS / 2 * (errors / rest**2 / variances + np.log(variances)).T)

    def merging(self) -> tuple[Floats, Floats]:
        """For each of `pairs`: the fit lost by merging them, and the weight of speech that it rests on.

        As in Ward's rule, the loss tends to their squared distance, at the same mood, times that weight.
        """
        own, pairs = self._own, self.pairs
        merged = _regress(self._gram[pairs].sum(axis=0), self._moments[pairs].sum(axis=0), _OWN)
        shared = _regress(
            own.gram.sum(axis=0) - own.gram[pairs].sum(axis=0) + merged.gram,
            own.moments.sum(axis=0) - own.moments[pairs].sum(axis=0) + merged.moments,
            _SHARED,
        )
        losses = own.fit[pairs].sum(axis=0) + self._shared.fit - merged.fit - shared.fit
        return losses, 1 / (1 / self._gram[pairs, 0, 0]).sum(axis=0)
