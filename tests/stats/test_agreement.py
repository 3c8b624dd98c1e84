import krippendorff
import numpy as np
import pandas as pd
import pytest
from numpy import nan

from demeanor.stats.agreement import (
    alpha_interval,
    correlations_with_rest,
    icc,
    krippendorff_alpha,
    rater_effects,
)

# Shrout and Fleiss (1979), Table 2.
JUDGES = np.array(
    [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]], float
)


def simulated(n_targets, biases, per_target, seed=0):
    """Targets of variance 1 and noise of variance 0.25, each rated by a random few."""
    random = np.random.default_rng(seed)
    ratings = random.normal(size=(n_targets, 1)) + biases + random.normal(0, 0.5, (n_targets, len(biases)))
    return np.where(random.random(ratings.shape).argsort(axis=1) < per_target, ratings, nan)


@pytest.mark.parametrize(
    ("kind", "published"),
    [("one-way", (0.17, 0.44)), ("agreement", (0.29, 0.62)), ("consistency", (0.71, 0.91))],
)
def test_icc_matches_shrout_and_fleiss(kind, published):
    result = icc(JUDGES, kind=kind)
    assert (result.single, result.average) == pytest.approx(published, abs=0.005)


def test_icc_and_its_intervals_match_pingouin(monkeypatch):
    import pingouin

    monkeypatch.setattr(pingouin.utils, "options", {"round": None})
    ratings = simulated(25, np.array([0, 0.5, -1]), 3)
    long = pd.DataFrame(ratings).melt(ignore_index=False).reset_index()
    peer = pingouin.intraclass_corr(long, targets="index", raters="variable", ratings="value")
    ours = [icc(ratings, kind=kind) for kind in ("one-way", "agreement", "consistency")]
    np.testing.assert_allclose(peer["ICC"], [x.single for x in ours] + [x.average for x in ours])
    intervals = [x.single_interval for x in ours] + [x.average_interval for x in ours]
    np.testing.assert_allclose(np.stack(peer["CI95"]), intervals)


def test_icc_recovers_the_truth_when_no_target_has_every_rater():
    biases = np.linspace(-1, 1, 8)
    ratings = simulated(4000, biases, np.arange(4000)[:, None] % 3 + 1)
    result = icc(ratings)
    assert result.form.startswith("ICC(2,1)")
    assert result.single == pytest.approx(1 / (1.25 + biases.var(ddof=1)), abs=0.02)
    assert result.raters == pytest.approx(18 / 11, abs=0.001)
    assert icc(ratings, kind="consistency").single == pytest.approx(0.8, abs=0.015)


def test_icc_intervals_cover_the_truth_when_a_fifth_is_double_coded():
    per_target = 1 + (np.arange(200)[:, None] < 40)
    biases = np.random.default_rng(1).normal(0, 0.5, (400, 4))
    intervals = np.array(
        [icc(simulated(200, bias, per_target, seed)).single_interval for seed, bias in enumerate(biases)]
    )
    truth = 1 / (1 + 0.25 + 0.25)
    assert 0.9 <= np.mean((intervals[:, 0] <= truth) & (truth <= intervals[:, 1])) <= 0.98


def test_icc_is_one_way_when_each_target_has_its_own_raters():
    nested = np.full((6, 24), nan)
    nested[np.arange(24) // 4, np.arange(24)] = JUDGES.ravel()
    assert icc(nested).form.startswith("ICC(1,1)")
    assert icc(nested).single == pytest.approx(0.17, abs=0.005)


@pytest.mark.parametrize(
    "ratings", [np.empty((0, 0)), [[nan, nan]], [[1, nan], [nan, 2]], np.full((5, 3), 0.1)]
)
def test_nothing_to_compare_is_nan_and_no_bias(ratings):
    assert np.isnan([icc(ratings).single, krippendorff_alpha(ratings), *alpha_interval(ratings)]).all()
    assert np.abs(rater_effects(ratings)).max(initial=0) < 0.1


def test_perfect_agreement_is_one():
    ratings = np.repeat(JUDGES[:, :1], 3, axis=1)
    assert (icc(ratings).single, krippendorff_alpha(ratings)) == pytest.approx((1, 1))


def test_alpha_matches_the_krippendorff_package():
    ratings = simulated(40, np.arange(5), np.arange(40)[:, None] % 5).round()
    assert krippendorff_alpha(ratings) == pytest.approx(
        krippendorff.alpha(ratings.T, level_of_measurement="interval")
    )


def test_copies_of_a_target_in_one_group_do_not_narrow_alphas_interval():
    ratings = simulated(20, np.zeros(3), 3)
    copies, groups = np.repeat(ratings, 9, axis=0), np.repeat(np.arange(20), 9)
    assert alpha_interval(copies, groups=groups) == pytest.approx(alpha_interval(ratings), abs=0.02)
    assert np.ptp(alpha_interval(copies)) < np.ptp(alpha_interval(ratings)) / 2


def test_a_rater_who_was_given_the_high_targets_is_not_called_lenient():
    random = np.random.default_rng(0)
    truth = random.normal(size=400)
    ratings = truth[:, None] + np.array([-0.3, 0.3]) + random.normal(0, 0.5, (400, 2))
    alone = np.arange(400) >= 30
    ratings[alone & (truth < 0), 0], ratings[alone & (truth >= 0), 1] = nan, nan
    assert np.nanmean(ratings[:, 0]) > np.nanmean(ratings[:, 1]) + 0.7
    np.testing.assert_allclose(rater_effects(ratings), [-0.3, 0.3], atol=0.15)


def test_without_shared_targets_biases_shrink_as_evidence_thins():
    many = rater_effects(simulated(2000, np.array([1.0, -1.0]), 1))
    np.testing.assert_allclose(many, [1, -1], atol=0.15)
    chance = simulated(24, np.zeros(6), 1)
    assert rater_effects(chance).std() < np.nanmean(chance, axis=0).std() / 2


def test_an_absent_rater_has_no_bias_or_correlation():
    ratings = np.column_stack([JUDGES, np.full(6, nan)])
    assert rater_effects(ratings)[4] == 0
    correlations = correlations_with_rest(ratings)
    assert correlations[0] == pytest.approx(np.corrcoef(JUDGES[:, 0], JUDGES[:, 1:].mean(axis=1))[0, 1])
    assert np.isnan(correlations[4])
