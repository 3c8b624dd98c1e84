"""The demo's synthetic audio, under made-up transcripts."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest

import demeanor
from demeanor.commands.demo import STUDY
from demeanor.encoders.text import ENGLISH
from demeanor.io.turns import read_turns

pytestmark = pytest.mark.skipif(
    not os.environ.get("CI") and not all(file.path().exists() for file in ENGLISH.downloads),
    reason="needs `demeanor download`",
)
BLAMING = [
    "You never {}, and it is your fault.",
    "Why can't you ever {}?",
    "I am sick of how you refuse to {}.",
]
KIND = ["Thank you for offering to {}.", "I love it when we {} together.", "It was kind of you to {}."]
CHORES = [
    "cook dinner",
    "pay the bills",
    "visit my mother",
    "clean the kitchen",
    "walk the dog",
    "plan a trip",
]


@pytest.fixture(scope="module")
def transcribed(tmp_path_factory):
    """A folder of recordings, and a sheet whose `blame` is set by the words alone."""
    folder, rng, blame = tmp_path_factory.mktemp("words"), np.random.default_rng(0), []
    for sound in sorted(STUDY.glob("rated/*.opus")):
        shutil.copy(sound, folder)
        turns = pd.DataFrame(read_turns(sound.with_suffix(".rttm"), sound.stem))
        blames = rng.random(len(turns)) < turns["speaker"].map(
            {"Partner_A": rng.random(), "Partner_B": rng.random()}
        )
        turns["text"] = [rng.choice(BLAMING if each else KIND).format(rng.choice(CHORES)) for each in blames]
        turns.to_csv(folder / f"{sound.stem}.csv", index=False)
        blame += [
            (sound.stem, who, 1 + 8 * share) for who, share in blames.groupby(turns["speaker"]).mean().items()
        ]
    sheet = pd.DataFrame(blame, columns=["recording", "speaker", "blame"])
    return folder, pd.read_csv(STUDY / "ratings.csv").merge(sheet)


def test_auto_finds_a_code_in_the_words_and_loses_nothing_when_they_are_noise(transcribed):
    with_words, without = (
        demeanor.evaluate(folder, transcribed[1]).evaluation.set_index("code")["correlation"]
        for folder in (transcribed[0], STUDY / "rated")
    )
    assert with_words["blame"] > 0.85 and without["blame"] < 0.4
    assert with_words["animation"] > without["animation"] - 0.01


def test_a_model_that_reads_words_does_not_score_without_them(transcribed, tmp_path):
    demeanor.train(*transcribed, out=tmp_path)
    codes = demeanor.analyze(STUDY / "new", model=tmp_path).codes
    assert set(codes["status"]) == {"no transcript"} and codes["score"].isna().all()
