"""McNemar's test, for subjects who come in groups."""

import numpy as np

from demeanor.core.arrays import Floats, Ints


def mcnemar(truth: Floats, first: Floats, second: Floats, groups: Ints) -> float:
    """The exact two-sided p that two classifiers are right equally often. NaN in `truth` is skipped.

    The arrays share a shape. A group's subjects tend to be right or wrong together, so under the null
    hypothesis it is each group's whole lead that could as well have fallen to the other classifier.
    With one subject in each group, this is McNemar's own exact test.
    """
    wins = (first == truth).astype(int) - (second == truth)
    leads = np.bincount(np.unique(groups.ravel(), return_inverse=True)[1], wins.ravel()).astype(int)
    # The distribution of the sum of the leads that fall to one side.
    chances = np.ones(1)
    for lead in np.abs(leads[leads != 0]):
        chances = (np.pad(chances, (0, lead)) + np.pad(chances, (lead, 0))) / 2
    smaller = min(leads[leads > 0].sum(), -leads[leads < 0].sum())
    return min(2 * float(chances[: smaller + 1].sum()), 1.0)
