"""What a person saves in the workbench, as the commands read it."""

import logging
import shutil

import pytest
from media import CONVERSATION

import demeanor
from demeanor.core.turns import Turn, Turns
from demeanor.core.workbench import CORRECTIONS, OWN_FOLDER, SETTINGS
from demeanor.listening.corrections import Correction, corrected
from demeanor.speakers.speakers import Speakers

TALK = [(0, 4, "A", "one two three four"), (1, 1.5, "B", "mm"), (5, 8, "B", "five"), (9, 12, "A", "six")]


def after(turns, *corrections, **options):
    speakers = Speakers(Turns(Turn(*turn) for turn in turns), "", named=False)
    return [
        tuple(turn) for turn in corrected(speakers, [Correction(*c) for c in corrections], **options).turns
    ]


def test_a_correction_changes_its_own_turn_and_not_the_one_that_overlaps_it():
    assert after(TALK, (0, 4, "speaker", "C")) == [(0, 4, "C", "one two three four"), *TALK[1:]]
    assert after(TALK, (1, 1.5, "words", "hm")) == [TALK[0], (1, 1.5, "B", "hm"), *TALK[2:]]
    assert after(TALK, (1, 1.5, "speaker", "")) == [TALK[0], *TALK[2:]]
    assert after(TALK, (1, 1.5, "words", "hm"), words=False) == TALK


def test_part_of_a_turn_goes_to_another_speaker_with_its_words():
    assert after(TALK, (3, 4, "speaker", "B"))[:3] == [
        (0, 3, "A", "one two three"),
        TALK[1],
        (3, 4, "B", "four"),
    ]


def test_corrections_survive_other_edges_and_swapped_numbers():
    again = [(0, 4.1, "B", "one"), (5.1, 7, "A", "fife"), (7, 12, "B", "x y y y y")]
    corrections = (5, 8, "speaker", "A", "0.00s-4.00s"), (5, 8, "words", "five")
    assert after(again, *corrections) == [again[0], (5.1, 8, "B", "five"), (8, 12, "B", "y y y y")]


def test_a_correction_whose_voice_is_lost_is_a_problem():
    speakers = Speakers(Turns(Turn(*turn) for turn in TALK), "", named=False)
    result = corrected(speakers, [Correction(0, 4, "speaker", "B", "5.00s-12.00s")])
    assert list(result.turns) == list(speakers.turns)
    assert "no longer clear" in result.warnings[0][0]


@pytest.fixture
def study(tmp_path):
    (tmp_path / OWN_FOLDER).mkdir()
    (tmp_path / "sound").mkdir()
    shutil.copy(CONVERSATION, tmp_path / "sound" / "a.opus")
    return tmp_path


def test_any_folder_of_a_study_takes_its_settings_roles_and_corrections_and_says_so(study, caplog):
    (study / SETTINGS).write_text("option,value\nspeakers,1\nkeep,0-10\n")
    (study / "roles.csv").write_text("recording,speaker,role\na,speaker 1,wife\n")
    with caplog.at_level(logging.INFO):
        first = demeanor.analyze(study / "sound").turns
    assert "settings.csv: --speakers 1 --keep 0-10" in caplog.text
    assert set(first["speaker"]) == {"wife"} and first["end"].max() <= 10
    start, end = first.loc[0, ["start", "end"]]
    (study / CORRECTIONS).write_text(f"recording,start,end,what,value\na,{start},{end},words,'-hello\n")
    second = demeanor.analyze(study / "sound" / "a.opus", keep=None).turns
    assert second.loc[0, "text"] == "-hello" and second["end"].max() > 20


def test_a_sheets_settings_are_for_that_sheet_alone(study):
    for name in ("ours.csv", "other.csv"):
        (study / name).write_text(
            "recording,rater,x,y\n" + "".join(f"{r},{c},{r},{r % 3}\n" for r in range(6) for c in "ab")
        )
    (study / SETTINGS).write_text("option,value\nratings,ours.csv\ncodes,y\n")
    assert demeanor.agreement(study / "ours.csv").codes["code"].tolist() == ["y"]
    assert demeanor.agreement(study / "other.csv").codes["code"].tolist() == ["x", "y"]


@pytest.mark.parametrize(
    "content", ["option,value\nscheduler,somewhere", "option,value\nspeakers,two", "a;b\n1;2"]
)
def test_a_setting_that_a_study_may_not_have_is_refused(study, content):
    (study / SETTINGS).write_text(content)
    with pytest.raises(demeanor.DemeanorError, match=r"settings\.csv"):
        demeanor.analyze(study)
