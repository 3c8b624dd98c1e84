from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import balanced_accuracy_score
from studies import planted, study

from demeanor.evaluation.breakdowns import subgroups
from demeanor.evaluation.confounds import Confounds
from demeanor.evaluation.judging import judge
from demeanor.evaluation.protocols import PROTOCOLS, extremes
from demeanor.stats import metrics
from demeanor.stats.folds import assign_folds, validation_rows
from demeanor.stats.resampling import resampled_weights, with_interval
from demeanor.study.calibration import conformal_width
from demeanor.study.coders import contrary_coders
from demeanor.study.predictions import Predictions


def judged(made, scores):
    predictions = Predictions(made, scores, assign_folds(made.groups, 10))
    return judge(predictions, Confounds.of(made))["evaluation"].iloc[0]


@given(st.lists(st.integers(0, 15), min_size=1, max_size=60), st.integers(2, 10))
def test_no_group_is_split_between_folds(groups, n_folds):
    folds = assign_folds(np.array(groups), n_folds)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert len(set(folds)) == min(n_folds, len(set(groups)))


def test_the_first_papers_protocol_leaves_four_out_and_validates_on_ten():
    couples = np.arange(134).repeat(2)
    assert np.bincount(PROTOCOLS["leave-four-out"].folds(couples, 5)).max() == 8
    assert len(set(couples[validation_rows(couples)])) == 10


def test_extremes_are_taken_within_each_sex():
    made = study([np.zeros((2, 1))] * 10, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10])
    people = [
        replace(each, attributes={"sex": "f" if i < 5 else "m"}) for i, each in enumerate(made.subjects)
    ]
    kept = extremes(replace(made, subjects=tuple(people)))
    assert [each.conversation.id for each in kept.subjects] == ["r0", "r4", "r5", "r9"]
    assert kept.means.ravel().tolist() == [0, 1, 0, 1]


def test_cut_offs_come_from_the_other_folds():
    made = study([np.zeros((2, 1))] * 4, [1, 2, 8, 9])
    rated, _ = Predictions(made, made.means, np.array([0, 0, 1, 1])).classes()
    assert rated.ravel().tolist() == [0, 0, 1, 1]


def test_metrics_match_their_peers():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 50))
    counts = rng.integers(3, size=50)
    assert metrics.correlation(x, x + y, counts) == pytest.approx(
        stats.pearsonr(x.repeat(counts), (x + y).repeat(counts))[0]
    )
    truth, first = (np.array(side, float) for side in (x > 0.5, x + y > 0.5))
    assert metrics.weighted_accuracy(truth, first) == pytest.approx(balanced_accuracy_score(truth, first))
    assert metrics.uncertainty_reduction(0.5, 0.75) == pytest.approx(1 - stats.entropy([0.25, 0.75], base=2))


def test_calibration_error_compares_the_leading_class_with_its_votes():
    probabilities, votes = np.array([[0.9, 0.1], [0.4, 0.6]]), np.array([[0.7, 0.3], [0.3, 0.7]])
    assert metrics.calibration_error(probabilities, votes) == pytest.approx((0.2 + 0.1) / 2)


def test_a_large_group_counts_once_in_an_interval():
    errors = np.r_[np.full(100, 0.1), np.arange(1.0, 19)]
    # Nineteen groups and the one to come: the 18th of 20 shares is the error 17.
    assert conformal_width(errors, np.r_[np.zeros(100), np.arange(1, 19)]) == 17
    assert conformal_width(errors[-8:], np.arange(8)) == np.inf


@pytest.mark.parametrize(
    ("model_noise", "verdict"),
    [(0.2, "as good as a coder"), (1.2, "useful with checking"), (20, "cannot be automated yet")],
)
def test_the_verdict_follows_the_models_noise_against_the_coders(model_noise, verdict):
    made, truth = planted(400, seconds=1, raters=4, rater_noise=0.5)
    scores = 5 + truth[:, None] + np.random.default_rng(1).normal(0, model_noise, (400, 1))
    row = judged(made, scores)
    assert row.verdict == verdict
    # Truth has variance 1; a coder adds 0.25, and the mean of three others a third of that.
    assert row.coder_vs_rest == pytest.approx(1 / np.sqrt(1.25 * (1 + 0.25 / 3)), abs=0.03)
    assert 0.87 < row.coverage < 0.93
    assert row.coders_worth == pytest.approx(0.25 / model_noise**2, rel=0.5, abs=0.05)


def test_one_coder_cannot_be_equalled():
    made, truth = planted(100, seconds=1)
    assert judged(made, 5 + truth[:, None]).verdict == "useful with checking"


def test_subgroups_reveal_a_bias():
    made, _ = planted(40, seconds=1)
    people = tuple(replace(each, attributes={"age": str(i)}) for i, each in enumerate(made.subjects))
    scores = made.means + (np.arange(40) >= 20)[:, None]
    rows = subgroups(Predictions(replace(made, subjects=people), scores, made.groups))
    assert {row.subgroup: round(row.bias, 6) for row in rows} == {"up to 19.5": 0, "over 19.5": 1}


def test_a_few_double_coded_targets_cannot_show_that_a_coder_is_equalled():
    made, truth = planted(100, seconds=1, raters=2, rater_noise=0.5)
    made.ratings[12:, :, 1] = np.nan
    assert judged(made, 5 + truth[:, None]).verdict == "useful with checking"


def test_a_rating_at_the_floor_is_never_a_high_extreme():
    kept = extremes(study([np.zeros((2, 1))] * 10, [1] * 9 + [5]))
    assert kept.means.ravel().tolist() == [0, 0, 1]


def test_too_few_groups_are_counted_in_the_reason():
    made, truth = planted(16, raters=2, rater_noise=0.1)
    assert "Only 8 groups were rated with it, and 9 are needed" in judged(made, 5 + truth[:, None]).reason


def test_a_reversed_coder_is_named_and_a_random_one_is_no_benchmark():
    made, truth = planted(200, seconds=1, raters=6, rater_noise=0.5)
    rng = np.random.default_rng(1)
    scores = 5 + truth[:, None] + rng.normal(0, 0.8, (200, 1))
    for last in (10 - made.ratings[:, :, 5:], rng.normal(5, 1, (200, 1, 1))):
        changed = replace(made, ratings=np.dstack([made.ratings[:, :, :5], last]), coders=tuple("ABCDEF"))
        assert judged(changed, scores).verdict == judged(made, scores).verdict == "useful with checking"
        named = [problem.problem[0] for problem in contrary_coders(changed)[0]]
        assert named == ["F"] * bool(np.corrcoef(last.ravel(), truth)[0, 1] < -0.5)


def test_a_model_cannot_equal_coders_who_agree_on_little():
    made, truth = planted(600, seconds=1, raters=3, rater_noise=2.5)
    assert judged(made, 5 + truth[:, None]).verdict == "coders disagree too much"


def test_a_model_that_knows_each_persons_level_is_not_said_to_follow_their_change():
    rng = np.random.default_rng(0)
    people = np.arange(40).repeat(4)
    level, change = rng.normal(0, 2, 40)[people], rng.normal(size=160)
    made = replace(study([np.zeros((2, 1))] * 160, level + change, people), people=people)
    blind, following = (
        judged(made, (level + part + rng.normal(0, 0.3, 160))[:, None]) for part in (0, change)
    )
    assert (
        blind.correlation > 0.8 and abs(blind.change) < 0.2 and "not shown to follow change" in blind.reason
    )
    assert following.change > 0.9 and "change" not in following.reason


def test_intervals_cover_those_above_the_floor_of_a_skewed_code():
    rng = np.random.default_rng(0)
    ratings = np.where(rng.random(400) < 0.85, 1, rng.uniform(3, 9, 400))
    made = study([np.zeros((2, 1))] * 400, ratings)
    scores = 1 + 0.4 * (ratings[:, None] - 1) + rng.normal(0, 0.3, (400, 1))
    _, high, _ = Predictions(made, scores, assign_folds(made.groups, 10)).calibrated
    assert np.mean((ratings <= high[:, 0])[ratings > 1]) > 0.85


def test_where_one_coder_rated_everyone_the_scale_is_nearly_theirs():
    made, _ = planted(200, raters=2, rater_noise=0.2)
    made.ratings[:, 0, 1] += 1.5
    made.ratings[40:, 0, 1] = np.nan
    gaps = made.means[:, 0] - made.ratings[:, 0, 0]
    assert gaps.mean() == pytest.approx(1.5 / 2 * 0.2, abs=0.03)
    assert gaps[:40].mean() == pytest.approx(gaps[40:].mean(), abs=0.06)


@pytest.mark.parametrize("groups", [10, 30])
def test_the_bootstrap_covers_a_true_correlation_95_times_in_100(groups):
    rng, weights = np.random.default_rng(0), resampled_weights(np.arange(groups).repeat(2))
    covered = []
    for _ in range(600):
        x, noise = rng.normal(size=(2, groups)).repeat(2, axis=1) + rng.normal(size=(2, 2 * groups))
        _, low, high = with_interval(metrics.correlation(x, x + noise, weights))
        covered.append(low < 0.5**0.5 < high)
    assert 0.92 < np.mean(covered) < 0.98
