import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

from demeanor.stats.agreement.kappa import cohen_kappa, fleiss_kappa, label_counts, nominal_alpha
from demeanor.stats.resampling import resampled_weights


def coded(seed, coders):
    rng = np.random.default_rng(seed)
    truth = rng.choice(4, (60, 1), p=[0.5, 0.3, 0.15, 0.05])
    return np.where(rng.random((60, coders)) < 0.6, truth, rng.integers(4, size=(60, coders))).astype(float)


@given(st.integers(0, 999))
def test_cohens_kappa_matches_scikit_learn_in_each_resample(seed):
    first, second = coded(seed, 2).T
    weights = resampled_weights(np.arange(60) // 3)
    ours = cohen_kappa(label_counts(first[:, None], 4), label_counts(second[:, None], 4), weights)
    theirs = [cohen_kappa_score(first, second, sample_weight=row.repeat(3)) for row in weights.by_group[:2]]
    assert ours[:2] == pytest.approx(theirs)


@given(st.integers(0, 999), st.integers(2, 6))
def test_fleiss_kappa_matches_statsmodels(seed, coders):
    counts = label_counts(coded(seed, coders), 4)
    assert fleiss_kappa(counts, np.ones(60)) == pytest.approx(inter_rater.fleiss_kappa(counts))


@given(st.integers(0, 999), st.integers(2, 6))
def test_alpha_matches_the_krippendorff_package_with_gaps(seed, coders):
    labels = coded(seed, coders)
    labels[np.random.default_rng(seed + 1).random(labels.shape) < 0.3] = np.nan
    expected = krippendorff.alpha(labels.T, level_of_measurement="nominal")
    assert nominal_alpha(label_counts(labels, 4), np.ones(60)) == pytest.approx(expected)
