"""Codes on turns, from the coders' events to counts. The studies are synthetic, but for AnnoMI."""

import shutil

import media
import numpy as np
import pandas as pd
import pytest

import demeanor
from demeanor.commands.demo import STUDY
from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples
from demeanor.io.ratings import read_ratings

TURNS = [("T", 0, 4), ("C", 4, 5), ("T", 5, 6), ("T", 6.5, 9), ("C", 9, 14)]


@pytest.fixture
def sessions(tmp_path):
    """Six transcripts with no sound."""
    for number in range(6):
        table = pd.DataFrame(TURNS, columns=["speaker", "start", "end"]).assign(
            text=f"Words of session {number}."
        )
        table.to_csv(tmp_path / f"s{number}.csv", index=False)
    return tmp_path


def labels_of(sessions, events, **options):
    """Each code's label on each turn of the first session, when every session has these events."""
    rows = [(f"s{number}", *event) for number in range(6) for event in events]
    sheet = pd.DataFrame(rows, columns=["recording", "speaker", "start", "end", "act"])
    study = demeanor.load_study(sessions, sheet, no_audio=True, **options)
    first = [row for row, subject in enumerate(study.subjects) if subject.conversation.id == "s0"]
    return {
        code.name: {
            study.subjects[row].turn: code.kind.labels[int(study.ratings[row, at, 0])] for row in first
        }
        for at, code in enumerate(study.codes)
    }


def test_events_go_to_the_turns_that_they_overlap(sessions):
    events = [
        ("T", 0.3, 4.4, "ask"),
        ("T", 4.8, 8.7, "tell"),
        ("C", 3.7, 3.7, "agree"),
        ("C", 9.4, 13, "tell"),
    ]
    assert labels_of(sessions, events) == {"act": {0: "ask", 1: "agree", 2: "tell", 3: "tell", 4: "tell"}}


def test_uncoded_turns_of_a_coded_role_are_asked_about(sessions):
    events = [("T", 0, 4, "ask"), ("T", 5, 6, "tell")]
    with pytest.raises(demeanor.DemeanorError, match="--uncoded none"):
        labels_of(sessions, events)
    assert labels_of(sessions, events, uncoded="skip") == {"act": {0: "ask", 2: "tell"}}
    assert labels_of(sessions, events, uncoded="none") == {"act": {0: "ask", 2: "tell", 3: "none"}}


def test_labels_that_often_share_a_turn_become_codes_of_their_own(sessions):
    events = [("T", 0, 2.5, "ask"), ("T", 2.5, 4, "tell"), ("T", 5, 6, "ask"), ("T", 6.5, 9, "tell")]
    assert labels_of(sessions, events) == {
        "act: ask": {0: "ask", 2: "ask", 3: "none"},
        "act: tell": {0: "tell", 2: "none", 3: "tell"},
    }


def test_coders_agree_by_turn_and_by_time():
    marks = {
        "A": [(0, 8, "x"), (8, 9, "y"), (9, 10, "x"), (10, 20, "y")],
        "B": [(0, 8, "x"), (8, 9, "x"), (9, 10, "y"), (10, 20, "y")],
    }
    rows = [("r", "T", coder, *mark) for coder in marks for mark in marks[coder]]
    result = demeanor.agreement(
        pd.DataFrame(rows, columns=["recording", "speaker", "rater", "start", "end", "act"])
    )
    # They differ on two turns in four, but on two seconds in twenty; x has 45% of the time.
    chance = 0.45**2 + 0.55**2
    assert result.codes[["kappa", "kappa_by_time"]].values.tolist() == [
        pytest.approx([0, (0.9 - chance) / (1 - chance)])
    ]
    assert result.confusion["n"].tolist() == [2, 2, 2, 2]


def test_the_demos_labels_are_counted_and_never_come_back_as_a_coders(demo, tmp_path):
    out, result = demo
    assert result.turn_evaluation["kappa"].item() > 0.45
    shares = result.code_counts.set_index(["speaker", "label"])["share"]
    assert min(shares["Partner_A", "lively"], shares["Partner_B", "subdued"]) > 0.5
    labels, turns = (pd.read_csv(out / "turn-results" / f"{name}.csv") for name in ("turn_codes", "turns"))
    assert labels[["speaker", "start", "end"]].equals(turns[["speaker", "start", "end"]])
    assert result.code_counts["count"].sum() == pytest.approx(len(turns), abs=0.05)
    tiers = out / "turn-results" / "annotations" / "synthetic_25.TextGrid"
    assert "Partner_A (Behavior, model)" in tiers.read_text(encoding="utf-8")
    with pytest.raises(demeanor.DemeanorError):
        read_ratings(tiers)
    shutil.copy(tiers, tmp_path)
    again = demeanor.analyze(shutil.copy(media.CONVERSATION, tmp_path)).turns
    assert set(again["speaker"]) == {"Partner_A", "Partner_B"} and not again["text"].any()


def test_turns_after_a_dropout_get_no_label(demo, tmp_path):
    sound = read_samples(media.CONVERSATION)
    sound[len(sound) // 2 :] = 0
    for path in media.CONVERSATION.parent.glob(f"{media.CONVERSATION.stem}.*"):
        shutil.copy(path, tmp_path)
    (tmp_path / media.CONVERSATION.name).unlink()
    media.write(tmp_path / f"{media.CONVERSATION.stem}.wav", sound)
    labels = demeanor.analyze(tmp_path, model=demo[0] / "turn-model").turn_codes
    silent = labels[(labels["start"] > len(sound) / 2 / RATE) & (labels["end"] - labels["start"] > 1.5)]
    assert set(silent["status"]) == {"no sound"} and silent["label"].isna().all() and labels["label"].any()


def test_numbers_on_turns_are_scored_on_turns(ratings, tmp_path):
    turns = pd.read_csv(STUDY / "boris.csv").query("Coder == 'sim1'")
    turns = turns.set_axis(["_", "recording", "_", "speaker", "_", "_", "start", "end"], axis=1).drop(
        columns="_"
    )
    sheet = turns.assign(recording=turns["recording"].str[:-5]).merge(ratings.query("rater == 'sim1'"))
    assert demeanor.train(STUDY / "rated", sheet, out=tmp_path).evaluation["correlation"].item() > 0.6
    result = demeanor.analyze(media.CONVERSATION, model=tmp_path)
    assert result.codes[["speaker", "start", "end"]].equals(result.turns[["speaker", "start", "end"]])
    assert result.codes["score"].notna().all()


def test_real_counselling_is_coded_by_role_and_shuffled_labels_are_not_trusted(shared, tmp_path):
    folder = shared / "data" / "annomi"
    sheet = pd.read_csv(folder / "turn_codes.csv").drop_duplicates(["recording", "speaker", "start"])
    sheet = sheet[sheet["group"].isin(sheet["group"].unique()[::4])]
    therapist = sheet["speaker"] == "therapist"
    sheet.loc[~therapist, "talk"] = np.random.default_rng(0).permutation(sheet.loc[~therapist, "talk"])
    result = demeanor.train(folder / "sessions", sheet, no_audio=True, out=tmp_path)
    assert result.evaluation.set_index("code")["kappa"]["behaviour"] > 0.6
    assert set(result.categories.query("code == 'talk'")["verdict"]) == {"cannot be automated yet"}
    assert result.categories["count_ratio"].between(0.8, 1.2).all()
    labels = demeanor.analyze(folder / "sessions" / "mi002.csv", no_audio=True, model=tmp_path).turn_codes
    assert {*zip(labels["speaker"], labels["code"], strict=True)} == {
        ("therapist", "behaviour"),
        ("client", "talk"),
    }
