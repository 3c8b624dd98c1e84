from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from studies import planted, study, subject

from demeanor.models.familiarity import Envelope
from demeanor.models.neighbours import Neighbours
from demeanor.models.recipes import RECIPES
from demeanor.models.ridge import fit_ridge
from demeanor.models.stacking import blend_weights


@pytest.mark.parametrize("width", [2, 80])
def test_ridge_matches_scikit_learn_refitted_without_each_group(width):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(30, width)) / np.sqrt(width)
    features -= features.mean(axis=0)
    target = features @ rng.normal(size=width) + rng.normal(0, 0.3, 30)
    target -= target.mean()
    groups = rng.integers(12, size=30)
    held_out = {
        penalty: cross_val_predict(Ridge(penalty), features, target, groups=groups, cv=LeaveOneGroupOut())
        for penalty in np.logspace(-3, 1, 9)
    }
    best = min(held_out, key=lambda penalty: np.sum((held_out[penalty] - target) ** 2))
    fit = fit_ridge(features, target[:, None], groups)
    np.testing.assert_allclose(fit.held_out[:, 0], held_out[best], atol=1e-6)
    np.testing.assert_allclose(fit.weights[:, 0], Ridge(best).fit(features, target).coef_, atol=1e-6)


def test_noise_gets_no_share_of_a_blend():
    signal, noise, error = np.random.default_rng(0).normal(size=(3, 200))
    weights = blend_weights(np.column_stack([noise, signal]), signal + error / 4)
    assert weights[0] == 0
    assert weights[1] == pytest.approx(1, abs=0.05)


def test_a_lenient_coder_who_rated_other_recordings_is_corrected():
    made, truth = planted(90, raters=2, rater_noise=0.1)
    made.ratings[:, 0, 1] += 3
    made.ratings[:35, 0, 0] = made.ratings[55:, 0, 1] = np.nan
    assert np.corrcoef(np.nanmean(made.ratings, axis=2)[:, 0], truth)[0, 1] < 0.8
    assert np.corrcoef(made.means[:, 0], truth)[0, 1] > 0.98


def test_the_course_peaks_at_a_burst_and_averages_to_the_score():
    model = RECIPES["auto"].fit(planted()[0])
    rows = np.zeros((20, 10))
    rows[13, :5] = 6
    course = model.course(subject(rows))
    assert course.start[course.values.argmax()] == 13
    assert course.values.mean() == pytest.approx(model.predict([subject(rows)])[0, 0], abs=1e-4)


def test_a_voice_far_from_the_training_ones_is_unfamiliar():
    seen = planted(seed=0)[0]
    (familiarity,) = Envelope.around(RECIPES["ridge"].fit(seen), seen.subjects, seen)
    assert familiarity.covers(planted(seed=1)[0].subjects).mean() > 0.95
    assert not familiarity.covers([subject(np.full((8, 10), 6.0))])[0]


def test_neighbours_vote_fairly_when_one_class_talks_more():
    rng = np.random.default_rng(0)
    talkative = study([rng.normal(size=(400 if i % 2 else 40, 4)) for i in range(10)], np.arange(10) % 2)
    new = [subject(rng.normal(size=(500, 4)))]
    assert Neighbours().fit(talkative).predict(new)[0, 0] == pytest.approx(0.5, abs=0.1)
    assert replace(Neighbours(), balanced=False).fit(talkative).predict(new)[0, 0] > 0.8


def test_a_change_that_is_unwanted_is_penalised_as_an_error_would_be():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(40, 1)) + rng.normal(0, 0.1, (40, 2))
    features -= features.mean(axis=0)
    target, groups = features.sum(axis=1, keepdims=True), np.arange(40)
    assert fit_ridge(features, target, groups).weights.ravel() == pytest.approx([1, 1], abs=0.01)
    steadied = fit_ridge(features, target, groups, np.array([[30.0, 0]])).weights.ravel()
    assert steadied == pytest.approx([0, 2], abs=0.1)
