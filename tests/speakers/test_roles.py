import numpy as np
import pytest

from demeanor.core.errors import RecordingError, StudyError
from demeanor.core.turns import Turn, Turns
from demeanor.speakers.likeness import same_voices
from demeanor.speakers.roles import apply_roles, read_roles
from demeanor.speakers.speakers import Speakers
from demeanor.speakers.voiceprint import unit

FOUND = Speakers(
    Turns([Turn(0, 10, "speaker 1"), Turn(10, 20, "speaker 2"), Turn(20, 30, "speaker 3")]),
    "diarization",
    named=False,
    channels={"speaker 1": 0, "speaker 2": 1, "speaker 3": 2},
    voices={"speaker 1": [1, 0], "speaker 2": [0, 1], "speaker 3": [0, 1]},
)


@pytest.fixture
def applied(tmp_path):
    def apply(*rows):
        (tmp_path / "roles.csv").write_text("\n".join(["recording,speaker,role,stretches", *rows]))
        return apply_roles(FOUND, read_roles(tmp_path / "roles.csv"), "0042")

    return apply


def test_voices_with_one_role_merge(applied):
    result = applied("0042,speaker 1,wife,", "0042,speaker 2,husband,", "0042,speaker 3,wife,")
    assert [turn.speaker for turn in result.turns] == ["wife", "husband", "wife"]
    assert result.named
    assert result.channels == {"husband": 1}
    assert result.voices["wife"] == pytest.approx([0.5**0.5, 0.5**0.5])


def test_stretches_outlast_new_numbering(applied):
    result = applied("0042,speaker 1,wife,11s-14s 15.5s-20.5s", "0042,speaker 2,husband,1-4")
    assert result.turns.speakers == ["husband", "wife", "speaker 3"]


def test_blank_roles_and_other_recordings_change_nothing(applied):
    assert applied("0042,speaker 1,,", "42,speaker 1,wife,") is FOUND


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["0042,speaker 1,wife,", "0042,speaker 2,husband,1s-4s"], "line 3: .* both 'wife' and 'husband'"),
        (["0042,speaker 1,wife,8s-12s"], "not one speaker's"),
        (["0042,speaker 1,wife,29s-44s"], "not one speaker's"),
        (["0042,speaker 4,wife,"], "no 'speaker 4'"),
        (["0042,speaker 1,speaker 2,"], "name of another speaker"),
    ],
)
def test_a_conflict_is_an_error(applied, rows, message):
    with pytest.raises(RecordingError, match=message):
        applied(*rows)


@pytest.mark.parametrize("cell", ["soon", "9s-3s"])
def test_bad_stretches_name_their_line(applied, cell):
    with pytest.raises(StudyError, match="line 2"):
        applied(f"0042,speaker 1,wife,{cell}")


def test_only_a_clear_likeness_is_proposed():
    # Recording b has a's voices in the other order; c has two that are both like a's first, and a stranger.
    prints = unit(
        np.array([[1, 0, 0], [0, 1, 0], [0, 1, 0.1], [1, 0.1, 0], [1, 0, 0.1], [1, 0, 0.2], [0, 0, 1]])
    )
    assert same_voices(prints, list("aabbccc")) == [[3], [2], [1], [0], [], [], []]


def test_roles_and_speakers_that_differ_only_in_case_are_one(tmp_path):
    (tmp_path / "roles.csv").write_text("recording,speaker,role\na,Ana,wife\nb,Eva,wife\nc,ana,Wife\n")
    speakers = Speakers(Turns([Turn(0, 1, "Ana")]), "turn file", named=True)
    assert apply_roles(speakers, read_roles(tmp_path / "roles.csv"), "c").turns.speakers == ["wife"]
