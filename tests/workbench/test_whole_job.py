"""From a folder of videos and an Excel sheet to scores and a methods paragraph, in a browser."""

import io
import re
import zipfile

import pandas as pd
import pytest
from browsers import watched
from films import film, turns_of
from running import command, files_of
from serving import Workbench

from demeanor.commands.demo import STUDY
from demeanor.core.workbench import OWN_FOLDER
from demeanor.speakers.segmentation import SEGMENTATION

SOUNDS = {f"c{number}": STUDY / "rated" / f"synthetic_0{number}.opus" for number in range(1, 7)}
ROLES = {"Partner_A": "wife", "Partner_B": "husband"}
# Which of the two shapes in the picture is lit.
LIT = """() => {
  const pen = new OffscreenCanvas(2, 1).getContext("2d");
  pen.drawImage(document.querySelector(".picture > *"), 0, 0, 2, 1);
  const [left, , , , right] = pen.getImageData(0, 0, 2, 1).data;
  return left > right + 20 ? "wife" : right > left + 20 && "husband";
}"""


def make_study(folder):
    """The first video is of a kind that browsers cannot play, and the last is unrated."""
    for name, sound in SOUNDS.items():
        film(folder / f"{name}{'.avi' if name == 'c1' else '.mp4'}", sound, rate=4)
    sheet = pd.read_csv(STUDY / "ratings.csv").query("recording < 'synthetic_06'")
    sheet = sheet.assign(
        recording=sheet["recording"].str.replace("synthetic_0", "c"), speaker=sheet["speaker"].map(ROLES)
    )
    sheet.rename(columns={"speaker": "Spouse"}).assign(Role="parent").to_excel(
        folder / "ratings.xlsx", index=False
    )


def run_job(page, button):
    """The screen shows itself again when the job ends."""
    with page.expect_navigation(timeout=600_000):
        page.get_by_role("button", name=button).first.click()
    page.wait_for_selector("h1")
    assert not page.locator(".job .failed").count(), page.inner_text(".job")


def settle_the_sheet_and_start_listening(page, bench):
    page.goto(bench.address)
    assert "could be the speaker: Spouse, Role" in page.inner_text(".notice")
    page.click(".notice .option")
    with page.expect_navigation():
        page.locator(":focus").select_option(label="Spouse")
    with page.expect_navigation():
        page.get_by_label("People in each").select_option("2")
    assert page.inner_text(".facts") == "6 recordings · 5 rated"
    page.get_by_role("button", name="Analyze the recordings").click()
    page.wait_for_selector(".job :text('of 6')")


def name_the_voices_by_sight(page):
    page.get_by_role("link", name="Voices", exact=True).click()
    for name, sound in SOUNDS.items():
        for number, speaker in enumerate(dict.fromkeys(turn[2] for turn in turns_of(sound)), 1):
            row = page.locator(".voice", has=page.get_by_label(f"Name of speaker {number} in {name}"))
            if name in ("c1", "c2"):
                row.locator(".moment").first.click()
                page.wait_for_function(
                    f"() => {{ try {{ return ({LIT})() === '{ROLES[speaker]}' }} catch {{}} }}"
                )
            row.get_by_role("button", name=ROLES[speaker]).click()
    page.wait_for_selector(".last :text('c6: speaker 2')")


def correct_a_turn(page):
    page.get_by_role("link", name="c6").click()
    page.locator(".transcript li").first.click()
    page.keyboard.press("e")
    page.keyboard.type("=I waited, <b>all</b> evening")
    page.keyboard.press("Enter")
    page.wait_for_selector(".transcript p:has-text('<b>all</b> evening')")


@pytest.fixture(scope="module")
def finished(browser, tmp_path_factory):
    """The workbench, once a person has done the whole job in it; and the user's own files as they were before."""
    if not SEGMENTATION.path().exists():
        pytest.skip("needs `demeanor download`")
    make_study(folder := tmp_path_factory.mktemp("our study #1"))
    before, page = files_of(folder), watched(browser.new_page())
    with Workbench(folder) as bench:
        settle_the_sheet_and_start_listening(page, bench)
    page.wait_for_selector(".alarm :text('has been closed')")
    page.faults.clear()

    with Workbench(folder) as bench:
        page.goto(bench.address)
        assert "cut short" in page.inner_text(".job")
        run_job(page, "Go on")
        assert "voices have no names yet" in page.inner_text(".notice")
        name_the_voices_by_sight(page)
        correct_a_turn(page)
        page.get_by_role("link", name="Review").click()
        run_job(page, "Train and score")
        page.keyboard.type("Ana\n")
        for rating in "91":
            page.wait_for_selector(".answer input:focus:placeholder-shown")
            page.keyboard.type(f"{rating}\n")
            page.wait_for_selector(f".last :text('animation is {rating}')")
        page.wait_for_selector(":text('2 done')")
        page.evaluate("document.querySelector('video').pause()")
        run_job(page, "Train again")
        page.get_by_role("link", name="Evaluation").click()
        run_job(page, "Evaluate")
        page.close()
        assert not page.faults
        yield bench, before


def test_the_command_line_gives_the_same_tables_from_that_folder(finished, tmp_path):
    folder, own = finished[0].folder, finished[0].folder / OWN_FOLDER
    said = command("evaluate", folder, folder / "ratings.xlsx", "--out", tmp_path / "evaluation").stderr
    assert "settings.csv: --columns speaker=Spouse --speakers 2" in said
    command("train", folder, folder / "ratings.xlsx", "--out", tmp_path / "model")
    command("analyze", folder, "--model", tmp_path / "model", "--out", tmp_path / "results")
    for place in ("evaluation", "results"):
        ours, theirs = (
            {
                name: content
                for name, content in files_of(root / place).items()
                if name.endswith((".csv", ".txt"))
            }
            for root in (own, tmp_path)
        )
        assert ours == theirs and len(ours) > 5
    codes, turns = (pd.read_csv(own / "results" / f"{name}.csv") for name in ("codes", "turns"))
    assert codes["score"].notna().sum() == 12 and set(codes["speaker"]) == {"wife", "husband"}
    assert turns["text"].dropna().tolist() == ["'=I waited, <b>all</b> evening"]


def test_the_users_own_files_are_as_they_were(finished):
    bench, before = finished
    now = files_of(bench.folder)
    assert before.items() <= now.items()
    assert {name.split("/")[0] for name in now.keys() - before.keys()} == {"roles.csv", OWN_FOLDER}


def test_a_disagreement_plays_and_the_results_can_be_taken_away(page, finished):
    page.goto(finished[0].address + "evaluation")
    assert "model against coders" in page.inner_text(".figures")
    case = page.locator("th .moment").first
    case.click()
    page.wait_for_function("() => document.querySelector('audio, video')?.currentTime > window.began + 0.05")
    recording, role = case.inner_text().split(", ")
    first = next(start for start, _, speaker in turns_of(SOUNDS[recording]) if ROLES[speaker] == role)
    assert page.evaluate("window.began") == pytest.approx(first, abs=0.5)

    page.goto(finished[0].address + "takeaway")
    assert re.search(r"automatically.*For animation", page.inner_text(".methods"))
    with page.expect_download() as download:
        page.locator(".files li", has_text="each score").get_by_role("link").click()
    assert len(pd.read_csv(download.value.path())) == 12
    run_job(page, "Make a copy to share")
    with zipfile.ZipFile(io.BytesIO(finished[0].ask("to-share.zip")[1])) as copy:
        assert {"to-share/results/codes.csv", "to-share/evaluation/methods.txt"} <= set(copy.namelist())
        for name in copy.namelist():
            assert not name.endswith(".flac") and not re.search(
                rb"I waited|our(.|%20)study", copy.read(name)
            ), name


def test_every_screen_works_in_firefox(firefox_tab, finished):
    tab, address = firefox_tab, finished[0].address
    screens = {
        "study": ".steps",
        "recordings": ".index a",
        "evaluation": ".verdict",
        "review": "h1",
        "takeaway": ".methods",
    }
    for screen, content in screens.items():
        tab.goto(address + screen)
        tab.wait_for_selector(content)
    tab.goto(address + "voices")
    tab.click(".voice:nth-of-type(2) .moment")
    name = tab.evaluate("document.querySelectorAll('.voice input')[1].value")
    tab.wait_for_function(f"() => {{ try {{ return ({LIT})() === '{name}' }} catch {{}} }}")
    tab.goto(address + "recording?id=c1#t=1")
    first = tab.inner_text(".transcript strong")
    tab.keyboard.press("2" if first == "husband" else "1")
    tab.wait_for_function(f"() => document.querySelector('.transcript strong').textContent !== '{first}'")
    tab.click(".last button")
    tab.wait_for_function(f"() => document.querySelector('.transcript strong')?.textContent === '{first}'")
    tab.goto("about:blank")
    assert not tab.faults
