import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demeanor.acoustics import viterbi


@given(st.integers(0, 2**32), st.integers(1, 15), st.sampled_from([2, 100, 10_000, 400_000]))
def test_the_path_is_as_cheap_as_an_exhaustive_search_finds(seed, n_groups, spread):
    states = np.arange(n_groups * viterbi.GROUP)
    own = np.random.default_rng(seed).integers(spread, size=(8, len(states)))
    cheapest = np.zeros(len(states))
    for row in own:
        cheapest = row + (cheapest + (states[:, None] - states) ** 2).min(1)

    costs = own.astype(np.float32)
    viterbi.accumulate(costs, np.zeros(len(states), np.float32))
    path = viterbi.trace_back(costs)

    np.testing.assert_array_equal(costs[-1] - costs[-1].min(), cheapest - cheapest.min())
    assert own[np.arange(8), path].sum() + (np.diff(path) ** 2).sum() == cheapest.min()


@pytest.mark.parametrize(("goal", "expected"), [(12, [10, 10, 10, 10, 11, 12]), (8, [10, 10, 10, 10, 9, 8])])
def test_the_path_crosses_silence_as_late_as_kaldis_does(goal, expected):
    costs = np.zeros((6, viterbi.GROUP), np.float32)
    costs[0, 10] = costs[-1, goal] = -1000
    viterbi.accumulate(costs, np.zeros(viterbi.GROUP, np.float32))
    assert viterbi.trace_back(costs).tolist() == expected
