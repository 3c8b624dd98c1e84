import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demeanor.report.moments import telling_moments


def test_a_moment_is_the_strongest_phrase_and_does_not_reach_across_a_gap():
    start = np.array([0.0, 1, 2, 3, 10, 11, 20, 21])
    scores = np.array([5.0, 5, 5, 7, 9, 9, 0, 0])
    raised, lowered = telling_moments(start, start + 1, scores)
    assert raised == [(10, 12, pytest.approx(8 / 8)), (1, 4, pytest.approx(2 / 8))]
    assert lowered == [(20, 22, pytest.approx(-10 / 8))]


def test_an_even_course_has_no_moments():
    start = np.arange(9.0)
    assert telling_moments(start, start + 1, np.full(9, 0.1)) == ([], [])


@given(st.lists(st.floats(1, 9), min_size=1, max_size=40))
def test_moments_never_overlap_and_the_strongest_come_first(scores):
    start = np.arange(float(len(scores)))
    raised, lowered = telling_moments(start, start + 1, np.array(scores))
    edges = np.ravel([moment[:2] for moment in sorted(raised + lowered)])
    assert (np.diff(edges) >= 0).all()
    for sign, moments in ((1, raised), (-1, lowered)):
        strengths = [sign * moment.effect for moment in moments]
        assert strengths == sorted(strengths, reverse=True)
        assert min(strengths, default=1) > 0
