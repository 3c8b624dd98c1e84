import contextlib

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demeanor.core.errors import StudyError
from demeanor.io.ratings import inspect_ratings, read_attributes, read_ratings
from demeanor.io.text import MAX_MEGABYTES

KEY = ["recording", "speaker", "rater", "code"]
CLEAN = "recording,speaker,rater,warmth\n0042,Zoë,NA,5\n0042,Zoë,R2,2.5\n0107,Zoë,R2,\n"
ROWS = [
    ("0042", "Zoë", "NA", "warmth", 5),
    ("0042", "Zoë", "R2", "warmth", 2.5),
    ("0107", "Zoë", "R2", "warmth", None),
]


def rows(ratings):
    return [
        (*row[:-1], None if np.isnan(row[-1]) else row[-1]) for row in ratings.rows[[*KEY, "value"]].values
    ]


@pytest.fixture
def sheet(tmp_path):
    def sheet(text, encoding="utf-8"):
        (tmp_path / "a.csv").write_bytes(text.encode(encoding))
        return tmp_path / "a.csv"

    return sheet


@pytest.mark.parametrize("example", ["long", "wide", "spreadsheet", "redcap", "qualtrics"])
def test_every_example_gives_the_expected_table(shared, example):
    expected = pd.read_csv(shared / "formats/ratings.expected.csv", dtype={"recording": str})
    ratings = read_ratings(shared / f"formats/ratings.{example}.csv", missing=["-99"])
    pd.testing.assert_frame_equal(ratings.rows[[*KEY, "value"]].sort_values(KEY, ignore_index=True), expected)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "cp1252"),
        (CLEAN.replace("Zoë", "Zoe\u0308", 1), "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";").replace(".", ","), "utf-8"),
        (
            "Ratings, wave 1\nSession:,two\n,,,\n"
            + CLEAN.replace("\n", "\n\n,,,\n")
            + "Mean,,,3.75\nChecked in May\n",
            "utf-8",
        ),
        (
            CLEAN.replace("recording,speaker,rater", "Session #, TARGET ,CoderID").replace(
                "0107,Zoë", "0107,ZOË"
            ),
            "utf-8",
        ),
        (CLEAN.replace("0107", CLEAN.splitlines()[0] + "\n0107"), "utf-8"),
        (CLEAN.replace(",5", ",5 - very").replace("R2,\n", "R2,n/a\n"), "utf-8"),
    ],
)
def test_a_sheet_saved_another_way_gives_the_clean_result(sheet, text, encoding):
    assert rows(read_ratings(sheet(text, encoding))) == ROWS


def test_cyrillic_from_windows_is_cyrillic(sheet):
    text = "recording,speaker,теплота,критика\nc01,жена,3,1\nc01,муж,4,2\n"
    assert rows(read_ratings(sheet(text, "cp1251")))[0] == ("c01", "жена", "", "теплота", 3)


def test_utf8_is_utf8_however_odd_it_looks(sheet):
    name = "Teba 👩‍🔬 ✅"
    assert rows(read_ratings(sheet(CLEAN.replace("Zoë", name))))[0][1] == name


def test_a_data_frame_reads_like_its_file():
    frame = pd.DataFrame(ROWS, columns=[*KEY, "value"])
    assert rows(read_ratings(frame)) == rows(read_ratings(frame.set_index("recording"))) == ROWS


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["code", "meaning"])
    ratings = book.create_sheet("ratings")
    for row in [
        [],
        ["Title"],
        CLEAN.splitlines()[0].split(","),
        [42, "Zoë", "NA", 5],
        [None, "Zoë", "R2", 2.5],
    ]:
        ratings.append(row)
    ratings.append([107, "Zoë", "R2"])
    ratings.merge_cells("A4:A5")
    ratings["A4"].number_format = ratings["A6"].number_format = "0000"
    book.save(tmp_path / "a.xlsx")
    result = read_ratings(tmp_path / "a.xlsx")
    assert (rows(result), list(result.rows["line"])) == (ROWS, [4, 5, 6])
    book.copy_worksheet(ratings)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(StudyError, match="several sheets"):
        read_ratings(tmp_path / "a.xlsx")


def test_spss_keeps_numbers_and_honours_declared_missing_values(tmp_path):
    frame = pd.DataFrame(
        {"session": [42.0, 42, 107], "target": "Zoë", "coder": ["NA", "R2", "R2"], "warmth": [5, 2.5, 8]}
    )
    options = {
        "missing_ranges": {"warmth": [{"lo": 8, "hi": 9}]},
        "variable_value_labels": {"warmth": {5: "very"}},
    }
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_format={"session": "N4"}, **options)
    assert rows(read_ratings(tmp_path / "a.sav")) == ROWS


@pytest.mark.parametrize(
    ("headers", "meanings"),
    [
        ("pos_affect_R_1,pos_affect_R_2", [("", "R_1", "pos_affect"), ("", "R_2", "pos_affect")]),
        ("Coder A warmth,Coder B warmth", [("", "Coder A", "warmth"), ("", "Coder B", "warmth")]),
        ("warmth_JS,warmth_AB", [("", "JS", "warmth"), ("", "AB", "warmth")]),
        ("rater1,rater2", [("", "rater1", "rating"), ("", "rater2", "rating")]),
        ("warmth_wife_R1,warmth_husband_R1", [("wife", "R1", "warmth"), ("husband", "R1", "warmth")]),
        ("warmth_wife,warmth_husband", [("wife", "", "warmth"), ("husband", "", "warmth")]),
        ("C1,C2", [("", "", "C1"), ("", "", "C2")]),
        ("pos_affect,pos_talk", [("", "", "pos_affect"), ("", "", "pos_talk")]),
    ],
)
def test_wide_headers(sheet, headers, meanings):
    assert [row[1:4] for row in rows(read_ratings(sheet(f"id,{headers}\na,1,2\n")))] == meanings


def test_a_mean_of_the_raters_is_not_another_code(sheet):
    assert read_ratings(sheet("id,warmth_R1,warmth_R2,warmth_mean\na,1,2,1.5\n")).codes == ["warmth"]


def test_descriptions_are_not_codes(sheet):
    text = "session,couple,participant,coder,Sex,Age,iq,notes,warmth,blame\n"
    text += "a,01,7,R1,f,30,99,ok,1,2\na,,7,R2,F,30,99,hm,3,4\n"
    ratings = read_ratings(sheet(text), attributes=["iq"])
    assert ratings.codes == ["warmth", "blame"]
    assert ratings.attributes.to_dict("records") == [
        {"recording": "a", "speaker": "", "group": "01", "person": "7", "sex": "f", "age": 30, "iq": 99}
    ]
    assert read_ratings(sheet(text), codes=["BLAME"]).codes == ["BLAME"]


def test_participants_who_share_a_recording_are_its_speakers(sheet):
    ratings = read_ratings(sheet("session,participant,warmth\na,P1,1\na,P2,2\n"))
    assert ratings.attributes[["speaker", "person"]].values.tolist() == [["P1", "P1"], ["P2", "P2"]]


def test_a_note_may_run_over_lines(sheet):
    ratings = read_ratings(sheet('id,warmth,notes\na,1,"low,\nthen 2, 3, 4"\nb,2,"ok" I think\n'))
    assert list(ratings.rows["line"]) == [2, 4]


def test_timed_stretches(sheet):
    ratings = read_ratings(sheet("file,onset,offset,warmth\na,0,1:30,1\na,90,0:02:00.5,2\n"))
    assert ratings.rows[["start", "end", "value"]].values.tolist() == [[0, 90, 1], [90, 120.5, 2]]


def test_qualtrics_drops_previews_unfinished_responses_and_personal_data(sheet):
    text = (
        "Status,IPAddress,Finished,ResponseId,LocationLatitude,RecipientEmail,Q1,Q2\n"
        "Type,IP,Finished,Response ID,Latitude,Email,Which tape did you watch?,Rate. - Blame\n"
        "IP Address,192.0.2.1,True,R_1,40.1,a@example.org,a,3\n"
        "Survey Preview,,True,R_2,40.1,,a,4\nIP Address,192.0.2.1,False,R_3,40.1,,a,5\n"
    )
    ratings = read_ratings(sheet(text), columns={"recording": "Q1"})
    assert rows(ratings) == [("a", "", "", "blame", 3)]
    assert list(ratings.attributes) == ["recording", "speaker", "group"]
    assert read_ratings(sheet(text), columns={"recording": "Q1", "fault": "Q2"}).codes == ["fault"]


def test_redcap_events_join_the_recording_and_base_fields_describe_it(sheet):
    text = (
        "study_no,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,bmi,coder,warmth,flags___1\n"
        "7,pre,,,22,,,\n7,pre,coding,1,,R1,3,1\n7,post,coding,1,,R1,4,0\n"
    )
    ratings = read_ratings(sheet(text))
    assert rows(ratings) == [("7_pre", "", "R1", "warmth", 3), ("7_post", "", "R1", "warmth", 4)]
    assert ratings.attributes.loc[0, ["group", "bmi"]].tolist() == ["7", 22]


def test_every_problem_is_listed_at_once_with_its_line(sheet):
    lines = [
        "a,g,P,R1,1",
        "a,g,P,R1,2",
        "a,h,P,R2,3",
        "b,g,Q,R1,4o",
        "c,g,Q,R1,-99",
        "d,g,Q,R1,55",
        ",g,Q,R1,5",
    ]
    path = sheet("\n".join(["recording,group,person,rater,warmth", *lines, "e,g,Q,R1,4", "f,g,Q,R1,2"]))
    problems = [problem.problem for problem in inspect_ratings(path)[1]]
    assert problems == [
        "a.csv, line 5: '4o' under 'warmth' is not a number.",
        "a.csv, line 8: a rating has no recording under 'recording'.",
        "a.csv, lines 2, 3: recording 'a', rater 'R1' has a repeated rating of warmth.",
        "a.csv, line 6: warmth is -99, far from its other values, 1 to 4.",
        "a.csv, line 7: warmth is 55, far from its other values, 1 to 4.",
        "a.csv, lines 2, 4: recording 'a' has more than one group: g, h.",
        "a.csv, lines 2, 4: person 'P' has more than one group: g, h.",
    ]
    with pytest.raises(StudyError, match=r"line 5.*all 7 problems"):
        read_ratings(path)


@pytest.mark.parametrize(
    ("values", "scale", "n_problems"),
    [
        ([1] * 30 + [9], None, 0),
        ([10, 40, 75, 99], None, 0),
        ([-3, 0, 3, -9], None, 1),
        ([1, 2, 3] + [999] * 9, None, 1),
        ([0, 50, 100, -9], None, 1),
        ([1, 2, 2, 3, 40], (0, 50), 0),
        ([1, 2, 7, 8], (1, 7), 1),
    ],
)
def test_values_off_the_scale(values, scale, n_problems):
    frame = pd.DataFrame({"recording": range(len(values)), "warmth": values})
    assert len(inspect_ratings(frame, scale=scale)[1]) == n_problems


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("recording,warmth\n", "no ratings"),
        ("thing,warmth\na,1\n", "no column that names the recording"),
        ("session,coder,judge,warmth\na,b,c,1\n", "could be the rater: coder, judge"),
        ("recording,notes\na,Very warm\n", "no column of ratings"),
        ("recording,warmth\na,1\nb,2,5\n", "line 3: the row has more cells"),
        ("recording,warmth,warmth\na,1,2\n", "two columns are named 'warmth'"),
        ('recording,warmth,notes\na,1,"oh\nb,2,\nc,3,\n', "line 2: a quotation mark"),
        ('recording,warmth\na,2.5\nb,"1,250"\n', "line 3: the comma in '1,250'"),
        ("recording,start,end,warmth\na,5,4,1\n", "line 2: '5' to '4'"),
    ],
)
def test_a_bad_sheet_names_the_cause(sheet, text, message):
    with pytest.raises(StudyError, match=message):
        read_ratings(sheet(text))


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(MAX_MEGABYTES * 10**6 + 1)
    with pytest.raises(StudyError, match=f"limit is {MAX_MEGABYTES} MB"):
        read_ratings(tmp_path / "a.csv")


def test_a_sheet_of_people(sheet):
    people = read_attributes(sheet("Recording;Sex;Age;IQ\n0001;m;6;100\n0002;f;;90,5\n"))
    assert people.fillna(-1).values.tolist() == [
        ["0001", "", "", "m", 6, 100],
        ["0002", "", "", "f", -1, 90.5],
    ]
    assert list(people) == ["recording", "speaker", "group", "sex", "age", "IQ"]
    with pytest.raises(StudyError, match="line 3: 'about 6' under 'age'"):
        read_attributes(sheet("recording,age\na,5\nb,about 6\n"))


@pytest.mark.parametrize(("column", "mark"), [("31 45 28", -99), ("31 45 28", 999), ("1 2 2", 99)])
def test_a_mark_for_an_unknown_value_must_be_declared_in_a_sheet_of_people(sheet, column, mark):
    def people(last):
        return sheet("recording,x\n" + "".join(f"r{n},{x}\n" for n, x in enumerate([*column.split(), last])))

    with pytest.raises(StudyError, match=f"line 5: x is {mark}.*--missing={mark}"):
        read_attributes(people(mark))
    assert read_attributes(people(mark), missing=mark)["x"].isna().tolist() == [False] * 3 + [True]
    assert read_attributes(people(77 if mark != 99 else 3))["x"].notna().all()


HEADERS = [
    "speaker",
    "rater",
    "code",
    "value",
    "start",
    "end",
    "group",
    "person",
    "age",
    "x",
    "x_R1",
    "x_R2",
    "",
]


@given(st.lists(st.sampled_from(HEADERS), max_size=5), st.data())
def test_any_sheet_gives_ratings_or_a_study_error(headers, data):
    row = st.tuples(*[st.sampled_from(["", "1", "2", "a", "NA", "-99"])] * (len(headers) + 1))
    with contextlib.suppress(StudyError):
        ratings = read_ratings(
            pd.DataFrame(data.draw(st.lists(row, max_size=4)), columns=["recording", *headers])
        )
        assert not ratings.rows.duplicated([*KEY, "start", "end"]).any()
