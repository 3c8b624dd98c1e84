"""Slips in a sheet or a transcript that would flatter a model. The studies are synthetic transcripts."""

import numpy as np
import pandas as pd
import pytest

import demeanor
from demeanor.evaluation.confounds import Confounds

SAID = {"ask": "What do you make of {}?", "tell": "I have been worried about {} lately."}


def write(folder, name, speakers=("A", "B"), tagged=lambda label: "", **saving):
    """Six turns for each speaker, and their labels."""
    folder.mkdir(exist_ok=True)
    rows = [
        (speakers[turn % 2], 4 * turn, 4 * turn + 3, SAID[label].format(name) + tagged(label), label)
        for turn, label in enumerate(["ask", "tell", "tell"] * 4)
    ]
    turns = pd.DataFrame(rows, columns=["speaker", "start", "end", "text", "act"])
    turns.drop(columns="act").to_csv(folder / f"{name}.csv", index=False, **saving)
    return turns.drop(columns="text").assign(recording=name)


def rated(turns):
    rows = (
        pd.concat(turns)[["recording", "speaker"]]
        .drop_duplicates()
        .merge(pd.Series([*"xy"], name="rater"), "cross")
    )
    return rows.assign(warmth=np.random.default_rng(0).integers(1, 10, len(rows)))


def confounds(folder, sheet):
    return dict(Confounds.of(demeanor.load_study(folder, sheet, no_audio=True)).counted)


@pytest.mark.parametrize("header", ["sex", "site"])
def test_one_slip_does_not_cost_a_column_its_place_among_the_confounds(tmp_path, header):
    sheet = rated(write(tmp_path, f"c{number}") for number in range(8))
    sheet[header] = np.where(sheet["speaker"] == "A", "F", "M")
    sheet.loc[1, header] = "female"
    assert set(confounds(tmp_path, sheet)[header]) == {"F", "M"}


def test_a_role_among_many_names_is_a_confound_and_links_nobody(tmp_path):
    sheet = rated(write(tmp_path, f"c{n}", ("teen", f"carer {n}")) for n in range(12))
    assert set(confounds(tmp_path, sheet)["the role"]) == {"teen", ""}


@pytest.mark.parametrize("pattern", ["{person}_T{wave}", "T{wave}_{person}", "study_wave{wave}_p{person}"])
def test_a_persons_number_is_found_wherever_it_stands_in_the_name(tmp_path, pattern):
    names = [pattern.format(person=person, wave=wave) for person in range(101, 111) for wave in (1, 2)]
    study = demeanor.load_study(tmp_path, rated([write(tmp_path, name) for name in names]), no_audio=True)
    assert len(set(study.groups)) == 10


@pytest.mark.parametrize("tag", [" #{}", " {}"])
def test_coders_tags_are_refused_unless_in_brackets(tmp_path, tag):
    def study(tag):
        turns = [write(tmp_path, f"c{n}", tagged=lambda label: tag.format(label.upper())) for n in range(6)]
        return demeanor.load_study(tmp_path, pd.concat(turns), no_audio=True)

    with pytest.raises(demeanor.DemeanorError, match=r"tags for act: .*ASK"):
        study(tag)
    assert len(study(f" [{tag}]")) == 72


def test_many_short_turns_without_a_label_are_asked_about(tmp_path):
    turns = pd.concat([write(tmp_path, f"c{number}") for number in range(6)])
    for path in tmp_path.glob("*.csv"):
        with path.open("a") as file:
            file.writelines(f"A,{start},{start + 0.3},Mm-hm.\n" for start in (5, 13, 21))
    with pytest.raises(demeanor.DemeanorError, match="--uncoded none"):
        demeanor.load_study(tmp_path, turns, no_audio=True)


@pytest.fixture
def model(tmp_path, english):
    sheet = pd.concat([write(tmp_path / "rated", f"c{number}") for number in range(10)])
    demeanor.train(tmp_path / "rated", sheet, no_audio=True, out=tmp_path / "model")
    return tmp_path / "model"


def test_a_transcript_that_was_saved_again_is_known_and_its_counts_say_so(model, tmp_path):
    write(tmp_path / "again", "c0", lineterminator="\r\n", encoding="utf-8-sig")
    result = demeanor.analyze(tmp_path / "again", no_audio=True, model=model)
    assert {*result.turn_codes["status"], *result.code_counts["status"]} == {"trained on this recording"}


def test_a_turn_that_was_never_typed_gets_no_label(model, tmp_path):
    write(tmp_path / "new", "new")
    turns = pd.read_csv(path := tmp_path / "new" / "new.csv")
    turns.assign(text=turns["text"].where(turns.index < 8)).to_csv(path, index=False)
    result = demeanor.analyze(path, no_audio=True, model=model)
    assert result.turn_codes["label"].notna().tolist() == [True] * 8 + [False] * 4
    assert set(result.turn_codes["status"][8:]) == {"no transcript"}
    assert result.code_counts["count"].sum() == pytest.approx(8, abs=0.05)


def test_a_shared_evaluation_names_no_tiny_subgroup(tmp_path, english):
    sheet = rated([write(tmp_path, f"c{number}") for number in range(10)])
    sheet["diagnosis"] = np.where(sheet["recording"] == "c0", "rare", "common")
    own, shared = (demeanor.evaluate(tmp_path, sheet, no_audio=True, share=share) for share in (False, True))
    assert {*own.subgroups["subgroup"]} - {*shared.subgroups["subgroup"]} == {"rare"}
