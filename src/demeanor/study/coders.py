"""Coders who stand apart from the rest."""

import numpy as np

from demeanor.core.arrays import Bools, Floats
from demeanor.core.conversation import Note, Problem
from demeanor.core.prose import figure
from demeanor.stats.agreement import correlations_with_rest
from demeanor.study.codes import Scale
from demeanor.study.study import Study

# Standard errors. A study has many coders and codes, so one comparison in a thousand may pass by chance.
_SURELY = 3.1
_BACKWARDS = -0.25


def contrary(ratings: Floats) -> Bools:
    """For each coder, whether they run against the rest, as one who read the scale backwards does."""
    strengths, errors = _strengths(ratings)
    against = strengths < -_SURELY * errors
    # One such coder among three drags the others down too, so only the furthest count.
    return np.asarray(against & (strengths < 0.9 * np.fmin.reduce(strengths, initial=0)))


def stray(ratings: Floats) -> Bools:
    """For each coder, whether they agree with the rest so much less than the others that they are no benchmark."""
    strengths, errors = _strengths(ratings)
    if np.sum(~np.isnan(strengths)) < 3:
        return np.zeros(len(strengths), bool)
    usual = np.nanmedian(strengths)
    return np.asarray(contrary(ratings) | (strengths < np.fmin(usual / 2, usual - _SURELY * errors)))


def contrary_coders(study: Study) -> tuple[list[Problem], list[Note]]:
    """One who only leans against the rest gets a note."""
    problems, notes = [], []
    for code, ratings in zip(study.codes, study.ratings.swapaxes(0, 1), strict=True):
        for coder in np.flatnonzero(contrary(ratings)) if isinstance(code.kind, Scale) else ():
            r = correlations_with_rest(ratings)[coder]
            text = f"{study.coders[coder]}'s ratings of {code.name} run against the other coders' (r = {figure(r)})."
            if r < _BACKWARDS:
                problems.append(
                    Problem("", text, "Check whether they read the scale backwards, and correct the sheet.")
                )
            else:
                notes.append(Note("", text))
    return problems, notes


def _strengths(ratings: Floats) -> tuple[Floats, Floats]:
    """Fisher's z of each coder's correlation with the rest, and its standard error."""
    given = ~np.isnan(ratings)
    shared = np.sum(given & (given.sum(axis=1, keepdims=True) > 1), axis=0)
    return np.arctanh(correlations_with_rest(ratings).clip(-0.999, 0.999)), 1 / np.sqrt(
        (shared - 3).clip(1e-9)
    )
