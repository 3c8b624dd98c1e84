"""From recordings and ratings to scores, on the demo's synthetic study."""

import shutil

import media
import numpy as np
import pandas as pd
import pytest
from running import command

import demeanor
from demeanor import DemeanorError
from demeanor.acoustics.channels import mix, noise
from demeanor.commands.demo import STUDY
from demeanor.core.emotions import EMOTIONS

RATED = STUDY / "rated"


def test_the_demo_finds_the_planted_code(demo):
    out, result = demo
    high, low = result.codes.sort_values("planted", ascending=False).itertuples()
    assert high.score - low.score > 3
    assert low.low < low.score < low.high
    assert result.evaluation["correlation"].item() > 0.8
    headers = {
        "results/turns": "recording speaker start end text",
        "results/timeline": "recording speaker start end " + " ".join(EMOTIONS),
        "results/speakers": "recording speaker speech_seconds turns snr_db status " + " ".join(EMOTIONS),
        "results/codes": "recording speaker code score low high status",
        "results/problems": "recording problem remedy",
        "evaluation/evaluation": "recipe code n verdict reason",
        "evaluation/predictions": "recipe recording speaker code fold rating score",
    }
    for name, header in headers.items():
        assert " ".join(pd.read_csv(out / f"{name}.csv").columns).startswith(header)


def test_the_timeline_covers_speech_and_nothing_else():
    result = demeanor.analyze(media.CONVERSATION)
    turns, timeline = result.turns, result.timeline
    for row in timeline.itertuples():
        own = turns[turns["speaker"] == row.speaker]
        assert ((own["start"] <= row.start + 1e-3) & (row.end <= own["end"] + 1e-3)).any()
    assert len(timeline) == pytest.approx(result.speakers["speech_seconds"].sum(), rel=0.2)
    np.testing.assert_allclose(timeline[list(EMOTIONS)].sum(axis=1), 1, atol=1e-3)


def test_the_livelier_partner_is_more_aroused_and_pitch_is_set_against_their_own(demo):
    out, result = demo
    speakers, timeline = (pd.read_csv(out / "results" / f"{name}.csv") for name in ("speakers", "timeline"))
    speakers, seconds = speakers.set_index("speaker"), timeline.groupby("speaker")
    high, low = result.codes.sort_values("planted", ascending=False)["speaker"]
    assert speakers["arousal"][high] > speakers["arousal"][low]
    np.testing.assert_allclose(seconds["pitch_hz"].median(), speakers["pitch_hz"], rtol=0.05)
    np.testing.assert_allclose(seconds["pitch_semitones"].median(), 0, atol=1)


def test_analyze_and_the_default_recipe_need_no_torch_and_no_network(demo, tmp_path, monkeypatch):
    assert command("train", RATED, STUDY / "ratings.csv", "--out", tmp_path / "model").returncode == 0
    monkeypatch.setenv("DEMEANOR_CACHE", str(tmp_path / "empty"))
    run = command("analyze", media.CONVERSATION, "--model", tmp_path / "model", "--out", tmp_path / "out")
    assert run.returncode == 0, run.stderr
    assert pd.read_csv(tmp_path / "out" / "codes.csv")["score"].tolist() == demo[1].codes["score"].tolist()


def test_bad_files_are_named_and_the_rest_are_finished(demo, tmp_path):
    folder, speech = tmp_path / "in", media.speech()
    folder.mkdir()
    media.write(folder / "0042.wav", speech)
    media.write(folder / "brief.wav", speech[:30_000])
    (folder / "a.wav").write_bytes(b"")
    (folder / "b.mp4").write_bytes(b"not a video" * 99)
    media.write(folder / "c.wav", speech * 0)
    media.write(folder / "d.wav", speech[:1600])
    media.write(folder / "e.wav", mix(speech, noise(len(speech), np.random.default_rng(0)), snr_db=0))
    (folder / "f.wav").write_bytes((folder / "0042.wav").read_bytes()[:200_000])
    run = command("analyze", folder, "--speakers", 1, "--model", demo[0] / "model", "--out", tmp_path / "out")

    assert run.returncode == 1
    problems = pd.read_csv(tmp_path / "out" / "problems.csv", index_col="recording")["problem"]
    causes = {
        "a": "empty",
        "b": "corrupt",
        "c": "silent",
        "d": "too short",
        "e": "too noisy",
        "f": "truncated",
    }
    assert list(problems.index) == list(causes)
    assert all(cause in problems[name] for name, cause in causes.items())
    codes = pd.read_csv(tmp_path / "out" / "codes.csv", dtype={"recording": str}, index_col="recording")
    assert list(codes["score"].dropna().index) == ["0042"]
    assert codes["status"][1:].to_dict() == {
        "brief": "too little speech",
        "e": "too noisy",
        "f": "damaged file",
    }


def test_a_mistake_gets_a_remedy_and_no_traceback(tmp_path):
    run = command("analyze", media.CONVERSATION, "--model", tmp_path, "--out", tmp_path / "out")
    assert run.returncode == 2
    assert "demeanor train" in run.stderr


def test_a_failed_code_carries_its_verdict_into_the_scores(ratings, tmp_path):
    subjects = ratings.groupby(["recording", "speaker"]).ngroup()
    ratings["luck"] = np.random.default_rng(0).integers(1, 10, 48)[subjects]
    demeanor.train(RATED, ratings, out=tmp_path)
    codes = demeanor.analyze(media.CONVERSATION, model=tmp_path).codes
    assert set(codes.loc[codes["code"] == "luck", "status"]) == {"cannot be automated yet"}
    assert set(codes.loc[codes["code"] == "animation", "status"]) == {"ok"}


def test_a_sheet_without_speakers_rates_whole_recordings(ratings, tmp_path):
    demeanor.train(RATED, ratings.groupby("recording", as_index=False)["animation"].mean(), out=tmp_path)
    assert demeanor.analyze(media.CONVERSATION, model=tmp_path).codes["speaker"].tolist() == [""]


def test_a_sheet_of_timed_stretches_scores_stretches(ratings, tmp_path):
    halves = pd.concat([ratings.assign(start=start, end=start + 15) for start in (0, 15)])
    assert demeanor.train(RATED, halves, out=tmp_path).evaluation["correlation"].item() > 0.7
    codes = demeanor.analyze(media.CONVERSATION, model=tmp_path).codes.dropna(subset="score")
    assert {(0, 15), (15, 30)} <= set(zip(codes["start"], codes["end"], strict=True))


@pytest.mark.parametrize("column", ["group", "person", "speaker"])
def test_someone_who_comes_back_stays_in_one_fold(ratings, column, tmp_path):
    couple = ratings["recording"].str[-2:].astype(int) // 2
    ratings[column] = couple if column == "group" else ratings["speaker"] + couple.astype(str)
    roles = pd.read_csv(STUDY / "ratings.csv")[["recording", "speaker"]].assign(role=ratings["speaker"])
    roles.drop_duplicates().to_csv(tmp_path / "roles.csv", index=False)
    held_out = demeanor.evaluate(RATED, ratings, recipe="ridge", roles=tmp_path / "roles.csv").predictions
    assert held_out.groupby(held_out["recording"].str[-2:].astype(int) // 2)["fold"].nunique().max() == 1


def test_a_rating_that_fits_no_voice_is_refused(ratings, tmp_path):
    with pytest.raises(DemeanorError, match=r"'wife' cannot be tied to a voice.*roles\.csv"):
        demeanor.train(RATED, ratings.replace("Partner_A", "wife"), out=tmp_path)


def test_check_lists_every_problem_at_once(few, ratings):
    ratings = ratings[ratings["recording"] <= "synthetic_05"].replace("synthetic_01", "synthetic_1")
    ratings.loc[10, "animation"] = -99
    for suffix in ("opus", "rttm"):
        shutil.copy(few / f"synthetic_05.{suffix}", few / f"synthetic_06.{suffix}")
    (few / "synthetic_06.rttm").write_text((few / "synthetic_06.rttm").read_text().replace("_05", "_06"))
    problems = demeanor.check(few, pd.concat([ratings, ratings[-1:]]))
    text = " ".join(problems["problem"] + problems["remedy"])
    assert len(problems) == 4
    assert "Write 'synthetic_01'" in text and "-99" in text and "the same file as synthetic_05" in text


def test_suggest_names_only_unrated_recordings(ratings):
    chosen = demeanor.suggest(RATED, ratings[ratings["recording"] <= "synthetic_20"], count=9).suggestions
    assert sorted(chosen["recording"]) == [f"synthetic_{number}" for number in range(21, 25)]
    assert chosen["gain"].is_monotonic_decreasing


def test_a_third_voice_that_is_never_heard_alone_stops_nothing(few, ratings, tmp_path):
    with (few / "synthetic_01.rttm").open("a") as file:
        file.write("SPEAKER synthetic_01 1 1.0 0.1 <NA> <NA> Guest <NA> <NA>\n")
    demeanor.train(few, ratings[ratings["recording"] <= "synthetic_06"], out=tmp_path / "model")
    codes = demeanor.analyze(few / "synthetic_01.opus", model=tmp_path / "model").codes
    assert codes.loc[codes["score"].isna(), ["speaker", "status"]].values.tolist() == [
        ["Guest", "too little speech"]
    ]


def test_every_command_stays_a_function_after_use():
    demeanor.features(media.CONVERSATION)
    assert all(
        callable(getattr(demeanor, name)) for name in set(dir(demeanor)) - {"emotions", "manifold", "plots"}
    )


def test_options_can_be_typed_as_on_the_command_line(ratings):
    ratings = ratings.rename(columns={"rater": "Helper"}).assign(other=1)
    ratings.loc[0, "animation"] = -99
    result = demeanor.agreement(ratings, columns="rater=Helper", codes="animation", missing=-99, scale="1,9")
    assert result.codes[["code", "raters"]].values.tolist() == [["animation", 3]]


def test_a_minus_one_below_the_scale_is_not_a_rating(ratings):
    ratings.loc[::18, "animation"] = -1
    with pytest.raises(DemeanorError, match="--missing=-1"):
        demeanor.agreement(ratings)


def test_a_speaker_column_under_a_strange_header_is_not_ignored(ratings):
    one_each = ratings[ratings["speaker"] == "Partner_A"].rename(columns={"speaker": "Focal"})
    assert "speaker=focal" in demeanor.check(RATED, one_each)["remedy"].item()


def test_a_score_says_so_if_its_recording_was_trained_on_or_its_role_never_rated(ratings, tmp_path):
    demeanor.train(RATED, ratings[ratings["speaker"] == "Partner_A"], out=tmp_path)
    codes = demeanor.analyze([media.CONVERSATION, RATED / "synthetic_01.opus"], model=tmp_path).codes
    assert codes["score"].notna().all()
    assert codes.set_index(["recording", "speaker"])["status"].to_dict() == {
        ("synthetic_01", "Partner_A"): "trained on this recording",
        ("synthetic_01", "Partner_B"): "trained on this recording",
        ("synthetic_25", "Partner_A"): "ok",
        ("synthetic_25", "Partner_B"): "role never rated",
    }
    assert not any(b"synthetic_" in path.read_bytes() for path in tmp_path.iterdir())
    assert (
        "From 1 to 9, for each speaker. It was rated for Partner_A." in (tmp_path / "README.md").read_text()
    )


def test_length_and_gain_leave_a_score_alone_and_a_ruined_recording_gets_a_status(demo, tmp_path):
    speech = media.speech(30)
    ruined = mix(speech, noise(len(speech), np.random.default_rng(0)), snr_db=8)
    for name, sound in {
        "a": speech,
        "long": np.tile(speech, 5),
        "quiet": speech / 10,
        "ruined": ruined,
    }.items():
        media.write(tmp_path / f"{name}.wav", sound)
    codes = demeanor.analyze(tmp_path, model=demo[0] / "model", speakers=1).codes.set_index("recording")
    assert np.ptp(codes["score"][["a", "long", "quiet"]]) < 0.15
    assert codes["status"]["ruined"] == "unlike the training recordings"


def test_a_saved_model_is_judged_on_a_new_wave_and_shows_its_offset(ratings, tmp_path):
    demeanor.train(RATED, ratings[ratings["recording"] <= "synthetic_12"], out=tmp_path / "model")
    harsher = ratings.assign(animation=ratings["animation"] + 2)
    result = demeanor.evaluate(RATED, harsher, model=tmp_path / "model", out=tmp_path / "out")
    (row,) = result.evaluation.itertuples()
    assert (row.n, row.correlation > 0.75, row.offset) == (24, True, pytest.approx(-2, abs=0.6))
    assert "below the ratings" in row.reason and "24 (trained on this recording)" in result.methods


def test_check_names_a_reversed_coder_and_whatever_evaluate_would_warn_of(ratings):
    ratings.loc[ratings["rater"] == "sim2", "animation"] = 10 - ratings["animation"]
    people = ratings[["recording", "speaker"]].drop_duplicates()[2:].assign(age=30)
    problems = " ".join(demeanor.check(RATED, ratings, people=people)["problem"])
    assert "sim2's ratings of animation run against" in problems and "sim1" not in problems
    assert "no row for synthetic_01" in problems
