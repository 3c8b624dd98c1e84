from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import balanced_accuracy_score
from studies import planted, study

from demeanor.evaluation.breakdowns import subgroups
from demeanor.evaluation.intervals import half_widths
from demeanor.evaluation.protocols import PROTOCOLS, extremes
from demeanor.evaluation.verdict import judge
from demeanor.stats import metrics
from demeanor.stats.folds import assign_folds, validation_rows
from demeanor.study.predictions import Predictions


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
    truth, first, second = (np.array(side, float) for side in (x > 0.5, x + y > 0.5, y > 0))
    assert metrics.weighted_accuracy(truth, first) == pytest.approx(balanced_accuracy_score(truth, first))
    wins = (first == truth)[first != second]
    assert metrics.mcnemar(truth, first, second) == pytest.approx(
        stats.binomtest(wins.sum(), len(wins)).pvalue
    )
    assert metrics.uncertainty_reduction(0.5, 0.75) == pytest.approx(1 - stats.entropy([0.25, 0.75], base=2))


def test_calibration_error_compares_the_leading_class_with_its_votes():
    probabilities, votes = np.array([[0.9, 0.1], [0.4, 0.6]]), np.array([[0.7, 0.3], [0.3, 0.7]])
    assert metrics.calibration_error(probabilities, votes) == pytest.approx((0.2 + 0.1) / 2)


def test_a_large_group_counts_once_in_an_interval():
    errors = np.r_[np.full(100, 0.1), np.arange(1.0, 19)][:, None]
    # Nineteen groups and the one to come: the 18th of 20 shares is the error 17.
    assert half_widths(errors, np.r_[np.zeros(100), np.arange(1, 19)]).tolist() == [17]
    assert half_widths(errors[-8:], np.arange(8)).tolist() == [np.inf]


@pytest.mark.parametrize(
    ("model_noise", "verdict"),
    [(0.2, "as good as a coder"), (1.2, "useful with checking"), (20, "cannot be automated yet")],
)
def test_the_verdict_follows_the_models_noise_against_the_coders(model_noise, verdict):
    made, truth = planted(400, seconds=1, raters=4, rater_noise=0.5)
    scores = 5 + truth[:, None] + np.random.default_rng(1).normal(0, model_noise, (400, 1))
    predictions = Predictions(made, scores, assign_folds(made.groups, 10))
    (row,) = judge(predictions, predictions)
    assert row.verdict == verdict
    # Truth has variance 1; a coder adds 0.25, and the mean of three others a third of that.
    assert row.coder_vs_rest == pytest.approx(1 / np.sqrt(1.25 * (1 + 0.25 / 3)), abs=0.03)
    assert 0.87 < row.coverage < 0.93


def test_one_coder_cannot_be_equalled():
    made, truth = planted(100, seconds=1)
    predictions = Predictions(made, 5 + truth[:, None], assign_folds(made.groups, 10))
    assert judge(predictions, predictions)[0].verdict == "useful with checking"


def test_subgroups_reveal_a_bias():
    made, _ = planted(40, seconds=1)
    people = tuple(replace(each, attributes={"age": str(i)}) for i, each in enumerate(made.subjects))
    scores = made.means + (np.arange(40) >= 20)[:, None]
    rows = subgroups(Predictions(replace(made, subjects=people), scores, made.groups))
    assert {row.subgroup: round(row.bias, 6) for row in rows} == {"up to 19.5": 0, "over 19.5": 1}


def test_a_few_double_coded_targets_cannot_show_that_a_coder_is_equalled():
    made, truth = planted(100, seconds=1, raters=2, rater_noise=0.5)
    made.ratings[12:, :, 1] = np.nan
    predictions = Predictions(made, 5 + truth[:, None], assign_folds(made.groups, 10))
    assert judge(predictions, predictions)[0].verdict == "useful with checking"


def test_a_rating_at_the_floor_is_never_a_high_extreme():
    kept = extremes(study([np.zeros((2, 1))] * 10, [1] * 9 + [5]))
    assert kept.means.ravel().tolist() == [0, 0, 1]
