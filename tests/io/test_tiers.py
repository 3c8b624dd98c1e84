"""Telling speech from annotation in ELAN and Praat, and reading the annotation as ratings."""

import pytest
from pympi import Eaf

from demeanor.core.turns import Turn, Turns
from demeanor.io.ratings import read_ratings
from demeanor.io.turns import read_turn_file, read_turns, write_turns
from demeanor.io.turns.textgrid import format_textgrid
from demeanor.io.turns.tiers import Tier

HERS, HIS = [(0, 3), (8, 11), (16, 19), (24, 27)], [(4, 7), (12, 15), (20, 23), (28, 31)]
SAID = ["Why did you go?", "I had to.", "You never told me", "Well, fine."]
SPOKEN = {"wife": (HERS, SAID), "husband": (HIS, SAID)}
WORDLESS = {"wife": (HERS, ["speech"] * 4), "husband": (HIS, ["x"] * 4)}


@pytest.fixture(params=[".TextGrid", ".eaf"])
def save(request, tmp_path):
    def save(tiers, stem="c01"):
        (path := tmp_path / f"{stem}{request.param}").parent.mkdir(exist_ok=True)
        labels = {
            name: [Turn(*time, "", text) for time, text in zip(*tier, strict=True)]
            for name, tier in tiers.items()
        }
        if request.param == ".TextGrid":
            path.write_text(format_textgrid([Tier(name, "", own) for name, own in labels.items()], 32))
            return path
        document = Eaf()
        for name, own in labels.items():
            document.add_tier(name)
            for start, end, _, text in own:
                document.add_annotation(name, round(start * 1000), round(end * 1000), text)
        document.to_file(str(path))
        return path

    return save


def events(ratings, columns="speaker rater code"):
    rows = ratings.rows[[*columns.split(), "code", "value"]].values.tolist()
    return [
        (*row, ratings.categories[code][int(value)] if code in ratings.categories else value)
        for *row, code, value in rows
    ]


@pytest.mark.parametrize("speech", [SPOKEN, WORDLESS])
@pytest.mark.parametrize(
    ("name", "times", "texts"),
    [
        ("affect", HERS, ["anger", "humor", "anger", "anger"]),
        ("W_SPAFF", HERS, ["anger", "humor", "low tension", "whining"]),
        ("warmth", [(0, 15), (15, 30)], ["3", "4"]),
        ("Blick", [(1, 9), (11, 30)], ["partner", "away"]),
        ("SPEECH", sorted(HERS + HIS), ["speech"] * 8),
        ("noise", [(3.2, 3.8)], ["door"]),
        ("Comments", [(5, 6)], ["She looks away here."]),
    ],
)
def test_annotation_is_no_speech_and_is_named(save, speech, name, times, texts):
    file = read_turn_file(save({name: (times, texts), **speech}), "c01")
    assert list(file.turns) == list(read_turns(save(speech, "clean"), "clean"))
    assert (file.turns.speakers, file.warnings) == (["wife", "husband"], [])
    assert f"gave 'wife', 'husband' as speech; {name!r} was passed over" in file.notes[0]


def test_a_listener_who_only_says_mhm_is_a_speaker(save):
    tiers = {
        "wife": (HERS, SAID),
        "husband": ([(a + 1, a + 1.5) for a, _ in HERS], ["mhm", "yeah", "mhm", "mhm"]),
    }
    assert [turn.text for turn in read_turns(save(tiers), "c01")][:2] == [SAID[0], "mhm"]


def test_words_over_everyone_are_left_out_with_a_warning(save):
    file = read_turn_file(
        save(SPOKEN | {"German": (sorted(HERS + HIS), ["Warum bist du gegangen?"] * 8)}), "c01"
    )
    assert (file.turns.speakers, "'German'" in file.warnings[0][0]) == (["wife", "husband"], True)


def test_the_user_names_the_tiers_and_labels_are_still_no_words(save):
    path = save({"wife": (HERS, ["anger", "humor"] * 2), "husband": (HIS, SAID)})
    assert read_turns(path, "c01").speakers == ["husband"]
    assert [turn[2:] for turn in read_turn_file(path, "c01", ["Wife"]).turns] == [("wife", "")] * 4


def test_real_overlap_is_not_annotation(shared):
    for path in shared.glob("data/ami/*.rttm"):
        assert len(read_turns(path, path.stem)) == len(path.read_text().splitlines())


def test_elan_has_words_and_codes_on_child_tiers(tmp_path):
    document = Eaf()
    document.add_linguistic_type("child", "Symbolic_Association", timealignable=False)
    document.add_tier("A", part="wife")
    for name in ("tx", "affect"):
        document.add_tier(name, "child", parent="A", ann="JS")
    for (start, end), said, label in zip(HERS, SAID, ["anger", "humor"] * 2, strict=True):
        document.add_annotation("A", start * 1000 + 1, end * 1000, "")
        document.add_ref_annotation("tx", "A", start * 1000 + 5, said)
        document.add_ref_annotation("affect", "A", start * 1000 + 5, label)
    document.add_linked_file("file:///c01.wav")
    document.to_file(str(path := tmp_path / "c01 coded.eaf"))
    assert [turn[1:] for turn in read_turns(path, "c01")] == [
        (end, "wife", said) for (_, end), said in zip(HERS, SAID, strict=True)
    ]
    assert events(read_ratings(path), "recording speaker rater end code")[1] == (
        "c01",
        "wife",
        "JS",
        11,
        "affect",
        "humor",
    )


@pytest.mark.parametrize("suffix", [".TextGrid", ".eaf"])
def test_the_models_labels_are_a_coders_only_once_they_have_signed_them(tmp_path, suffix):
    turns = Turns([Turn(0, 2, "wife", "Why?"), Turn(2, 4, "husband"), Turn(4, 6, "wife", "Oh.")])
    labels = Turns(
        turn._replace(text=text) for turn, text in zip(turns, ["anger", "humor", "joy"], strict=True)
    )
    path = tmp_path / f"c01{suffix}"
    write_turns(
        path,
        turns,
        recording="c01",
        seconds=6,
        media=None,
        tiers={"affect, model": labels, "emotion": labels},
    )
    file = read_turn_file(path, "c01")
    assert (list(file.turns), file.notes) == (list(turns), [])
    with pytest.raises(Exception, match="no coder's labels"):
        read_ratings(path)
    path.write_text(path.read_text().replace("wife (affect, model)", "wife (affect, Kim Lee)"))
    assert events(read_ratings(path)) == [
        ("wife", "Kim Lee", "affect", "anger"),
        ("wife", "Kim Lee", "affect", "joy"),
    ]
    assert list(read_turns(path, "c01")) == list(turns)


def test_a_folder_of_coders_files(save, tmp_path):
    for rater in ("AB", "CD"):
        coded = {
            "affect_wife": (HERS[:1], ["anger"]),
            "husband affect": (HIS[:1], ["humor"]),
            "warmth": ([(0, 30)], ["3"]),
        }
        save(SPOKEN | coded, f"{rater}/c01")
    ratings = read_ratings(tmp_path)
    assert set(ratings.rows["recording"]) == {"c01"}
    assert events(ratings)[3:] == [
        ("wife", "CD", "affect", "anger"),
        ("husband", "CD", "affect", "humor"),
        ("", "CD", "warmth", 3),
    ]
