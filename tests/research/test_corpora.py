import h5py
import numpy as np
import pytest
from numpy import nan

from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import StudyError
from demeanor.research.corpora import read_corpus


def make(folder, *empty, texts=None):
    for name, text in (dict.fromkeys(empty, "") | (texts or {})).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def assert_intensities(clips, expected):
    np.testing.assert_allclose(clips[list(EMOTIONS)], expected)


def test_a_listing_masks_the_classes_that_it_lacks(tmp_path):
    listing = "File,speaker,emotion,split\na.wav,01,Angry,train\nb.wav,01,sad,dev\nc.wav,02,enthusiasm,\n"
    clips = read_corpus(make(tmp_path / "mine", "a.wav", "b.wav", "c.wav", texts={"clips.csv": listing}))
    assert list(clips) == [
        "corpus",
        "path",
        "start",
        "end",
        "speaker",
        "split",
        "emotion",
        "voted",
        *EMOTIONS,
    ]
    assert clips[["corpus", "speaker", "split", "emotion", "voted"]].values.tolist() == [
        ["mine", "01", "train", "anger", False],
        ["mine", "01", "valid", "sadness", False],
        ["mine", "02", "", "enthusiasm", False],
    ]
    assert_intensities(clips, [[1, nan, nan, nan, 0, nan, nan], [0, nan, nan, nan, 1, nan, nan], [nan] * 7])


def test_votes_become_shares_and_a_clip_without_any_keeps_its_label(tmp_path):
    listing = "file,emotion,votes_anger,votes_neutral\na.wav,anger,1,3\nb.wav,anger,0,0\nc.wav,neutral,,2\n"
    clips = read_corpus(make(tmp_path, "a.wav", "b.wav", "c.wav", texts={"clips.csv": listing}) / "clips.csv")
    assert clips[["voted", "anger", "neutral"]].values.tolist() == [
        [True, 0.25, 0.75],
        [False, 1, 0],
        [True, 0, 1],
    ]


def test_a_few_absent_clips_are_reported_and_many_are_refused(tmp_path):
    make(tmp_path, "a.wav", texts={"clips.csv": "file\na.wav\nb.wav\nc.wav\n"})
    with pytest.raises(StudyError, match="2 of its 3 clips"):
        read_corpus(tmp_path)
    with pytest.warns(UserWarning, match=r"c\.wav"):
        assert len(read_corpus(make(tmp_path, "b.wav"))) == 2


@pytest.mark.parametrize(
    ("listing", "message"),
    [
        ("file,split\na.wav,holdout\n", "line 2: 'holdout'"),
        ("file\n", "no clips"),
        ("clip\na.wav\n", "no column 'file'"),
    ],
)
def test_a_bad_listing_is_named(tmp_path, listing, message):
    with pytest.raises(StudyError, match=message):
        read_corpus(make(tmp_path, "a.wav", texts={"clips.csv": listing}))


def test_an_unknown_layout_is_refused(tmp_path):
    with pytest.raises(StudyError, match=r"no clips\.csv"):
        read_corpus(make(tmp_path, "a.wav"))


@pytest.mark.parametrize(("root", "sentiment"), [("All Labels", [-3]), ("Emotion Labels", [])])
def test_mosei(tmp_path, root, sentiment):
    folds = "raise SystemExit\nstandard_train_fold=['-a_b']\n"
    folds += "standard_valid_fold=['gone']\nstandard_test_fold=[\n'007']"
    make(
        tmp_path,
        "Raw/Audio/-a_b.wav",
        "Raw/-a_b.mp4",
        "Raw/007.mp4",
        texts={"sdk/cmu_mosei_std_folds.py": folds},
    )
    with h5py.File(tmp_path / "CMU_MOSEI_Labels.csd", "w") as file:
        file[f"{root}/data/-a_b/features"] = [
            [*sentiment, 0, 0, 0, 0, 0, 0],
            [*sentiment, 0.3, 0.6, 0.9, 1.2, 1.5, 3],
        ]
        file[f"{root}/data/-a_b/intervals"] = [[5, 9], [-0.4, 2]]
        file[f"{root}/data/007/features"] = [[*sentiment, 3, 0, 0, 0, 0, 0]]
        file[f"{root}/data/007/intervals"] = [[1, 2]]
    with pytest.warns(UserWarning, match="a fold but no labels: gone"):
        clips = read_corpus(tmp_path)
    assert [path.name for path in clips["path"]] == ["-a_b.wav", "-a_b.wav", "007.mp4"]
    assert clips[["start", "end", "split"]].values.tolist() == [
        [0, 2, "train"],
        [5, 9, "train"],
        [1, 2, "test"],
    ]
    assert_intensities(clips[:2], [[0.3, 0.5, 1, 0.1, 0.2, 0.4, nan], [0, 0, 0, 0, 0, 0, nan]])


def test_iemocap(tmp_path):
    evaluation = (
        "% [START_TIME - END_TIME] TURN_NAME EMOTION [V, A, D]\n\n"
        "[6.29 - 8.23]\tSes01F_impro01_F000\txxx\t[2.5, 2.5, 2.5]\n"
        "C-E2:\tNeutral; Anger;\t()\nC-E3:\tFrustration;\t(sadness; a bit)\nC-F1:\tFear;\t()\n"
        "A-E3:\tval 3; act 2; dom  2;\t()\n\n"
        "[1.00 - 2.00]\tSes01F_impro01_M000\texc\t[4, 4, 4]\nC-E2:\tExcited;\t()\n"
    )
    texts = {
        "Session1/dialog/EmoEvaluation/Ses01F_impro01.txt": evaluation,
        "Session1/dialog/EmoEvaluation/._Ses01F_impro01.txt": "\0",
        "Session1/dialog/transcriptions/Ses01F_impro01.txt": "Ses01F_impro01_F000 [06.29-08.23]: Sorry.\n",
    }
    audio = (
        "Session1/dialog/wav/Ses01F_impro01.wav",
        "Session1/sentences/wav/Ses01F_impro01/Ses01F_impro01_F000.wav",
    )
    clips = read_corpus(make(tmp_path / "release", *audio, texts=texts).parent)
    assert clips[["speaker", "emotion", "text"]].values.tolist() == [
        ["Ses01M", "excitement", ""],
        ["Ses01F", "", "Sorry."],
    ]
    np.testing.assert_array_equal(clips["start"], [1, nan])
    assert_intensities(clips, [[nan] * 7, [0.25, 0, 0, 0, 0, 0, 0.25]])


def test_meld_keeps_the_splits_apart(tmp_path):
    head = "Sr No.,Utterance,Speaker,Emotion,Sentiment,Dialogue_ID,Utterance_ID,StartTime,EndTime\n"
    texts = {
        "train_sent_emo.csv": head + '1,Hi.,A,joy,positive,0,0,"0:16:16,059","0:16:21,731"\n',
        "dev_sent_emo.csv": head + '1,No.,B,anger,negative,0,0,"00:01:16,059","00:01:21,731"\n',
    }
    clips = read_corpus(
        make(tmp_path, "train_splits/dia0_utt0.mp4", "dev_splits_complete/dia0_utt0.mp4", texts=texts)
    )
    assert [path.parent.name for path in clips["path"]] == ["dev_splits_complete", "train_splits"]
    assert clips[["split", "emotion"]].values.tolist() == [["valid", "anger"], ["train", "happiness"]]
    assert clips["start"].isna().all()


def test_msp_podcast(tmp_path):
    texts = {
        "Labels/labels_concensus.csv": "FileName,EmoClass,EmoAct,EmoVal,EmoDom,SpkrID,Gender,Split_Set\n"
        "a.wav,X,1,1,1,Unknown,Unknown,Test2\nb.wav,U,1,1,1,Unknown,Male,Development\nc.wav,C,1,1,1,7,Female,Train\n",
        "Labels/labels_detailed.csv": "FileName,EmoDetail\n"
        'a.wav,"W1; Angry; Angry,Sad; A:4.0;"\na.wav,W2; Other-Bored; Neutral; A:1.0;\nc.wav,W1; Sad; ;\n',
    }
    clips = read_corpus(make(tmp_path, "Audios/a.wav", "Audios/b.wav", "Audios/c.wav", texts=texts))
    assert clips["speaker"].nunique() == 3
    assert clips[["split", "emotion"]].values.tolist() == [
        ["test", ""],
        ["valid", "surprise"],
        ["train", "contempt"],
    ]
    assert_intensities(clips, [[0.5, 0, 0, 0, 0, 0, 0], [nan, nan, nan, nan, nan, 1, nan], [nan] * 7])


def test_crema_counts_the_votes_on_the_voice_alone(tmp_path):
    texts = {
        "processedResults/tabulatedVotes.csv": '"","A","D","F","H","N","S","fileName"\n'
        '"100001",0,0,0,2,6,0,"1001_IEO_HAP_LO"\n"200001",0,0,0,9,0,0,"1001_IEO_HAP_LO"\n',
        "VideoDemographics.csv": "ActorID,Age,Sex,Race,Ethnicity\n1001,51,Male,Asian,Not Hispanic\n",
    }
    clips = read_corpus(
        make(tmp_path, "AudioWAV/1001_IEO_HAP_LO.wav", "AudioWAV/1076_MTI_SAD_XX.wav", texts=texts)
    )
    assert clips[["speaker", "emotion", "sex", "age"]].values.tolist() == [["1001", "happiness", "male", 51]]
    assert_intensities(clips, [[0, 0, 0, 0.25, 0, nan, 0.75]])


def test_crema_without_git_lfs_is_explained(tmp_path):
    with pytest.raises(StudyError, match="git lfs pull"):
        read_corpus(make(tmp_path, texts={"AudioWAV/1001_IEO_HAP_LO.wav": "version https://git-lfs"}))


def test_ravdess_takes_each_spoken_take_once(tmp_path):
    takes = "Actor_01/03-01-06-01-01-01-01.wav", "Actor_02/03-01-02-01-01-01-02.wav"
    others = "Actor_01/03-02-06-01-01-01-01.wav", "Actor_01/01-01-06-01-01-01-01.mp4", f"copy/{takes[0]}"
    clips = read_corpus(make(tmp_path, *takes, *others))
    assert clips[["speaker", "emotion", "sex"]].values.tolist() == [
        ["01", "fear", "male"],
        ["02", "calm", "female"],
    ]
