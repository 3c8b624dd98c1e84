"""The main job on real speech and real human ratings."""

import numpy as np
import pandas as pd
import pytest

import demeanor


@pytest.fixture(scope="module")
def study(shared):
    folder = shared / "data" / "speechocean"
    return folder, pd.read_csv(folder / "ratings.csv", dtype={"recording": str})


def test_every_code_is_learned_beyond_its_confounds(study):
    folder, ratings = study
    figures = demeanor.evaluate(
        folder / "recordings", ratings, speakers=1, people=folder / "people.csv", confounds=["sex", "age"]
    ).evaluation
    assert figures["code"].tolist() == ["accuracy", "fluency", "prosody", "total"]
    assert (figures["correlation"] > 0.85).all()
    assert (figures["adjusted_low"] > 0.3).all()
    assert figures["coverage"].between(0.85, 0.95).all()


def test_shuffled_ratings_cannot_be_automated(study):
    folder, ratings = study
    ids = ratings["recording"].unique()
    shuffled = ratings["recording"].map(
        dict(zip(ids, np.random.default_rng(0).permutation(ids), strict=True))
    )
    figures = demeanor.evaluate(
        folder / "recordings", ratings.assign(recording=shuffled), speakers=1
    ).evaluation
    assert (figures["correlation"].abs() < 0.3).all()
    assert set(figures["verdict"]) == {"cannot be automated yet"}
