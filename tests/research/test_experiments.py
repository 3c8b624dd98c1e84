from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from studies import study

import demeanor
from demeanor.commands.demo import STUDY
from demeanor.core.schedule import Schedule
from demeanor.models.cross_validation import cross_validate
from demeanor.models.sequence import SequenceRecipe
from demeanor.research.experiments.catalogue import EXPERIMENTS
from demeanor.research.experiments.compose import _script
from demeanor.stats.folds import assign_folds
from demeanor.stats.metrics import weighted_accuracy

DEMO = STUDY / "rated", STUDY / "ratings.csv"


def test_only_the_gru_in_order_finds_the_order_code_and_nothing_finds_identity():
    """The composer's scripts, with made-up primitives: an actor's own voice, plus a shift for each emotion."""
    rng = np.random.default_rng(0)
    actors, voices, sequences, ratings = np.arange(240) // 2, rng.normal(0, 0.3, (120, 8)), [], []
    identities = rng.permutation(np.resize([1, 9], 120))
    for actor in actors:
        values, script = _script({"rising": "anger"}, rng)
        sequences.append(
            voices[actor] + 2 * (np.array(script) == "anger")[:, None] + rng.normal(size=(16, 8))
        )
        ratings.append([values["rising"], identities[actor]])
    made = study(sequences, ratings, actors)

    def accuracies(recipe):
        if isinstance(recipe, SequenceRecipe):
            recipe = replace(recipe, schedule=Schedule(epochs=8, rate=2e-3, batch=16))
        truth, predicted = cross_validate(recipe, made, assign_folds(actors, 3)).classes()
        return [weighted_accuracy(*pair) for pair in zip(truth.T, predicted.T, strict=True)]

    (in_order, *others) = np.ravel([accuracies(arm.recipe) for arm in EXPERIMENTS["order"].arms])
    assert in_order >= 0.8
    assert max(others) < 0.62


def test_an_experiment_writes_its_table_and_figure_and_does_not_repeat_folds(tmp_path, monkeypatch):
    table = demeanor.experiment("p2-table3", *DEMO, out=tmp_path, protocol="leave-four-out").table
    means = table[table["code"] == "mean of codes"]
    assert means["published"].tolist() == [56.88, 64.11, 69.11]
    assert (means["accuracy_low"] <= means["accuracy"]).all() and means["accuracy"].max() > 75
    assert {"table.csv", "figure.png", "figure.svg"} <= {
        path.name for path in (tmp_path / "p2-table3").iterdir()
    }

    monkeypatch.setattr("demeanor.models.neighbours.NeighbourModel.predict", None)
    pd.testing.assert_frame_equal(
        demeanor.experiment("p2-table3", *DEMO, protocol="leave-four-out").table, table
    )


@pytest.mark.parametrize("name", ["p1-figure7", "p2-figure2"])
def test_the_figures_set_low_ratings_beside_high_ones(name):
    table = demeanor.experiment(name, *DEMO).table
    if name == "p1-figure7":
        low, high = table["rating"].unique()
        assert low < 4 < 6 < high
    else:
        shares = table.filter(like="synthetic_").to_numpy()
        np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-3)
        assert shares.shape == (10, 10) and not shares.diagonal().any()


def test_a_composed_study_holds_what_its_ratings_say(shared, tmp_path):
    ratings = demeanor.compose(shared / "data" / "crema-d", out=tmp_path, couples=2, sessions=2)
    planted = pd.read_csv(tmp_path / "planted.csv")
    for row in ratings.itertuples():
        script = planted.query("recording == @row.recording and speaker == @row.speaker")["emotion"].tolist()
        assert script[8:].count("anger") == (4 if row.rising == 9 else 0) == 4 - script[:8].count("anger")
        assert script.count("happiness") == round((row.proportion - 1) * 6 / 8)
        assert script.count("fear") == (row.burst == 9)
    others = pd.read_csv(tmp_path / "other-actors" / "clips.csv", dtype=str)
    assert others["speaker"].nunique() == 68 and not set(others["speaker"]) & set(ratings["person"])
    assert demeanor.check(tmp_path / "recordings").empty
