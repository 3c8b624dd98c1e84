import csv
import json
import re
import subprocess
import sys
import wave
import zipfile

import pytest
from fuzzing import damages
from hypothesis import given
from hypothesis import strategies as st

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turn, Turns
from demeanor.io.turns import SUFFIXES, read_kaldi, read_turn_file, read_turns, write_turns

EXAMPLES = [
    *("zoom.vtt", "teams.vtt", "teams-unpadded.vtt", "srt", "whisperx.json", "stm", "eaf", "cha"),
    *("8-fields.rttm", "9-fields.rttm", "10-fields.rttm", "audacity.txt", "spreadsheet.csv"),
    *("long.TextGrid", "short.TextGrid", "utf16.TextGrid"),
]
TURNS = Turns([Turn(0.5, 3.2, "Zoë B", 'a "b" <c> & d'), Turn(3.04, 5.08, "", "=e"), Turn(3.2, 4, "Zoë B")])


@pytest.fixture
def read(tmp_path):
    def read(name, text, recording="r"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return [tuple(turn) for turn in read_turns(tmp_path / name, recording)]

    return read


def expected(shared):
    with (shared / "formats/turns.expected.csv").open(encoding="utf-8") as file:
        return [
            Turn(float(r["start"]), float(r["end"]), r["speaker"], r["text"]) for r in csv.DictReader(file)
        ]


@pytest.mark.parametrize("example", EXAMPLES)
def test_every_example_gives_the_five_turns(shared, example):
    def comparable(turn):
        text = re.findall(r"\w+", turn.text) if example == "cha" else "" if "rttm" in example else turn.text
        return round(turn.start, 3), round(turn.end, 3), turn.speaker.replace("_", " "), text

    turns = read_turns(shared / f"formats/turns.{example}", "0042")
    assert list(map(comparable, turns)) == list(map(comparable, expected(shared)))


def test_kaldi_example(shared):
    [(name, (audio, turns))] = read_kaldi(shared / "formats/kaldi").items()
    assert (name, audio) == ("0042", shared / "formats/kaldi/0042.wav")
    assert list(turns) == [turn._replace(speaker=turn.speaker.replace(" ", "_")) for turn in expected(shared)]


def test_kaldi_commands_are_refused(tmp_path):
    (tmp_path / "wav.scp").write_text("a sox a.flac -t wav - | \n")
    with pytest.raises(RecordingError, match=r"line 1: .* shell command"):
        read_kaldi(tmp_path)


def test_kaldi_without_segments_has_whole_files(tmp_path):
    with wave.open(str(tmp_path / "my a.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(bytes(16000))
    (tmp_path / "wav.scp").write_text("a my a.wav\n")
    (tmp_path / "utt2spk").write_text("a S\n")
    assert list(read_kaldi(tmp_path)["a"][1]) == [Turn(0, 0.5, "S")]


def test_rttm_does_not_import_pandas(tmp_path):
    (tmp_path / "a.rttm").write_text("SPEAKER a 1 0 1 <NA> <NA> A\n")
    script = "import sys, pathlib; from demeanor.io.turns import read_turns\n"
    script += "read_turns(pathlib.Path(sys.argv[1]), 'a'); sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.rttm"], check=True)


def test_a_file_of_several_recordings_gives_only_the_one_asked_for(read):
    text = "SPEAKER a 1 0 1 <NA> <NA> A\nSPEAKER b 1 2 1 <NA> <NA> B\n"
    assert read("all.rttm", text, "b") == [(2, 3, "B", "")]
    with pytest.raises(RecordingError, match="no turns for 'c', only for a, b"):
        read("all.rttm", text, "c")


@pytest.mark.parametrize(
    ("said", "speaker"),
    [
        ("Here is my point: no.", ""),
        ("Look: no.", ""),
        ("At 10:30 we left.", ""),
        ("two things: this and that", ""),
        ("Ana de la Cruz (she/her): yes", "Ana de la Cruz (she/her)"),
        ("[SPEAKER_01]: yes", "SPEAKER_01"),
        ("WIFE: yes", "Wife"),
    ],
)
def test_a_colon_makes_a_speaker_only_after_a_name(read, said, speaker):
    cues = (f"00:0{n}.000 --> 00:0{n}.500\n{text}\n" for n, text in enumerate(["Wife: a.", "Wife: b.", said]))
    assert read("a.vtt", "WEBVTT\n\nNOTE x\n\n" + "\n".join(cues))[2][2] == speaker


def test_whisperx_splits_a_segment_where_its_words_change_speaker(read):
    words = [
        {"word": "2"},
        {"word": "a", "start": 1, "end": 2, "speaker": "A"},
        {"word": "b", "start": 2, "end": 3, "speaker": "B"},
        {"word": "9"},
    ]
    segments = [{"start": 0, "end": 4, "speaker": "A", "words": words}, {"start": 5, "end": 6, "text": " c"}]
    assert read("a.json", json.dumps({"segments": segments})) == [
        (1, 2, "A", "2 a"),
        (2, 3, "B", "b 9"),
        (5, 6, "", "c"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "turns"),
    [
        (
            "a.stm",
            "r 1 A 0 1 IGNORE_TIME_SEGMENT_IN_SCORING\nr 1 A 1 2 { a / b } (uh) c",
            [(1, 2, "A", "a uh c")],
        ),
        (
            "a.vtt",
            "WEBVTT\n\n00:01.5 --> 00:02.25 line:0\n<v.loud A>x &amp; <i>y</i>",
            [(1.5, 2.25, "A", "x & y")],
        ),
        ("a.vtt", "WEBVTT\n", []),
        ("a.txt", "0\t1\twife\n2\t2\twife\n3,5\t4\twife", [(0, 1, "wife", ""), (3.5, 4, "wife", "")]),
        ("a.aud", "0\t1\t[[S0]]hello", [(0, 1, "S0", "hello")]),
        (
            "a.tsv",
            'start\tend\ttext\n0\t2500\t"Hi, he said\n2500\t4000\tok',
            [(0, 2.5, "", '"Hi, he said'), (2.5, 4, "", "ok")],
        ),
        ("a.csv", "Who,Begin Time (ms),Duration (ms)\nA,500,100", [(0.5, 0.6, "A", "")]),
        ("a.csv", "speaker,start,end\nA,1:01.5,0:01:03", [(61.5, 63, "A", "")]),
        (
            "a.cha",
            "*MOT:\t<I go> [/] &-um go &=laughs (.) xxx \x151_2\x15 (be)cause +... \x153_9\x15\n*CHI:\tno .",
            [(0.001, 0.009, "MOT", "I go um go because")],
        ),
        (
            "a.TextGrid",
            '"ooTextFile" "TextGrid" -0 2 <exists> 2 ! 7\n"IntervalTier" "A - words" 0 2 1 -0 5e-1 "hi"\n'
            '"IntervalTier" "A - phones" 0 2 1 0 1 "k"',
            [(0, 0.5, "A", "hi")],
        ),
    ],
)
def test_details_of_each_format(read, name, text, turns):
    assert read(name, text) == turns


def test_eaf_offsets_and_unaligned_slots(read):
    parts = "".join(
        f'<ALIGNABLE_ANNOTATION TIME_SLOT_REF1="{a}" TIME_SLOT_REF2="{b}">'
        f"<ANNOTATION_VALUE>{a}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION>"
        for a, b in ("xy", "yz")
    )
    document = (
        '<ANNOTATION_DOCUMENT><MEDIA_DESCRIPTOR MEDIA_URL="file:///v.mp4"/>'
        '<MEDIA_DESCRIPTOR MEDIA_URL="file:///r.wav" TIME_ORIGIN="2000"/>'
        '<TIME_SLOT TIME_SLOT_ID="x" TIME_VALUE="0"/><TIME_SLOT TIME_SLOT_ID="y"/>'
        f'<TIME_SLOT TIME_SLOT_ID="z" TIME_VALUE="500"/>'
        f'<TIER TIER_ID="A">{parts}</TIER></ANNOTATION_DOCUMENT>'
    )
    assert read("a.eaf", document) == [(2, 2.5, "A", "x y")]
    with pytest.raises(RecordingError, match="not aligned"):
        read("a.eaf", document.replace(' TIME_VALUE="0"', ""))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.rttm", "\nSPEAKER r 1 nan 1 <NA> <NA> A", "line 2: a time"),
        ("a.rttm", "SPEAKER r 1 0 1 <NA> <NA> Partner A <NA> <NA>", "without spaces"),
        ("a.srt", "1\n00:00:05,000 --> 00:00:04,000\nx", "line 2: .* before its start"),
        ("a.srt", "1\nO0:00:05,000 --> 00:00:06,000\nx", "line 2: a time"),
        ("a.csv", "speaker,start,end\nA,0,2500", "start_ms"),
        ("a.csv", "speaker,start,end\nA,2,3x", "line 2: a time"),
        ("a.json", '{"camera": 1}', "no list of segments"),
        ("a.TextGrid", '"ooTextFile" "TextGrid" 0 2 1 "IntervalTier" "A" 0 2 9 0 1', "truncated"),
    ],
)
def test_bad_input_names_its_place_and_cause(read, name, text, message):
    with pytest.raises(RecordingError, match=message):
        read(name, text)


def survives(path, content):
    path.write_bytes(content)
    try:
        turns = read_turns(path, "0042")
    except RecordingError:
        return
    assert all(0 <= turn.start < turn.end < float("inf") for turn in turns)


@given(st.binary(max_size=100) | st.text(max_size=100).map(str.encode))
def test_any_bytes_give_turns_or_a_recording_error(tmp_path_factory, content):
    for suffix in SUFFIXES:
        survives(tmp_path_factory.getbasetemp() / f"fuzz{suffix}", content)


@given(damages)
def test_a_damaged_example_gives_turns_or_a_recording_error(shared, tmp_path_factory, damage):
    for example in EXAMPLES:
        content = (shared / f"formats/turns.{example}").read_bytes()
        survives(tmp_path_factory.getbasetemp() / f"fuzz.{example}", damage(content))


def write(path, turns=TURNS):
    emotions = Turns([Turn(0.5, 1.5, "Zoë B", "anger")])
    write_turns(
        path,
        turns,
        recording="my r",
        seconds=6,
        media=path.with_name("my r.wav"),
        tiers={"emotion": emotions},
    )
    return path


@pytest.mark.parametrize("suffix", [".TextGrid", ".eaf"])
def test_tiers_round_trip_without_their_emotions(tmp_path, suffix):
    assert list(read_turns(write(tmp_path / f"a{suffix}"), "my r")) == list(TURNS)
    assert not read_turns(write(tmp_path / f"a{suffix}", Turns()), "my r")
    overlapping = Turns([Turn(0, 2, "A", "x"), Turn(1, 7, "A", "y")])
    assert list(read_turns(write(tmp_path / f"a{suffix}", overlapping), "my r")) == [Turn(0, 7, "A", "x y")]


def test_rttm_is_written_in_ten_fields(tmp_path):
    lines = write(tmp_path / "a.rttm").read_text(encoding="utf-8").splitlines()
    assert lines[0] == "SPEAKER my_r 1 0.500 2.700 <NA> <NA> Zoë_B <NA> <NA>"
    assert read_turns(tmp_path / "a.rttm", "my r").speakers == ["Zoë_B", ""]


def test_other_programs_read_our_tiers(tmp_path):
    from praatio.textgrid import openTextgrid
    from pympi import Eaf

    grid = openTextgrid(str(write(tmp_path / "a.TextGrid")), includeEmptyIntervals=False)
    assert tuple(grid.getTier("Zoë B").entries[0]) == (0.5, 3.2, 'a "b" <c> & d')
    assert tuple(grid.getTier("Zoë B (emotion)").entries[0]) == (0.5, 1.5, "anger")
    elan = Eaf(str(write(tmp_path / "a.eaf")))
    assert elan.get_annotation_data_for_tier("Zoë B (emotion)") == [(500, 1500, "anger")]


def test_a_script_joins_wrapped_lines_and_drops_titles(tmp_path):
    path = tmp_path / "a.txt"
    text = (
        "Couple 12\nDate: May\n\n[00:01] Wife: Café?\nHere is my point: no.\nHusband (0:09):\n[laughs] Ok.\n"
    )
    path.write_text(text, encoding="cp1252")
    assert read_turn_file(path, "a").script == [
        ("Wife", "Café? Here is my point: no."),
        ("Husband", "[laughs] Ok."),
    ]


def test_a_word_script_has_paragraphs_tables_and_tracked_changes(tmp_path):
    def run(text):
        return f"<r><t>{text}</t></r>"

    cells = "".join(f"<tc><p>{run(text)}</p></tc>" for text in ("2", "B", "Fine."))
    body = f"<p>{run('A')}{run(': I ')}<del><r><delText>ran</delText></r></del><ins>{run('left')}</ins></p>"
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        document = f'<document xmlns="{space}"><body>{body}<tbl><tr>{cells}</tr></tbl></body></document>'
        archive.writestr("word/document.xml", document)
    assert read_turn_file(tmp_path / "a.docx", "a").script == [("A", "I left"), ("B", "Fine.")]


@pytest.mark.parametrize(("name", "encoding"), [("Анна", "cp1251"), ("José", "cp1252"), ("妻子", "gbk")])
def test_one_name_is_enough_to_tell_the_encoding(tmp_path, name, encoding):
    rows = "".join(f"{second},{second + 1},{name}\n" for second in range(20))
    (path := tmp_path / "a.csv").write_text(f"start,end,speaker\n{rows}", encoding=encoding)
    assert list(read_turns(path, "a").speakers) == [name]
