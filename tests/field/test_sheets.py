"""Ratings in the layouts of labs' own tools. The files are invented."""

from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pyreadstat
import pytest

import demeanor
from demeanor.core.errors import StudyError
from demeanor.io.ratings import read_ratings
from demeanor.study.beside import beside_ratings
from demeanor.study.matching import fitted_to, past_the_end
from demeanor.study.sheet import Sheet

FILES = Path(__file__).with_name("files")


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "a.csv").write_text(text, encoding="utf-8")
        return read_ratings(tmp_path / "a.csv", **options)

    return read


def table(ratings, columns):
    return [tuple(row) for row in ratings.rows[columns.split()].values.tolist()]


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("boris-ratings", None),
        ("boris-ratings", "recording=Media file,speaker=Subject,code=Behavior,value=Modifiers"),
        ("datavyu-ratings", None),
        ("redcap-coder-events", None),
        ("redcap-coder-events", "rater=redcap_event_name"),
        ("redcap-double-entry", None),
        ("redcap-labels", None),
        ("stretches-a-frame-apart", None),
    ],
)
def test_the_same_six_targets_in_any_layout(name, columns):
    [code] = demeanor.agreement(FILES / f"{name}.csv", columns=columns).codes.itertuples()
    assert (code.code.lower(), code.n, code.raters, round(code.icc, 2)) == ("warmth", 6, 2, 0.87)


def test_boris_names_recordings_by_media_and_datavyu_counts_milliseconds():
    where = "recording speaker start end"
    assert table(read_ratings(FILES / "boris-ratings.csv"), where)[0] == ("c01", "mother", 0, 30)
    assert table(read_ratings(FILES / "datavyu-ratings.csv"), where)[2] == ("c01", "", 2, 4)


def test_qualtrics_in_another_language():
    ratings = read_ratings(FILES / "qualtrics-german.csv")
    assert table(ratings, "recording rater code value")[::3] == [
        ("c01", "AB", "warmth", 5),
        ("c02", "CD", "warmth", 3),
    ]


def test_a_qualtrics_matrix_for_each_spouse():
    ratings = read_ratings(FILES / "qualtrics-matrix.csv")
    assert ratings.codes == ["warmth", "blame"]
    assert table(ratings, "speaker value")[:4] == [("wife", 5), ("wife", 2), ("husband", 4), ("husband", 3)]


def test_redcap_enrolment_describes_every_visit():
    ratings = read_ratings(FILES / "redcap-enrolment-event.csv")
    assert ratings.codes == ["warmth", "blame"]
    assert ratings.attributes[["group", "sex", "age"]].values.tolist() == [["101", 1, 34], ["102", 2, 41]]


def test_redcap_finds_the_form_with_the_ratings_or_asks(read):
    text = (FILES / "redcap-other-form.csv").read_text()
    expected = [("101", 5), ("101", 2), ("102", 3), ("102", 7), ("103", 4), ("103", 4)]
    assert table(read(text), "recording value") == expected
    with pytest.raises(StudyError, match=r"several forms.*--codes"):
        read(text.replace("coding_", "cirs_"))
    assert table(read(text.replace("coding_", "cirs_"), codes="warmth,blame"), "recording value") == expected


def test_redcap_labels_have_a_status_for_each_form(read):
    ratings = read("Record ID,Age,Complete?,Coder,Warmth,Complete?\n1,30,Complete,A,4,Unverified\n")
    assert table(ratings, "recording code value") == [("1", "Warmth", 4)]


def test_a_path_names_its_recording(read):
    assert set(read_ratings(FILES / "recording-as-path.csv").rows["recording"]) == {
        f"c0{n}" for n in range(1, 7)
    }
    ratings = read("file,x\n/data/a.b.MP4,1\n12/3,2\nc.pre,3\nday 1/d.wav,4\n")
    assert list(ratings.rows["recording"]) == ["a.b", "12/3", "c.pre", "d"]


@pytest.mark.parametrize(
    ("columns", "first"), [(None, "101_pre_W"), ("recording=C{couple:04}-{Time}{Topic}", "C0101-preW")]
)
def test_several_columns_name_a_recording(columns, first):
    ratings = read_ratings(FILES / "keyed-by-three-columns.csv", columns=columns)
    assert ratings.codes == ["Positive", "Critical comments"]
    assert ratings.keys == ("Couple", "Time", "Topic")
    assert ratings.attributes.loc[0, ["recording", "group", *ratings.keys]].tolist() == [
        first,
        "101",
        "101",
        "pre",
        "W",
    ]


@pytest.mark.parametrize("pattern", ["C{}_{}_{}", "{1}-{0:0>4}-topic{2}", "study2 {}{}{}"])
def test_the_columns_are_joined_as_the_files_are_named(pattern):
    ids = [
        pattern.format(couple, time, topic)
        for couple in (101, 102, 103)
        for time in ("pre", "post")
        for topic in "WH"
    ]
    ratings = fitted_to(read_ratings(FILES / "keyed-by-three-columns.csv"), ids)
    assert (
        list(ratings.attributes["recording"].unique()) == list(ratings.rows["recording"].unique()) == ids[:8]
    )


def test_the_columns_and_the_coders_mean_come_back_beside_the_scores():
    ids = [
        f"C{couple}_{time}_{topic}"
        for couple in (101, 102, 103)
        for time in ("pre", "post")
        for topic in "WH"
    ]
    people = pd.DataFrame({"couple": [101, 101], "spouse": ["Wife", "Husband"], "age": [30, 40]})
    ratings = Sheet(FILES / "keyed-by-three-columns.csv", {"people": people}).read(ids)
    assert ratings.attributes["age"].fillna(0).tolist() == [30, 40] * 4 + [0] * 8
    codes = pd.DataFrame({"recording": ["C101_pre_H", "C103_post_W"], "speaker": "Wife", "code": "Positive"})
    assert beside_ratings(codes, ratings).fillna(-1).values.tolist() == [
        ["C101_pre_H", "101", "pre", "H", "Wife", "Positive", 6],
        ["C103_post_W", "103", "post", "W", "Wife", "Positive", -1],
    ]


def test_a_constant_part_of_the_name_may_be_left_out():
    ratings = fitted_to(read_ratings(FILES / "redcap-enrolment-event.csv"), ["101", "102"])
    assert list(ratings.attributes["recording"]) == ["101", "102"]


def test_one_column_is_not_changed_but_the_remedy_is_spelled_out(read):
    with pytest.raises(StudyError, match=r'--columns "recording=C\{couple:03\}_talk"'):
        fitted_to(read("couple,x\n7,1\n12,2\n"), ["C007_talk", "C012_talk"])


def test_stretches_far_past_the_end_ask_for_the_unit(read):
    text, heard = (FILES / "ratings-in-milliseconds.csv").read_text(), [SimpleNamespace(id="c01", seconds=17)]
    assert "start_ms" in past_the_end(read(text).rows, heard)[0].remedy
    assert past_the_end(read(text.replace("onset,offset", "start_ms,end_ms")).rows, heard) == []


def test_a_session_number_is_joined_to_its_couple(read):
    ratings = read("couple,session,warmth\n7,1,1\n7,2,2\n8,1,3\n8,2,4\n")
    assert ratings.attributes[["recording", "group"]].values.tolist()[1:3] == [["7_2", "7"], ["8_1", "8"]]


def test_what_coders_differ_on_is_a_code_and_the_rest_is_listed(read):
    rows = [
        f"c{n},{rater},{n % 2 + turn},{(n + turn) % 6},{30 + turn},{100 + n},{n % 3},ok {n} then"
        for n in range(6)
        for turn, rater in enumerate("AB")
    ]
    ratings = read("\n".join(["recording,rater,Comments,order,coder age,famid,rigid,notes", *rows]))
    assert ratings.codes == ["Comments", "rigid"]
    assert "famid" in ratings.attributes
    assert "not taken for codes: order, coder age, famid, notes" in " ".join(ratings.notes)


def test_spss_labels_name_speakers(tmp_path):
    frame = pd.DataFrame({"couple": ["c1", "c1"], "spouse": [1, 2], "sex": [2, 1], "warmth": [1, 2]})
    labels = {"spouse": {1: "wife", 2: "husband"}, "sex": {1: "m", 2: "f"}, "warmth": {1: "low", 2: "high"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    ratings = read_ratings(tmp_path / "a.sav")
    assert (table(ratings, "speaker value"), ratings.categories) == ([("wife", 1), ("husband", 2)], {})
    assert list(ratings.attributes["sex"]) == ["f", "m"]


def test_spss_in_the_wrong_encoding_says_so(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"recording": ["ZoXy"], "x": [1]}), tmp_path / "a.sav")
    (tmp_path / "a.sav").write_bytes((tmp_path / "a.sav").read_bytes().replace(b"ZoXy", b"Zo\xeby"))
    with pytest.raises(StudyError, match=r"encoding.*Unicode mode"):
        read_ratings(tmp_path / "a.sav")


@pytest.mark.parametrize("whose", ["ID", "Client ID", "Dyad"])
@pytest.mark.parametrize("coders", ["AAAA", "AABB"])
def test_numbered_sessions_are_grouped_by_whose_they_are(read, whose, coders):
    rows = zip((101, 101, 102, 102), (1, 2, 1, 2), coders, (3, 4, 5, 6), strict=True)
    ratings = read(f"{whose},Session,Coder,warmth\n" + "".join("{},{},{},{}\n".format(*row) for row in rows))
    assert ratings.attributes["recording"].tolist() == ["101_1", "101_2", "102_1", "102_2"]
    assert ratings.attributes["group"].tolist() == ["101", "101", "102", "102"]


def test_a_range_in_one_cell_is_a_stretch_unless_it_is_the_hour_of_a_visit(read):
    text = "video,Coded by,Interval,warmth\nc01,AB,0:00-0:30,3\nc01,AB,0:30 - 1:00,4\n"
    assert table(read(text), "rater start end value") == [("AB", 0, 30, 3), ("AB", 30, 60, 4)]
    assert read("video,Time,warmth\nc01,14:00-14:30,3\n").rows["start"].isna().all()


def test_a_heading_spans_the_columns_below_it(read):
    ratings = read(",Wife,,Husband,\nCouple,Warmth,Blame,Warmth,Blame\n1,2,3,4,5\n")
    assert table(ratings, "speaker code value")[1:3] == [("Wife", "Blame", 3), ("Husband", "Warmth", 4)]
    with pytest.raises(StudyError, match="two columns are named 'Blame'"):
        read(",,Wife,,Husband\nCouple,Blame,Warmth,Blame,Warmth\n1,2,3,4,5\n")


def test_speakers_codes_may_stand_beside_those_of_everyone(read):
    ratings = read("family,parent_warmth,child_warmth,cohesion,parent_child_conflict\n1,2,3,4,5\n")
    assert table(ratings, "speaker code") == [
        ("parent", "warmth"),
        ("child", "warmth"),
        ("", "cohesion"),
        ("", "parent_child_conflict"),
    ]


@pytest.mark.parametrize(
    ("headers", "question"),
    [
        ("1_Q3,2_Q3", "{who} - Warmth"),
        ("Q3#1_1,Q3#2_1", "Rate each - {who} - Warmth"),
        ("Q3_1,Q4_1", "Rate the {who} on {whose} behaviour - Warmth"),
    ],
)
def test_qualtrics_loops_and_matrices(read, headers, question):
    both = f"{question.format(who='wife', whose='her')},{question.format(who='husband', whose='his')}"
    keys = "Response ID,Coder - Selected Choice,What is the video ID?"
    ratings = read(f"ResponseId,Q1,Q2,{headers}\n{keys},{both}\nR_1,2,c01,3,4\n")
    assert table(ratings, "recording rater speaker code value") == [
        ("c01", "2", "wife", "warmth", 3),
        ("c01", "2", "husband", "warmth", 4),
    ]


def test_qualtrics_in_spss_is_named_by_its_variable_labels(tmp_path):
    frame = pd.DataFrame({"ResponseId": ["R_1"], "Q1": ["c01"], "Q2_1": [3], "filter_$": [1]})
    pyreadstat.write_sav(
        frame, tmp_path / "a.sav", column_labels=["Response ID", "Video", "Rate - Warmth", None]
    )
    assert table(read_ratings(tmp_path / "a.sav"), "recording code value") == [("c01", "warmth", 3)]


@pytest.mark.parametrize("cell", ['"""D:\\study\\c 01.wav"""', "file:///D:/study/c%2001.mp4"])
def test_copied_paths_and_links(read, cell):
    assert table(read(f"audio_path,warmth\n{cell},3\n"), "recording") == [("c 01",)]


def test_datavyu_columns_may_share_their_times(read):
    fields = ("ordinal", "onset", "offset", "code01")
    header = ",".join(f"{column}.{field}" for column in ("warmth", "blame") for field in fields)
    ratings = read(f"{header}\n0,0,9000,1,0,0,9000,2\n1,9000,18000,3,1,9000,18000,4\n")
    assert table(ratings, "code start value") == [
        ("warmth", 0, 1),
        ("warmth", 9, 3),
        ("blame", 0, 2),
        ("blame", 9, 4),
    ]


def test_boris_without_categories(read):
    header = "Observation id,Subject,Behavior,Behavioral category,Start (s),Stop (s)"
    assert read(f"{header}\nc01,mother,praise,Not defined,1,2\nc01,mother,scold,Not defined,3,4\n").codes == [
        "Behavior"
    ]


def test_a_running_number_is_no_code(read):
    text = "Number;Onset_Time;Offset_Time;Affect\n1;00:00:01:00;00:00:03:20;warm\n2;00:00:04:00;00:00:05:00;cold\n"
    assert table(read(text), "code start end") == [("Affect", 1, 3.8), ("Affect", 4, 5)]
