"""One dialogue as labs' tools write it. The files are invented."""

import datetime
import zipfile
from pathlib import Path

import openpyxl
import pytest

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turn
from demeanor.io.turns import read_turn_file
from demeanor.io.turns.eaf import format_eaf
from demeanor.io.turns.tiers import Tier

FILES = Path(__file__).with_name("files")
WORDS = [
    "Why are we to be denied each other's society?",
    "They were certainly no nearer the solution of their problem.",
    "We used to dispute about politics and religion.",
    "Concord returned to its place amidst the tents.",
]
TIMES = [(0.5, 3.5), (4.5, 7.7), (8.5, 11.6), (12.5, 16.0)]
PEOPLE = ["Ana", "Ben"] * 2


@pytest.fixture
def read(tmp_path):
    def read(text, suffix=".txt", tiers=()):
        (tmp_path / f"c01{suffix}").write_text(text, encoding="utf-8")
        return read_turn_file(tmp_path / f"c01{suffix}", "c01", tiers)

    return read


def field(name):
    return read_turn_file(next(FILES.glob(f"{name}.*")), "c01")


def said(file):
    return [(turn.speaker, turn.text) for turn in file.turns]


def dialogue(pattern):
    return "".join(
        pattern.format(
            name=name, words=words, start=start, end=end, s=int(start), next=int(start) + 4, n=n + 1
        )
        for n, (name, words, (start, end)) in enumerate(zip(PEOPLE, WORDS, TIMES, strict=True))
    )


def cues(*texts):
    return "\n".join(
        f"{n + 1}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{text}\n" for n, text in enumerate(texts)
    )


@pytest.mark.parametrize(
    ("name", "people", "words"),
    [
        ("boris-subject", PEOPLE, [""] * 4),
        ("noldus-log", PEOPLE, [""] * 4),
        ("vtc-rttm", ["FEM", "MAL"] * 2, [""] * 4),
        ("cue-times-in-words", PEOPLE, WORDS),
        ("datavyu-turns", PEOPLE, WORDS),
        ("elan-coding-tier", PEOPLE, WORDS),
        ("elan-export-txt", PEOPLE, WORDS),
        ("teams-old-txt", PEOPLE, WORDS),
        ("noscribe-overlap-voice", ["S00", "S01"] * 2, WORDS),
        ("zoom-transcript-name", ["Lee, Ana (she/her)", "ben's iPhone (2)"] * 2, WORDS),
    ],
)
def test_exact_times(name, people, words):
    file = field(name)
    assert list(file.turns) == [(*time, *rest) for time, *rest in zip(TIMES, people, words, strict=True)]
    assert not file.warnings


@pytest.mark.parametrize(
    ("name", "people"),
    [
        ("atrain-txt", ["SPEAKER_00", "SPEAKER_01"]),
        ("f4-start", PEOPLE[:2]),
        ("teams-txt-minutes", ["Ana Lee", "Ben Lee"]),
    ],
)
def test_stamps(name, people):
    file = field(name)
    assert said(file) == list(zip(people * 2, WORDS, strict=True))
    assert ([int(turn.start) for turn in file.turns], file.rough) == ([0, 4, 8, 12], True)


@pytest.mark.parametrize(
    "pattern",
    [
        "[00:00:{s:02}] {name}: {words}\n",
        "{name} [0:{s:02}]: {words}\n",
        "{name}: (00:{s:02}) {words}\n",
        "{name}: 0:{s:02} {words}\n",
        "{name} (00:{s:02}):\n{words}\n\n",
        "{name}  0:{s:02}  \n{words}\n\n",
        "{name} [00:00:{s:02}] {words}\n",
        "{name} - 00:00:{s:02}\n{words}\n",
        "00:00:{s:02} {name}\n{words}\n",
        "00:{s:02}\n{name}: {words}\n",
        "0:{s:02} - {name}: {words}\n",
        "00:00:{s:02}\t{name}\t{words}\n",
        "{name}\t0:{s:02}\t{words}\n",
        "{n}\t{name}: [00:00:{s:02}] {words}\n",
        "{name}: {words} #00:00:{next:02}-0#\n\n",
        "{name}: {words} [00:{next:02}]\n",
        "[00.{s:02}] [{name}] {words}\n",
        "{{00:00:{s:02}}} {{{name}}} {words}\n",
        "#00:00:{s:02}.000#\n[{name}]\n{words}\n",
        "[{name}] 00:00:{s:02}\n{words}\n\n",
        "**{name}:** [00:{s:02}] {words}\n",
        "[00:{s:02}] {name} - {words}\n",
        "{name}\n0 minutes {s} seconds0:{s:02}\n{name} 0 minutes {s} seconds\n{words}\n",
        "00:00:{s:02}:00 - 00:00:{next:02}:00\n{name}\n{words}\n\n",
        "[00:{start:06.3f} --> 00:{end:06.3f}]  {name}: {words}\n",
        "[{start:.2f}s -> {end:.2f}s] {name}: {words}\n",
        "{name} (0:{s:02} - 0:{next:02}): {words}\n",
        "{n}\n00:00:{s:02},000 --> 00:00:{next:02},000\n{name}: {words}\n\n",
    ],
)
@pytest.mark.parametrize("title", ["", "Interview 7\nDate: 3 March 2025, 2:00 PM\n\n"])
def test_a_name_a_stamp_and_words_in_any_order(read, pattern, title):
    file = read(title + dialogue(pattern))
    assert said(file) == list(zip(PEOPLE, WORDS, strict=True))
    assert ([int(turn.start) for turn in file.turns], file.warnings) == ([0, 4, 8, 12], [])


@pytest.mark.parametrize(
    "pattern",
    [
        "{name}: {words}\n",
        "{name}\n{words}\n\n",
        "[{name}] {words}\n",
        "{name}\t{words}\n",
        "{n}. {name}: {words}\n",
    ],
)
def test_without_stamps_there_is_a_script(read, pattern):
    file = read("Location: Lab 2\n" + dialogue(pattern))
    assert (file.script, len(file.turns)) == (list(zip(PEOPLE, WORDS, strict=True)), 0)


def test_a_time_of_day_is_speech(read):
    file = read("Ana: 10:30 suits me.\n" + dialogue("{name}: {words}\n") * 3 + "Ben: We left at 9:15")
    assert (file.script[0], file.script[-1]) == (("Ana", "10:30 suits me."), ("Ben", "We left at 9:15"))


def test_word_transcribes(tmp_path):
    lines = ["Audio file", "c01.wav", "Transcript", *dialogue("00:00:{s:02} {name}\n{words}\n").splitlines()]
    body = (
        "".join(f"<p><r><t>{line}</t></r></p>" for line in lines)
        .replace("Ana", "Speaker 1")
        .replace("Ben", "Speaker 2")
    )
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", f'<document xmlns="{space}"><body>{body}</body></document>')
    file = read_turn_file(tmp_path / "a.docx", "a")
    assert said(file) == list(zip(["Speaker 1", "Speaker 2"] * 2, WORDS, strict=True))
    assert [turn.start for turn in file.turns] == [0, 4, 8, 12]


def test_a_stamp_out_of_order_is_named_and_not_used(read):
    file = read(dialogue("[00:{s:02}] {name}: {words}\n").replace("00:04", "40:00"))
    assert [turn.start for turn in file.turns][2:] == [8, 12]
    assert "line 2: the time is out of order" in file.warnings[0][0]


@pytest.mark.parametrize("place", [0, 2])
def test_one_colon_makes_no_speaker(read, place):
    assert field("colon-in-nameless-subtitles").turns.speakers == [""]
    texts = [*WORDS[:place], "Positive HIV Test: that was hard.", *WORDS[place:]]
    assert said(read(cues(*texts), ".srt")) == [("", text) for text in texts]


@pytest.mark.parametrize(
    "prose", [("Rule: be kind.", "Rule: listen."), ("Warning: be kind.", "My Sister: she left.")]
)
def test_nor_do_two(read, prose):
    assert read(cues(prose[0], *WORDS, prose[1], *WORDS), ".srt").turns.speakers == [""]


def test_odd_names_are_names_where_every_turn_has_one(read):
    names = [
        "Dr. Ana de la Cruz - University of Somewhere Far Away (Host)",
        "iPad",
        "john smith",
        "1 (555) 010-0000",
    ]
    assert read(cues(*(f"{name}: Hi." for name in [*names, names[0]])), ".vtt").turns.speakers == names
    teams = dialogue("{name}   0:{s:02}\n{words}\n").replace("Ana", "Lee, Ana").replace("Ben", "Ben Lee Jr.")
    assert read(f"Lee, Ana started transcription\n{teams}").turns.speakers == ["Lee, Ana", "Ben Lee Jr."]


def test_labels_and_totals_in_a_table_are_no_speech(read):
    text = "speaker,start,end,annotation\n" + dialogue("{name},{start},{end},anger\n") + "Total,26,38.8,\n"
    assert said(read(text, ".csv")) == [(name, "") for name in PEOPLE]


def test_a_name_only_at_each_change(read):
    assert [turn.speaker for turn in field("srt-continued-cue").turns] == [
        f"{name} Lee" for name in ("Ana", "Ana", "Ben", "Ben", "Ana", "Ben")
    ]
    texts = [
        "Ana: One.",
        "Two.",
        "Ben: Three.",
        "My Sister Anna: she left.",
        "Ana: Four.",
        "- Five.",
        "Ben: Six.",
    ]
    file = read(cues(*texts), ".srt")
    assert said(file) == [
        ("Ana", "One."),
        ("Ana", "Two."),
        ("Ben", "Three."),
        ("Ana", "Four."),
        ("", "- Five."),
        ("Ben", "Six."),
    ]
    assert "line 14: it is unclear" in file.warnings[0][0]
    assert "Sister" not in str(file.warnings + file.notes)


def test_someone_who_breaks_in_keeps_their_words(read):
    turns = list(field("noscribe-inline").turns)
    assert [turn[2:] for turn in turns] == list(zip(["S00", "S01"] * 2, WORDS, strict=True))
    assert 3.5 < turns[1].start < 4.5 and 7.7 < turns[1].end < 8.5
    script = read("Ana: I went (Ben: mhm) home. Ben: Why?\nAna: I told Ben: no.\nBen: Oh.").script
    assert script[:5] == [
        ("Ana", "I went"),
        ("Ben", "mhm"),
        ("Ana", "home."),
        ("Ben", "Why?"),
        ("Ana", "I told Ben: no."),
    ]
    assert said(read(cues("- Ana: Hi.\n- Ben: Hello.", "Ana: So."), ".srt"))[:2] == [
        ("Ana", "Hi."),
        ("Ben", "Hello."),
    ]


def test_a_mistyped_label_gives_no_words_to_the_wrong_person(read):
    assert field("mistyped-label").script == list(zip(PEOPLE, WORDS, strict=True))
    for slip in ("Bne: Hello.", "Ben Hello.", "Benn: Hello.", "Problem: we never talk."):
        file = read(dialogue("{name}: {words}\n") + f"Ana: Hi.\n{slip}\n")
        assert (file.script[-1], file.warnings[0][0][:16]) == (("Ana", "Hi."), "c01.txt, line 6:")
    assert read(dialogue("{name}: {words}\n") + "Experimenter: Stop.\nANA: Oh.").script[-2:] == [
        ("Experimenter", "Stop."),
        ("Ana", "Oh."),
    ]


@pytest.mark.parametrize(
    ("suffix", "pattern", "bad"),
    [
        (
            ".srt",
            "{n}\n00:00:{start:06.3f} --> 00:00:{end:06.3f}\n{name}: {words}\n\n",
            "5\n00:00:1x,000 --> 00:00:18,000\nAna: Hm",
        ),
        (".rttm", "SPEAKER c01 1 {start} 1 <NA> <NA> {name}\n", "SPEAKER c01 1 17"),
        (".stm", "c01 1 {name} {start} {end} {words}\n", "c01 1 Ana 18 17 Hm"),
        (".aud", "{start}\t{end}\t{name}: {words}\n", "17\tAna: Hm"),
        (".csv", "{name},{start},{end},{words}\n", "Ana,17,,Hm"),
    ],
)
def test_one_bad_row_is_left_out_and_named(read, suffix, pattern, bad):
    file = read("speaker,start,end,text\n" * (suffix == ".csv") + dialogue(pattern) + bad, suffix)
    assert [(turn.start, turn.speaker) for turn in file.turns] == [
        (t[0], who) for t, who in zip(TIMES, PEOPLE, strict=True)
    ]
    [(problem, _)] = file.warnings
    assert problem.startswith(f"c01{suffix}, line ") and "left out" in problem


def test_a_reversed_cue():
    file = field("noscribe-reversed-cue")
    assert [turn[:2] for turn in file.turns] == TIMES
    assert "line 20" in file.warnings[0][0]


def test_excel_stores_a_typed_clock_as_hours_and_minutes(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["speaker", "start", "end"])
    book.active.append(["Ana", datetime.time(0, 4), datetime.timedelta(hours=25, minutes=30)])
    book.active["B2"].number_format, book.active["C2"].number_format = "h:mm", "[h]:mm"
    book.save(tmp_path / "a.xlsx")
    assert list(read_turn_file(tmp_path / "a.xlsx", "a").turns) == [(4, 1530, "Ana", "")]


@pytest.mark.parametrize(
    ("header", "pattern"),
    [
        ("Sprecher;Anfang;Ende;Äußerung", "{name};{start};{end};{words}"),
        ("Speaker Name,Start Time,End Time,What was said,code", "{name},{start},{end},{words},question"),
        (
            "Tier\tBegin Time - hh:mm:ss.ms\tBegin Time - ss.msec\tEnd Time - ss.msec\tAnnotation",
            "{name}\t0:00:{start:06.3f}\t{start}\t{end}\t{words}",
        ),
        ("Timestamp,Speaker,Transcript", "0:{start:04.1f},{name},{words}"),
        ("start,end,text", "{start},{end},{name}: {words}"),
    ],
)
@pytest.mark.parametrize("suffix", [".csv", ".txt"])
def test_tables_under_other_headers(read, header, pattern, suffix):
    file = read(f"{header}\n" + dialogue(f"{pattern}\n"), suffix)
    assert (said(file), file.warnings) == (list(zip(PEOPLE, WORDS, strict=True)), [])
    assert [turn.start for turn in file.turns] == [start for start, _ in TIMES]


def test_a_column_that_may_name_speakers_is_not_guessed(read):
    file = read("start,end,kto\n" + dialogue("{start},{end},{name}\n"), ".csv")
    assert (file.turns.speakers, "'kto' was not used" in file.warnings[0][0]) == ([""], True)


def test_elan_exports_a_column_for_each_tier(read):
    rows = dialogue("{start},{end},{name}{words}\n").replace("Ana", "").replace("Ben", ",")
    assert said(read(f"Begin Time - ss.msec,End Time - ss.msec,Ana,Ben\n{rows}", ".csv")) == list(
        zip(PEOPLE, WORDS, strict=True)
    )


def test_of_a_log_only_talking_is_speech(read):
    log = (FILES / "boris-subject.csv").read_text()
    coded = log + log.split("\n", 1)[1].replace("talk", "smile").replace("Ana", "Cy").replace("Ben", "Ana")
    assert said(read(coded, ".csv")) == [(name, "") for name in PEOPLE]
    file = read(log.replace("talk", "anger", 2).replace("talk", "humor"), ".csv")
    assert (len(file.turns), "nothing as speech" in file.notes[-1]) == (0, True)


def test_a_file_that_names_nobody_and_has_no_times_is_refused(read):
    with pytest.raises(RecordingError, match="no line that names its speaker"):
        read("\n".join(WORDS))


def word_table(path, text):
    cell = "<tc><p><r><t>{}</t></r></p></tc>".format
    rows = "".join(f"<tr>{''.join(map(cell, line.split('|')))}</tr>" for line in text.splitlines())
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "word/document.xml", f'<document xmlns="{space}"><body><tbl>{rows}</tbl></body></document>'
        )


@pytest.mark.parametrize("suffix", [".docx", ".txt", ".csv"])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("|Timespan|Content|Speaker", "{n}|0:{start:04.1f} - 0:{end:04.1f}|{words}|{name}"),
        ("Time|Speaker|Text|Code", "0:{start:04.1f}/0:{end:04.1f}|{name}|{words}|blame"),
        ("Speaker|Start|End|Text", "{name}:|[0:{start:04.1f}]|[0:{end:04.1f}]|{words}"),
    ],
)
def test_a_table_is_read_by_its_headers(tmp_path, header, row, suffix):
    path, text = tmp_path / f"c01{suffix}", header + "\n" + dialogue(row + "\n")
    word_table(path, text) if suffix == ".docx" else path.write_text(text.replace("|", "\t"))
    file = read_turn_file(path, "c01")
    assert list(file.turns) == [(*time, *rest) for time, *rest in zip(TIMES, PEOPLE, WORDS, strict=True)]
    assert not file.warnings


@pytest.mark.parametrize(("frame", "end"), [(20, 3.8), (27, 3.9), (54, 3.9)])
def test_frames_count_at_the_least_rate_that_fits(read, frame, end):
    file = read(f"Onset_Time;Offset_Time;Speaker\n00:00:01:00;00:00:03:{frame};Ana\n", ".csv")
    assert list(file.turns) == [(1, end, "Ana", "")]


def test_ranges_with_a_slash_and_numbered_names_in_brackets(read):
    assert said(read(dialogue("0:{s:02}/0:{next:02}\t{name}\t{words}\n"))) == list(
        zip(PEOPLE, WORDS, strict=True)
    )
    text = dialogue("[00:00:{start:06.3f} --> 00:00:{end:06.3f}]  ({name}) {words}\n")
    assert read(text.replace("Ana", "speaker 0").replace("Ben", "speaker 1")).turns.speakers == [
        "speaker 0",
        "speaker 1",
    ]


def test_stamps_that_are_times_of_day_are_not_used(read):
    file = read(dialogue("[{name}] 14:02:{s:02}\n{words}\n\n"))
    assert (file.script, len(file.turns)) == (list(zip(PEOPLE, WORDS, strict=True)), 0)
    assert "times of day" in file.notes[0]


@pytest.mark.parametrize(
    "content",
    [
        '{"speakers": [{"timestamp": [0.5, 3.5], "speaker": "Ana", "text": "Why?"}], "chunks": []}',
        '{"speakers": [], "chunks": [{"timestamp": [0.5, 3.5], "speaker": "Ana", "text": "Why?"}]}',
        '{"segments": [{"start": 0.5, "end": 3.5, "speaker_id": "Ana", "text": "Why?"}]}',
        '{"transcription": [{"timestamps": {"from": "00:00:00,500", "to": "00:00:03,500"}, '
        '"speaker": "Ana", "text": " Why?"}]}',
    ],
)
def test_the_json_of_other_whispers(read, content):
    assert list(read(content, ".json").turns) == [(0.5, 3.5, "Ana", "Why?")]


def tier(name, *labels, who=""):
    return Tier(name, who, [Turn(start, end, "", text) for start, end, text in labels])


def spoken(name):
    return tier(
        name, *((*time, words) for time, who, words in zip(TIMES, PEOPLE, WORDS, strict=True) if who == name)
    )


@pytest.mark.parametrize(
    "other",
    [
        tier("Ana_smile", (3.6, 4.4, ""), (7.8, 8.4, "")),
        tier("nod", (3.6, 4.4, ""), who="Ben"),
        tier("Phase", (0, 8, "Discussion of the first topic"), (8, 17, "Discussion of the second topic")),
        tier("nonverbal", (3.6, 4.4, "Ana leans back and folds her arms.")),
        tier("pauses", (3.5, 4.5, "gap"), (7.7, 8.5, "lapse")),
    ],
    ids=lambda other: other.name,
)
def test_tiers_of_what_is_seen_or_planned_are_no_speech(read, other):
    file = read(format_eaf([spoken("Ana"), spoken("Ben"), other], None, FILES), ".eaf")
    assert said(file) == list(zip(PEOPLE, WORDS, strict=True))
    assert f"{other.name!r} was passed over" in file.notes[0]


@pytest.mark.parametrize("name", ["Ana_2", "Ana_vocalisation", "Cy"])
def test_other_bare_tiers_are_speech(read, name):
    assert len(read(format_eaf([spoken("Ana"), tier(name, (4, 5, ""))], None, FILES), ".eaf").turns) == 3


@pytest.mark.parametrize("label", ["SIL", "NON_SPEECH", "pause"])
def test_silence_is_no_speaker(read, label):
    labels = [*((*time, name) for time, name in zip(TIMES, PEOPLE, strict=True)), (16, 17, label)]
    rttm = "".join(f"SPEAKER c01 1 {a} {b - a:.1f} <NA> <NA> {name} <NA> <NA>\n" for a, b, name in labels)
    assert read(rttm, ".rttm").turns.speakers == ["Ana", "Ben"]
    assert read(format_eaf([tier("speaker", *labels)], None, FILES), ".eaf").turns.speakers == ["Ana", "Ben"]


def test_words_alone_on_a_row_continue_the_turn(read):
    text = "start,end,speaker,text\n0,4,Ana,Why?\n,,,Tell me.\n,,,Now.\n4,8,Ben,No.\n,,,\n,,,Typed by AB\n"
    assert said(read(text, ".csv")) == [("Ana", "Why? Tell me. Now."), ("Ben", "No.")]
