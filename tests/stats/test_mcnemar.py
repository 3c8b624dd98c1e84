from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from demeanor.stats.mcnemar import mcnemar

bits = st.sampled_from([0.0, 1.0])
subjects = st.lists(st.tuples(bits | st.just(np.nan), bits, bits, st.integers(0, 5)), min_size=1, max_size=40)


@given(subjects)
def test_with_one_subject_in_each_group_it_is_the_exact_binomial_test(rows):
    truth, first, second, _ = np.transpose(rows)
    differ = (first != second) & ~np.isnan(truth)
    expected = binomtest(int((first == truth)[differ].sum()), int(differ.sum())).pvalue if differ.any() else 1
    assert mcnemar(truth, first, second, np.arange(len(truth))) == pytest.approx(expected)


@given(subjects)
def test_it_equals_swapping_the_classifiers_in_every_set_of_groups(rows):
    truth, first, second, groups = np.transpose(rows)
    leads = [np.sum((first == truth)[groups == g]) - np.sum((second == truth)[groups == g]) for g in range(6)]
    swapped = np.array(list(product([-1, 1], repeat=6))) @ leads
    assert mcnemar(truth, first, second, groups) == pytest.approx(np.mean(abs(swapped) >= abs(sum(leads))))


def test_equal_classifiers_seldom_differ_when_a_couples_seven_subjects_are_alike():
    rng, groups = np.random.default_rng(0), np.arange(210) // 7
    pairs = rng.random((400, 2, 210)) < rng.beta(1.2, 0.8, (400, 2, 30))[..., groups]
    clustered, plain = (
        np.mean([mcnemar(np.ones(210), *pair, units) < 0.05 for pair in pairs])
        for units in (groups, np.arange(210))
    )
    assert clustered <= 0.06 and plain > 0.15
