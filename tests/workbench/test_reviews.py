"""Ratings that were given after seeing a model's answer teach the final model, and touch no verdict."""

import re
import shutil

import pandas as pd
import pytest
from serving import Workbench

import demeanor
from demeanor.commands.demo import STUDY
from demeanor.core.workbench import OWN_FOLDER, REVIEWS
from demeanor.models.scorer import load_scorer
from demeanor.study.reviews import with_reviews

HEADER = "recording,speaker,start,end,code,coder,value,stretches\n"


def copy_of_demo(folder, sheet):
    """Eight recordings, of which the sheet has the first six."""
    (folder / OWN_FOLDER).mkdir()
    for path in STUDY.glob("rated/synthetic_0[1-8].*"):
        shutil.copy(path, folder)
    header, *rows = (STUDY / sheet).read_text().splitlines(keepends=True)
    (folder / "sheet.csv").write_text(
        "".join([header, *(row for row in rows if re.search("synthetic_0[1-6]", row))])
    )
    return folder, folder / "sheet.csv"


def test_reviews_change_the_scores_and_not_the_verdicts(tmp_path):
    study, results = copy_of_demo(tmp_path, "ratings.csv"), []
    for value in (None, 1, 9):
        if value:
            (tmp_path / REVIEWS).write_text(f"{HEADER}synthetic_07,Partner_A,,,animation,Ana,{value},\n")
        trained = demeanor.train(*study, out=tmp_path / OWN_FOLDER / "model", recipe="ridge")
        codes = demeanor.analyze(tmp_path / "synthetic_07.opus", model=tmp_path / OWN_FOLDER / "model").codes
        results.append((trained, codes.set_index("speaker").loc["Partner_A"]))
    (plain, _), (low, lowered), (high, raised) = results
    for name in ("evaluation", "predictions"):
        assert plain.tables[name].equals(low.tables[name]) and plain.tables[name].equals(high.tables[name])
    assert raised["score"] > lowered["score"] + 0.5
    # So `evaluate --model` will not judge the model on it.
    assert len(load_scorer(tmp_path / OWN_FOLDER / "model").scope.recordings) == 7
    assert "reviews (1) take no part in any verdict" in " ".join(high.notes["note"])
    assert "synthetic_07" not in demeanor.suggest(*study).suggestions["recording"].tolist()


def test_a_review_follows_its_voice_and_one_that_does_not_fit_is_noted(tmp_path):
    study = demeanor.load_study(*copy_of_demo(tmp_path, "ratings.csv"))
    start, end = (
        demeanor.analyze(tmp_path / "synthetic_07.opus").turns.query("speaker == 'Partner_B'").iloc[0, 2:4]
    )
    rows = [
        f"synthetic_07,an old name,,,animation,Ana,4,{start:.2f}s-{end:.2f}s",
        "synthetic_01,Partner_A,,,animation,Ana,4,",
        "synthetic_08,Partner_A,,,animation,Ana,40,",
        "gone,Partner_A,,,animation,Ana,4,",
    ]
    (tmp_path / REVIEWS).write_text(HEADER + "\n".join(rows))
    final = with_reviews(study)
    assert [(each.conversation.id, each.speaker) for each in final.subjects[len(study) :]] == [
        ("synthetic_07", "Partner_B")
    ]
    assert final.ratings[-1, 0, -1] == 4 and final.groups[-1] not in study.groups
    assert final.notes[-1].note.startswith("3 of the reviews were not used")


@pytest.fixture(scope="module")
def coded(tmp_path_factory):
    """The workbench, on a study whose turns have labels, with a model."""
    folder, _ = copy_of_demo(tmp_path_factory.mktemp("turns"), "boris.csv")
    with Workbench(folder) as bench:
        bench.ask("change/setting", {"name": "ratings", "value": "sheet.csv", "was": ""})
        bench.run("train")
        yield bench, pd.read_csv(folder / OWN_FOLDER / "results" / "turn_codes.csv")


def test_the_least_sure_turns_are_labelled_by_keyboard(coded, page):
    bench, labels = coded
    first, second = labels.query("recording > 'synthetic_06'").nsmallest(2, "probability").itertuples()
    page.goto(bench.address + "review")
    page.keyboard.type("Ana\n")
    page.wait_for_selector(".labels:focus")
    chosen = page.locator(".labels button:not(.proposed)").first.inner_text()
    page.keyboard.press(chosen[0])
    page.wait_for_selector(".pager :text('2 of')")
    page.wait_for_function(f"() => Math.abs(window.began - Math.max({second.start} - 2, 0)) < 0.2")
    page.keyboard.press("Enter")
    page.wait_for_selector(":text('2 done')")
    saved = pd.read_csv(bench.folder / REVIEWS)[["recording", "start", "coder", "value"]].to_numpy().tolist()
    assert saved == [
        [first.recording, first.start, "Ana", chosen[1:].strip()],
        [second.recording, second.start, "Ana", second.label],
    ]
    final = with_reviews(demeanor.load_study(bench.folder, bench.folder / "sheet.csv"))
    assert [(each.start, each.turn is None) for each in final.subjects[-2:]] == [
        (first.start, False),
        (second.start, False),
    ]


def test_the_pages_give_each_turns_label_and_each_speakers_counts(coded, page):
    bench, labels = coded
    own = labels.query("recording == 'synthetic_08'")
    page.goto(bench.address + "recording?id=synthetic_08")
    assert page.locator(".transcript .label").all_inner_texts() == own["label"].tolist()
    assert page.locator(".lane li", has_text=own["code"].iloc[0]).count() == 2
    label, table = own["label"].iloc[0], pd.read_csv(next(bench.folder.rglob("code_counts.csv")))
    counts = table.query("recording == 'synthetic_08' and label == @label")["count"].tolist()
    shown = page.locator(".split tr", has_text=label).locator("strong").all_inner_texts()
    assert list(map(float, shown)) == pytest.approx(counts, abs=0.06)
    page.goto(bench.address + "recordings")
    page.get_by_label(f"{own['code'].iloc[0]} to show").select_option(label)
    page.get_by_role("searchbox").fill("synthetic_08")
    shown = page.locator(".index td:nth-child(3)").all_inner_texts()
    assert sorted(map(float, shown)) == pytest.approx(sorted(counts), abs=0.06)
