from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from studies import study

import demeanor
from demeanor.commands.demo import STUDY
from demeanor.core.schedule import Schedule
from demeanor.models.cross_validation import cross_validate
from demeanor.models.neighbours import Neighbours, Space
from demeanor.models.sequence import SequenceRecipe
from demeanor.research.experiments.catalogue import EXPERIMENTS
from demeanor.research.experiments.compose import _script
from demeanor.research.experiments.published import MEAN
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
    assert table.query("code == 'blame'")["published"].tolist() == [55.0, 61.07, 71.78]
    assert (means["accuracy_low"] <= means["accuracy"]).all() and means["accuracy"].max() > 75
    assert {"table.csv", "figure.png", "figure.svg"} <= {
        path.name for path in (tmp_path / "p2-table3").iterdir()
    }

    monkeypatch.setattr("demeanor.models.neighbours.NeighbourModel.predict", None)
    pd.testing.assert_frame_equal(
        demeanor.experiment("p2-table3", *DEMO, protocol="leave-four-out").table, table
    )


def test_each_published_mean_is_the_mean_of_its_codes():
    rows = [
        dict(arm.published) for each in EXPERIMENTS.values() for arm in each.arms if MEAN in arm.published
    ]
    assert len(rows) > 14
    for row in rows:
        assert row.pop(MEAN) == pytest.approx(np.mean(list(row.values())), abs=0.011)
    assert EXPERIMENTS["p1-table4"].arms[0].name == "B-BP"


def test_as_published_the_manifold_learns_once_from_everyone_and_table_2_is_one_code(monkeypatch):
    heard = []

    def note(recipe, subjects):
        heard.append(len(subjects))
        return Space(recipe.encoder)

    monkeypatch.setattr(Neighbours, "learn_space", note)
    ratings = pd.read_csv(DEMO[1])
    code = ratings.columns[-1]
    table = demeanor.experiment(
        "p2-table2",
        DEMO[0],
        ratings.rename(columns={code: "Acceptance"}),
        codes="Acceptance",
        as_published=True,
    ).table
    assert heard == [48] * 3
    assert table.groupby("code")["published"].count().to_dict() == {"Acceptance": 3, MEAN: 0}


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


def test_more_votes_average_out_noisy_ratings():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=300)
    made = study(truth[:, None, None] + rng.normal(0, 0.01, (300, 2, 1)), truth + rng.normal(size=300))
    one, many = (
        np.corrcoef(recipe.fit(made[np.arange(200)]).predict(made.subjects[200:])[:, 0], truth[200:])[0, 1]
        for recipe in (Neighbours().as_published(), Neighbours())
    )
    assert one < 0.9 and many > 0.95
