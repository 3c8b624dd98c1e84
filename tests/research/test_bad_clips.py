import media
import pandas as pd
import pytest

import demeanor
from demeanor.research.emotions.clips import calm_clips


@pytest.fixture
def corpus(tmp_path):
    """Eight good clips, a file that is not audio, and a clip past the end of its file."""
    media.write(tmp_path / "talk.wav", media.speech(16))
    (tmp_path / "dia125_utt3.mp4").write_bytes(b"\0\0\0\x18ftypmp42 and no more")
    rows = [("talk.wav", at, at + 2, at, ("anger", "neutral")[at % 4 > 0]) for at in (*range(0, 16, 2), 99)]
    pd.DataFrame(
        [*rows, ("dia125_utt3.mp4", 0, 2, 0, "anger")], columns=["file", "start", "end", "speaker", "emotion"]
    ).to_csv(tmp_path / "clips.csv", index=False)
    return tmp_path


def test_bad_clips_are_named_and_left_out(corpus, caplog):
    assert demeanor.emotions.evaluate(corpus, network="tone")["n"].tolist() == [8]
    assert "dia125_utt3.mp4" in caplog.text and "talk.wav ends before its clip at 99 s" in caplog.text
    assert demeanor.emotions.train(corpus, out=corpus / "out", epochs=1)["clips"].sum() == 8


def test_a_corpus_with_no_good_clip_is_refused(corpus):
    (corpus / "talk.wav").write_bytes(b"")
    with pytest.raises(demeanor.DemeanorError, match="No clip of"):
        demeanor.emotions.evaluate(corpus, network="tone")


def test_a_calm_corpus_keeps_its_own_splits(corpus):
    splits = ["test"] * 4 + ["valid"] * 2 + ["train"] * 4
    pd.read_csv(corpus / "clips.csv").assign(split=splits).to_csv(corpus / "clips.csv", index=False)
    assert calm_clips([corpus])["part"].tolist() == ["test"] * 4 + ["validation"] * 2 + ["training"] * 4
