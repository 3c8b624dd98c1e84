"""What a researcher can reach from Python, and add from a package of their own."""

import os
from pathlib import Path

import media
import numpy as np
import pandas as pd
import pytest
import soxr
from running import command, python
from sklearn.linear_model import LogisticRegression, Ridge

import demeanor
from demeanor.commands.demo import STUDY

RATED = STUDY / "rated", STUDY / "ratings.csv"
IN_WORKERS = """
import os, sys, demeanor
study = demeanor.load_study(*sys.argv[1:], jobs=2)
assert os.getpid() not in study.to_arrays("contour")[0][:, 1]
"""


@pytest.fixture(scope="module")
def study():
    return demeanor.load_study(*RATED)


def test_a_package_adds_an_encoder_and_a_recipe_by_entry_point(tmp_path):
    installed = {
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).with_name("plugin")), os.environ["PYTHONPATH"]])
    }
    run = python("-c", IN_WORKERS, *RATED, **installed)
    assert run.returncode == 0, run.stderr
    for name in ("evaluate", "train"):
        assert (
            command(name, *RATED, "--recipe", "line", "--out", tmp_path / name, **installed).returncode == 0
        )
    methods = (tmp_path / "evaluate" / "methods.txt").read_text(encoding="utf-8")
    for part in ("swings in level (Test, 1933)", "a straight line (Test, 1805)", "On level.", "On lines."):
        assert part in methods
    scoring = "analyze", media.CONVERSATION, "--model", tmp_path / "train", "--out", tmp_path / "out"
    assert command(*scoring, **installed).returncode == 0
    assert pd.read_csv(tmp_path / "out" / "codes.csv")["score"].between(1, 9).all()
    assert "needs the package tiny-lab" in command(*scoring).stderr


def test_samples_in_any_layout_give_the_frames_of_their_file(tmp_path):
    from_file = demeanor.encode(media.write(tmp_path / "a.wav", media.speech(4)))
    fast = soxr.resample(media.speech(4), 16_000, 44_100)
    for samples in (fast, np.stack([fast, fast]), (np.column_stack([fast, fast]) * 32767).astype(np.int16)):
        frames = demeanor.encode(samples, rate=44_100)
        np.testing.assert_allclose(np.asarray(frames)[:, :7], np.asarray(from_file)[:, :7], atol=0.03)
    assert from_file.to_pandas()["anger"].tolist() == np.asarray(from_file)[:, 0].tolist()
    assert np.asarray(demeanor.features(fast, rate=44_100)).shape == (398, 84)


@pytest.mark.parametrize(
    ("samples", "rate"), [(np.zeros(99), None), (np.full(99, np.nan), 8000), ([1, 2], 8000)]
)
def test_samples_that_are_not_sound_are_refused(samples, rate):
    with pytest.raises(demeanor.DemeanorError):
        demeanor.encode(samples, rate=rate)


def test_arrays_line_up_with_the_sheet(study, ratings):
    X, y, groups = study.to_arrays("tone")
    np.testing.assert_allclose(y, ratings.groupby(["recording", "speaker"])["animation"].mean())
    assert groups.tolist() == np.arange(24).repeat(2).tolist()
    assert np.corrcoef(Ridge().fit(X[:32], y[:32]).predict(X[32:]), y[32:])[0, 1] > 0.6


def test_the_seed_sets_the_folds(study):
    folds = [
        demeanor.evaluate(study, recipe=Ridge(), seed=seed).predictions["fold"].tolist() for seed in (1, 1, 2)
    ]
    assert folds[0] == folds[1] != folds[2]


def test_a_classifier_learns_two_classes_and_no_estimator_is_saved(study, ratings, tmp_path):
    lively = ratings.assign(animation=1 * (ratings["animation"] > 5))
    assert (
        demeanor.evaluate(RATED[0], lively, recipe=LogisticRegression()).evaluation["accuracy"].item() > 0.75
    )
    with pytest.raises(demeanor.DemeanorError, match="no pickles"):
        demeanor.train(study, recipe=Ridge(), out=tmp_path)


def test_a_mistyped_option_is_named_with_the_nearest():
    with pytest.raises(demeanor.DemeanorError, match=r"no option 'speaker'.*'speakers'"):
        demeanor.analyze(media.CONVERSATION, speaker=2)


def test_a_watcher_sees_progress_and_can_cancel(few, tmp_path):
    def stop_at_two(progress):
        if progress.done == 2:
            raise demeanor.Cancelled

    with pytest.raises(demeanor.Cancelled), demeanor.watching(stop_at_two):
        demeanor.analyze(few, out=tmp_path / "out")
    assert not list(tmp_path.glob("out/[!.]*"))
