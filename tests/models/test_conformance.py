"""What every recipe in the table must do."""

from dataclasses import replace

import numpy as np
import pytest
from studies import planted

from demeanor.core.schedule import Schedule
from demeanor.models.blend import Blend
from demeanor.models.cross_validation import cross_validate
from demeanor.models.folder import read_model, write_model
from demeanor.models.recipes import RECIPES
from demeanor.models.sequence import SequenceRecipe
from demeanor.stats.folds import assign_folds
from demeanor.study.codes import Code, Scale


def hurried(recipe, epochs=6):
    if isinstance(recipe, Blend):
        return Blend(tuple(hurried(part, epochs) for part in recipe.recipes))
    if isinstance(recipe, SequenceRecipe):
        return replace(recipe, schedule=Schedule(epochs=epochs, rate=3e-3, batch=8))
    return recipe


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_learns_numbers_despite_gaps_and_survives_saving(name, tmp_path):
    # Reduced-context networks read rows of 160 ms, so they get more of them.
    long = name.startswith(("reduced", "span"))
    study, truth = planted(48, seconds=30 if long else 3)
    second = np.where(np.arange(48)[:, None, None] % 3, -study.ratings, np.nan)
    study = replace(study, codes=study.codes * 2, ratings=np.hstack([study.ratings, second]))
    model = hurried(RECIPES[name]).fit(study[np.arange(36)])
    new = study.subjects[36:]
    scores = model.predict(new)
    assert np.corrcoef(scores[:, 0], truth[36:])[0, 1] > 0.6
    assert np.corrcoef(scores[:, 1], truth[36:])[0, 1] < -0.6
    assert abs(scores[:, 0].mean() - 5) < 1.5
    np.testing.assert_allclose(model.predict(new[:1]), scores[:1], atol=1e-5)
    assert model.course(new[0]).values.shape[1] == 2

    write_model(model, tmp_path)
    np.testing.assert_array_equal(read_model(tmp_path).predict(new), scores)


@pytest.mark.parametrize("name", ["auto", "ridge", "ebp4", "reduced0", "neighbours"])
def test_a_recipe_learns_two_classes(name):
    study, truth = planted(60, seconds=30 if name == "reduced0" else 4)
    study = replace(
        study,
        codes=(Code("high", Scale(0, 1, binary=True)),),
        ratings=(truth > 0).astype(float)[:, None, None],
    )
    scores = hurried(RECIPES[name]).fit(study[np.arange(40)]).predict(study.subjects[40:])[:, 0]
    assert scores.min() >= 0 and scores.max() <= 1
    assert np.mean((scores > 0.5) == (truth[40:] > 0)) >= 0.75


@pytest.mark.parametrize("name", ["auto", "ridge", "ebp4", "neighbours-raw"])
def test_changing_a_test_folds_ratings_changes_none_of_its_predictions(name):
    study, _ = planted(24, seconds=3, raters=3, rater_noise=0.5)
    study.ratings[::2, :, 0] = np.nan
    folds, recipe = assign_folds(study.groups, 2), hurried(RECIPES[name], epochs=2)
    changed = replace(
        study, ratings=np.where((folds == 0)[:, None, None], 40 - 3 * study.ratings, study.ratings)
    )
    before, after = (cross_validate(recipe, each, folds).scores for each in (study, changed))
    np.testing.assert_array_equal(before[folds == 0], after[folds == 0])
    assert not np.allclose(before[folds == 1], after[folds == 1])
