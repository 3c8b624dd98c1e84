"""Training each kind of encoder on a tiny corpus of the demo's synthetic speech, and using the result."""

import media
import numpy as np
import pandas as pd
import pytest

import demeanor
from demeanor.commands.demo import STUDY
from demeanor.core.emotions import EMOTIONS
from demeanor.core.signal import Joined
from demeanor.speakers.activity import detect_activity
from demeanor.training.augment import change_speed


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Slowed speech stands for fear and quickened speech for disgust, which no shipped network would guess."""
    folder, sound, rows = tmp_path_factory.mktemp("corpus"), media.speech(30), []
    speech = Joined(sound, detect_activity(sound).speech)
    for index, start in enumerate(range(0, 56 * 5000, 5000)):
        for emotion, speed in (("fear", 0.6), ("disgust", 1.8)):
            media.write(folder / f"{index}{emotion}.wav", change_speed(speech[start : start + 24_000], speed))
            rows.append((f"{index}{emotion}.wav", index // 4, emotion, "valid" if index >= 44 else "train"))
    pd.DataFrame(rows, columns=["file", "speaker", "emotion", "split"]).to_csv(
        folder / "clips.csv", index=False
    )
    return folder


@pytest.mark.parametrize(("network", "epochs"), [("paper", 4), ("tone", 2)])
def test_a_network_learns_a_users_own_corpus(corpus, tmp_path, network, epochs):
    demeanor.emotions.train(corpus, out=tmp_path, network=network, epochs=epochs)
    (row,) = demeanor.emotions.evaluate(corpus, weights=tmp_path).itertuples()
    assert (row.network, row.n) == (network, 24)
    assert row.mean > 80 and np.isnan(row.anger)


def test_as_published_er_hears_clips_with_their_pauses_and_no_teacher(corpus, tmp_path, monkeypatch):
    for unused in ("without_pauses", "find_encoders"):
        monkeypatch.setattr(f"demeanor.research.emotions.paper.{unused}", None)
    demeanor.emotions.train(corpus, out=tmp_path, network="paper", epochs=1, as_published=True)
    table = demeanor.experiment("p1-table2", corpus, weights=tmp_path, as_published=True).table
    assert table["arm"].tolist() == ["disgust", "fear", "mean"] and table["accuracy"].notna().all()


def test_a_model_keeps_the_manifold_that_it_was_trained_with(tmp_path):
    demeanor.manifold.train(media.CONVERSATION, out=tmp_path / "own", size="small", epochs=3)
    rated = STUDY / "rated", STUDY / "ratings.csv"
    demeanor.train(*rated, out=tmp_path / "model", recipe="neighbours", weights=tmp_path / "own")
    stored = {path.read_bytes() for path in (tmp_path / "model").glob("*.onnx")}
    assert (tmp_path / "own" / "manifold-5s.onnx").read_bytes() in stored


def test_a_recording_is_most_similar_to_its_own_copy(tmp_path):
    media.write(tmp_path / "copy.wav", media.speech(31))
    turns = media.CONVERSATION.with_suffix(".rttm").read_text()
    (tmp_path / "copy.rttm").write_text(turns.replace("synthetic_25", "copy"))
    recordings = [tmp_path / "copy.wav", media.CONVERSATION, *STUDY.glob("rated/synthetic_0[1-4].opus")]
    result = demeanor.similar(recordings, out=tmp_path / "out")
    assert result.closest.set_index("recording").loc["copy", "closest"] == "synthetic_25"
    assert (tmp_path / "out" / "similarity.png").exists()


def test_fine_tuning_on_other_moods_does_not_spread_them_over_ordinary_speech(corpus, tmp_path):
    demeanor.emotions.train(corpus, out=tmp_path / "own", epochs=2)
    before, after = (
        demeanor.analyze(media.CONVERSATION, weights=weights).speakers[list(EMOTIONS)].to_numpy()
        for weights in (None, tmp_path / "own")
    )
    assert 0 < np.abs(after - before).max() < 0.15


@pytest.mark.parametrize("column", [{"split": "test"}, {"emotion": "anger"}])
def test_a_corpus_with_nothing_to_learn_is_refused(corpus, tmp_path, column):
    clips = pd.read_csv(corpus / "clips.csv")
    clips.assign(file=[corpus / file for file in clips["file"]], **column).to_csv(
        tmp_path / "clips.csv", index=False
    )
    with pytest.raises(demeanor.DemeanorError, match="nothing to learn"):
        demeanor.emotions.train(tmp_path, out=tmp_path / "out")


@pytest.mark.parametrize(("n", "message"), [(1, "only one speaker"), (2, "No speech was found")])
def test_a_calm_check_that_cannot_check_is_refused(corpus, tmp_path, n, message):
    for index in range(n):
        media.write(tmp_path / f"{index}.wav", np.zeros(32_000, np.float32))
    with pytest.raises(demeanor.DemeanorError, match=message):
        demeanor.emotions.train(corpus, out=tmp_path / "out", calm_check=tmp_path, epochs=1)


def test_misspelt_weights_are_not_taken_for_the_shipped_ones(corpus, tmp_path):
    with pytest.raises(demeanor.DemeanorError, match="holds no tone network"):
        demeanor.emotions.evaluate(corpus, network="tone", weights=tmp_path / "typo")
