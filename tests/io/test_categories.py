"""Labels of turns and events, from sheets and from coding programs."""

import pandas as pd
import pyreadstat
import pytest

from demeanor.core.errors import StudyError
from demeanor.io.ratings import read_ratings


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "c01.csv").write_text(text, encoding="utf-8")
        return read_ratings(tmp_path / "c01.csv", **options)

    return read


def events(ratings, columns="speaker start end code"):
    """Each row's `columns`, then its label or number."""
    return [
        (*row, ratings.categories[code][int(value)] if code in ratings.categories else value)
        for *row, code, value in ratings.rows[[*columns.split(), "code", "value"]].values.tolist()
    ]


def test_annomi_needs_no_options(shared):
    ratings = read_ratings(shared / "data/annomi/turn_codes.csv")
    assert ratings.categories == {
        "behaviour": ("input", "other", "question", "reflection"),
        "talk": ("change", "neutral", "sustain"),
    }
    sheet = pd.read_csv(shared / "data/annomi/turn_codes.csv")
    expected = sheet.assign(label=sheet["behaviour"].fillna(sheet["talk"]))
    columns = "recording speaker rater start end"
    assert events(ratings, columns) == [tuple(row) for row in expected[[*columns.split(), "label"]].values]


def test_words_notes_and_descriptions_are_no_codes(read):
    ratings = read(
        "recording,FamID,speaker,sex,site,journalist,start,end,said,notes,code,intensity\n"
        "a,7,wife,f,Utah,yes,0,2,I never said that.,unsure,Anger,2\n"
        "a,7,wife,f,Utah,yes,2,4,You did!,,anger,3\n"
        "a,7,wife,f,Utah,yes,4,6,Fine.,ask Kim,humor,1\n"
        "b,8,wife,f,Ohio,no,0,2,Why?,,humor; anger,1\n"
    )
    assert ratings.categories == {"code": ("anger", "humor")}
    assert ratings.codes == ["code", "intensity"]
    assert events(ratings, "recording")[-3:] == [("b", "humor"), ("b", "anger"), ("b", 1)]
    assert {"FamID", "sex", "site", "journalist"} <= set(ratings.attributes)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("recording,sex,attachment\na,f,secure\nb,m,avoidant\n", ["secure", "avoidant"]),
        ("id,style_R1,style_R2,x_R1,x_R2\na,secure,avoidant,1,2\n", ["secure", "avoidant", 1, 2]),
        ("id,code,value\na,style,secure\na,warmth,3\n", ["secure", 3]),
    ],
)
def test_a_whole_recording_may_have_a_label(read, text, labels):
    assert [label for (label,) in events(read(text), "")] == labels


def test_a_stray_word_among_numbers_is_still_an_error(read):
    with pytest.raises(StudyError, match="line 4: 'high' under 'x' is not a number"):
        read("id,x\na,1\nb,2\nc,high\n")


def test_numbers_may_be_declared_nominal(read):
    text = "id,start,end,RMICS\na,0,1,10\na,1,2,2\na,2,3,99\n"
    assert read(text, nominal="rmics", missing=99).categories == {"RMICS": ("2", "10")}
    with pytest.raises(StudyError, match="no code spaff"):
        read(text, nominal="spaff")


def test_spss_variables_that_are_nominal_and_labelled(tmp_path):
    frame = pd.DataFrame({"id": "a", "start": [0, 1], "end": [1, 2], "RMICS": [2, 1], "warmth": [1, 4]})
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        variable_value_labels={"RMICS": {1: "hostility", 2: "humor"}, "warmth": {1: "none", 9: "very"}},
        variable_measure={"RMICS": "nominal", "warmth": "nominal"},
    )
    assert events(read_ratings(tmp_path / "a.sav"), "") == [("humor",), (1,), ("hostility",), (4,)]


def test_only_labels_may_mark_a_point(read):
    assert events(read("id,time,code\na,1.5,laugh\na,0:04,sigh\n"), "start end") == [
        (1.5, 1.5, "laugh"),
        (4, 4, "sigh"),
    ]
    with pytest.raises(StudyError, match="not a stretch of time"):
        read("id,start,warmth\na,0,1\na,30,2\n")


CODED = [
    ("wife", 0.5, 3.5, "Behavior", "anger"),
    ("husband", 2, 2, "Behavior", "laugh"),
    ("wife", 4, 6, "Behavior", "humor"),
]
AGGREGATED = (
    "Observation id,Observation date,Description,Observation type,Source,Time offset (s),Coding duration,"
    "Media duration (s),FPS (frame/s),Subject,Observation duration by subject by observation,Behavior,"
    "Behavioral category,Modifier #1,Behavior type,Start (s),Stop (s),Duration (s),Media file name,"
    "Image index start,Image index stop,Comment start,Comment stop\n"
)


def aggregated(rows):
    return AGGREGATED + "".join(
        f"{observation},2025-03-03 14:00:00,,Media file,player #1:D:/c01.mp4,0.0,5.5,60.0,25.0,{who},5.0,{behavior},"
        f"{category},{modifier},{'STATE' if end > start else 'POINT'},{start},{end},{end - start or 'NA'},D:/c01.mp4,"
        f"{start * 25},{end * 25},,\n"
        for observation, who, start, end, behavior, category, modifier in rows
    )


LOG = [(0.5, "wife", "anger", "start"), (2, "husband", "laugh", "point"), (3.5, "wife", "anger", "stop")]
LOG += [(4, "wife", "humor", "start"), (6, "wife", "humor", "stop")]
EXPORTS = {
    "BORIS, aggregated": aggregated(("obs 1", who, a, b, label, "", "") for who, a, b, _, label in CODED),
    "BORIS, tabular": "Observation id,Observation type,Time offset (s),FPS,Subject,Behavior,Behavioral category,"
    "Behavior type,Time,Media file name,Image index,Comment\n"
    + "".join(
        f"o,Media file(s),0,25,{who},{what},,{kind.upper()},{t},c01.mp4,{t * 25},\n"
        for t, who, what, kind in LOG
    ),
    "BORIS 7, tabular": "Observation id,o\n\nMedia file(s)\nPlayer #1,c01.mp4\nDescription\n"
    "Time offset (s),0.0\nindependent variables\nvariable,value\n\n"
    "Time,Media file path,Total length,FPS,Subject,Behavior,Behavioral category,Comment,Status\n"
    + "".join(f"{t},c01.mp4,60,25,{who},{what},,,{kind.upper()}\n" for t, who, what, kind in LOG),
    "Noldus": "Date_dmy;Time_Absolute_hms;Time_Relative_hmsf;Time_Relative_f;Time_Relative_sf;Duration_sf;Observation;"
    "Event_Log;Subject;Behavior;Modifier_1;Event_Type;Comment\n"
    + "".join(
        f"03-03-2025;14:00:0{t:.0f};00:00:0{t};0;{t};0;c01;Event log;{who};{what};;State {kind};\n"
        for t, who, what, kind in LOG
    ),
    "Datavyu": "Behavior.ordinal,Behavior.onset,Behavior.offset,Behavior.who,Behavior.code01,"
    "id.ordinal,id.onset,id.offset,id.coder,\n0,500,3500,wife,anger,0,0,0,AB,\n"
    "1,2000,2000,husband,laugh,,,,,\n2,4000,6000,wife,humor,,,,,\n",
}


@pytest.mark.parametrize("program", EXPORTS)
def test_each_program_gives_the_same_events(read, program):
    ratings = read(EXPORTS[program])
    assert (events(ratings), set(ratings.rows["recording"])) == (CODED, {"c01"})


def test_a_start_that_is_never_stopped_is_named(read):
    with pytest.raises(StudyError, match=r"line 5: '4' to '' is not a stretch"):
        read(EXPORTS["BORIS, tabular"].rsplit("\n", 2)[0])


def test_two_observations_of_one_recording_are_two_coders(read):
    rows = [
        ("c01_AB", "wife", 0, 2, "anger", "", ""),
        ("c01_CD", "No focal subject", 0.2, 2, "humor", "", ""),
    ]
    assert events(read(aggregated(rows)), "rater speaker") == [("AB", "wife", "anger"), ("CD", "", "humor")]


@pytest.mark.parametrize(("second", "codes"), [(2, ["Behavior"]), (0, ["affect", "gaze"])])
def test_categories_are_codes_only_if_they_go_on_at_once(read, second, codes):
    rows = [("o", "wife", 0, 2, "anger", "affect", ""), ("o", "wife", second, second + 2, "away", "gaze", "")]
    assert read(aggregated(rows)).codes == codes


def test_a_modifier_is_a_code_of_its_behaviour(read):
    rows = [
        ("o", "a", 0, 2, "question", "", "open"),
        ("o", "a", 2, 4, "advice", "", "None"),
        ("o", "a", 0, 9, "warmth", "", "3"),
    ]
    expected = [("question", "open"), ("Behavior", "question"), ("Behavior", "advice"), ("warmth", 3)]
    assert events(read(aggregated(rows)), "code") == expected


def test_datavyu_columns_lie_side_by_side(read):
    header = ",".join(
        f"{who}.{field}" for who in ("mother", "child") for field in ("ordinal", "onset", "offset", "affect")
    )
    ratings = read(
        f"{header}\n0,0,900,pos,0,500,700,neg\n1,900,2000,neg,1,800,999,neg\n2,2000,2500,pos,,,,\n"
    )
    assert events(ratings)[2:4] == [("mother", 2, 2.5, "affect", "pos"), ("child", 0.5, 0.7, "affect", "neg")]


@pytest.mark.parametrize("pattern", ["{rater}/{name}.csv", "{name}_{rater}.csv"])
def test_a_folder_holds_a_file_for_each_recording_and_coder(tmp_path, pattern):
    for name, rater in [("c01", "R1"), ("c01", "R2"), ("c02", "R1")]:
        (file := tmp_path / pattern.format(name=name, rater=rater)).parent.mkdir(exist_ok=True)
        file.write_text("Speaker,start,end,affect\nwife,0,1,anger\nwife,1,2,humor\n")
    found = events(read_ratings(tmp_path), "recording rater line")[1::2]
    assert sorted(found) == [("c01", "R1", 3, "humor"), ("c01", "R2", 3, "humor"), ("c02", "R1", 3, "humor")]
    file.write_text("speaker,start,end,affect\nwife,5,1,anger\n")
    with pytest.raises(StudyError, match=r"c02.*csv, line 2: '5' to '1'"):
        read_ratings(tmp_path)
