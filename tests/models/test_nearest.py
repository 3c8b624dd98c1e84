import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from demeanor.core.errors import StudyError
from demeanor.models.nearest import nearest

SHAPES = {
    "noise": lambda random, size: random.normal(size=size),
    "ties": lambda random, size: random.integers(2, size=size).astype(float),
    "identical": lambda random, size: np.ones(size),
    "few axes matter": lambda random, size: random.normal(size=size) * 0.7 ** np.arange(size[1]),
    "far from the origin": lambda random, size: 1e6 + random.normal(size=size),
    "outliers": lambda random, size: random.standard_cauchy(size) ** 3,
    "finer than the rounding": lambda random, size: (
        random.integers(2, size=(size[0], 1)) + 1e-4 * random.normal(size=size)
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
@given(st.integers(0, 2**32), st.integers(1, 50), st.integers(2, 1200), st.integers(1, 70), st.booleans())
def test_matches_brute_force(shape, seed, n_queries, n_references, width, grouped):
    random = np.random.default_rng(seed)
    queries, references = np.split(SHAPES[shape](random, (n_queries + n_references, width)), [n_queries])
    distances, groups = cdist(queries, references, "sqeuclidean"), {}
    if grouped:
        own, others = 2**40 + random.integers(3, size=n_queries), 2**40 + np.arange(n_references) % 3
        distances[own[:, None] == others] = np.inf
        groups = {"query_groups": own, "reference_groups": others}
    np.testing.assert_array_equal(nearest(queries, references, **groups), distances.argmin(1))


def test_no_queries_give_no_answers():
    assert nearest(np.empty((0, 3)), np.ones((2, 3))).shape == (0,)


def test_a_query_with_no_other_group_is_refused():
    with pytest.raises(StudyError, match="no other group"):
        nearest(np.eye(2), np.eye(2), query_groups=np.array([0, 1]), reference_groups=np.array([1, 1]))


def test_gaps_are_refused():
    with pytest.raises(StudyError, match="not finite"):
        nearest(np.array([[np.nan]]), np.ones((2, 1)))
