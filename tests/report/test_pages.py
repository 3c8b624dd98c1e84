"""Each page, opened from disk in a browser and used as a person would."""

import re
import shutil
import sys

import pandas as pd
import pytest
from media import CONVERSATION, speech, write

import demeanor
from demeanor.commands.demo import STUDY
from demeanor.io.audio import read_samples
from demeanor.report.page import data_of, write_page

ODD = "é #1 50% 'a'" + ("" if sys.platform == "win32" else ' <script>"b"?')
SPEAKER = "</script><script>alert(1)</script>"
WORDS = "<img src=x onerror=alert(1)> $title"


@pytest.fixture(scope="module")
def study(model, tmp_path_factory):
    """A folder of recordings with odd names, odd words, a format that browsers lack and a broken file."""
    folder = tmp_path_factory.mktemp("study") / "sound #files"
    folder.mkdir()
    shutil.copy(CONVERSATION, folder / f"{ODD}.opus")
    turns = [(0.5, 2.6, SPEAKER, WORDS), (3.2, 6.2, "Zoë", "two"), (6.5, 8.7, SPEAKER, "three")]
    turns += [(9.4, 15.8, "Zoë", "four"), (16.3, 18.7, SPEAKER, "five"), (22.2, 24.4, SPEAKER, "six")]
    pd.DataFrame(turns, columns=["start", "end", "speaker", "text"]).to_csv(
        folder / f"{ODD}.csv", index=False
    )
    for path in [*STUDY.glob("rated/synthetic_01.*"), STUDY / "rated" / "synthetic_02.rttm"]:
        shutil.copy(path, folder)
    write(
        folder / "synthetic_02.aiff", read_samples(STUDY / "rated" / "synthetic_02.opus"), codec="pcm_s16be"
    )
    shutil.copy(CONVERSATION, folder / "twin.opus")
    shutil.copy(folder / f"{ODD}.csv", folder / "twin.csv")
    (folder / "wrecked.wav").write_text("not sound")
    out = folder.with_name("out & about")
    return folder, out, demeanor.analyze(folder, out=out, model=model, jobs=1)


def open_recording(page, out, name):
    page.goto((out / "report.html").as_uri())
    page.get_by_role("link", name=name).first.click()
    page.wait_for_selector(".lane")


def playing_from(page):
    """Where playback began, once the sound has really moved on from there."""
    page.wait_for_function(
        "() => [...document.querySelectorAll('audio')].some((a) => a.currentTime > window.began + 0.05)"
    )
    return page.evaluate("window.began")


@pytest.mark.parametrize("name", [ODD, "synthetic_02"], ids=["linked", "copied"])
def test_a_moment_plays_from_its_time(page, study, name):
    open_recording(page, study[1], name)
    moment = page.locator(".lowered .moment").last
    minutes, seconds = moment.evaluate("(button) => button.firstChild.data").split(":")
    moment.click()
    began = playing_from(page)
    assert int(began) == 60 * int(minutes) + int(seconds)
    assert (study[2].timeline.query("recording == @name")["start"] - began).abs().min() < 0.1


def test_odd_names_and_words_stay_text(page, study):
    open_recording(page, study[1], ODD)
    assert page.inner_text("h1") == ODD
    assert page.title() == f"{ODD} · demeanor"
    assert page.locator(".who").all_inner_texts() == [SPEAKER, "Zoë"]
    assert page.locator(".transcript p").first.text_content() == f"{SPEAKER} {WORDS}"
    assert "<b>$warmth^$" in page.inner_text(".split h2")
    assert "holds audio and the words" in page.inner_text(".privacy")
    assert page.inner_text(".split header .hint") == data_of(study[1] / "report.html")["scales"][0]["reason"]
    scores = study[2].codes.query("recording == @ODD").sort_values("speaker")["score"]
    shown = page.locator(".figure").evaluate_all("(all) => all.map((each) => +each.firstChild.data)")
    assert shown == pytest.approx(list(scores), abs=0.051)


def test_moments_quote_their_speakers_words_and_automatic_words_are_marked(page, study, tmp_path):
    data = data_of(study[1] / "pages" / "twin.html") | {"recogniser": "base", "samples": None}
    data["media"]["urls"] = []
    data["turns"] = [[0, 20, 0, " ".join(f"w{n}" for n in range(20))], [5, 9, 1, "partner"]]
    data["codes"] = [data["codes"][0] | {"raised": [[6, 8, 0.5]], "lowered": []}]
    write_page(tmp_path / "page.html", "recording", "", data)
    page.goto((tmp_path / "page.html").as_uri())
    assert page.locator(".moments q").all_inner_texts() == ["…w4 w5 w6 w7 w8 w9…"]
    assert "automatic" in page.inner_text(".card:has(.transcript) header") and "automatic" in page.inner_text(
        ".card:has(.score)"
    )


def test_a_turn_without_a_label_says_why_and_the_card_says_how_many(page, study, tmp_path):
    data = data_of(study[1] / "pages" / "twin.html") | {"samples": None, "codes": [], "code_counts": []}
    data["media"]["urls"] = []
    verdict = data["scales"][0]["verdict"]
    data["scales"][0] |= {"code": "act", "unit": "turn", "labels": ["ask"], "verdicts": [verdict]}
    data["turn_codes"] = [
        {"speaker": data["speakers"][who]["speaker"], "start": start, "end": end, "code": "act"}
        | ({"label": "ask", "probability": 1, "status": "ok"} if who else {"status": "no sound"})
        for start, end, who, _ in data["turns"]
    ]
    write_page(tmp_path / "page.html", "recording", "", data)
    page.goto((tmp_path / "page.html").as_uri())
    assert page.locator(".transcript .label").all_inner_texts() == ["no sound", "ask"] * 2 + ["no sound"] * 2
    assert "4 of 6 turns" in page.inner_text(".split .controls")
    assert page.inner_text(".lane li span") == "arousal"


def test_a_click_on_a_lane_plays_there_and_the_keys_and_transcript_follow(page, study):
    open_recording(page, study[1], ODD)
    seconds = len(read_samples(CONVERSATION)) / 16_000
    lane = page.locator(".lane .strip").last
    lane.click(position={"x": lane.bounding_box()["width"] * 10 / seconds, "y": 8})
    assert playing_from(page) == pytest.approx(10, abs=0.15)
    page.keyboard.press("Space")
    assert page.evaluate("document.querySelector('audio').paused")
    assert page.inner_text(".transcript .now").endswith("four")
    page.keyboard.press("Shift+ArrowRight")
    assert page.inner_text(".transcript .now").endswith("five")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text(".time").startswith("0:11 /")
    page.keyboard.press("+")
    lane.click(position={"x": lane.bounding_box()["width"] * 0.75, "y": 8})
    page.wait_for_function("() => window.began > 11")
    assert page.evaluate("window.began") == pytest.approx(11.3 + seconds / 12, abs=0.15)


def test_the_moment_most_like_this_one_is_the_same_sound_in_another_file(page, study):
    open_recording(page, study[1], "twin")
    page.get_by_role("button", name="Search the other recordings").click()
    own, nearest = page.locator(".alike li").first, page.locator(".alike li").nth(1)
    assert nearest.get_by_role("link").inner_text() == ODD
    assert nearest.get_by_role("button").inner_text() == own.get_by_role("button").inner_text()
    nearest.get_by_role("button").click()
    began = playing_from(page)
    nearest.get_by_role("link").click()
    page.wait_for_function("(name) => document.querySelector('h1')?.textContent === name", arg=ODD)
    assert page.inner_text(".time").startswith(f"0:{int(began):02} /")


def test_the_index_puts_problems_first_and_sorts_and_filters(page, study):
    page.goto((study[1] / "report.html").as_uri())
    assert "wrecked.wav is corrupt" in page.inner_text(".notice")
    assert page.inner_text(".index td") == "wrecked"
    page.get_by_role("button", name="warmth").click()
    scores = page.locator(".index td strong").all_inner_texts()
    assert list(map(float, scores[:-1])) == pytest.approx(sorted(study[2].codes["score"])[::-1], abs=0.051)
    page.get_by_role("searchbox").fill("SYNTHETIC partner_b")
    assert sorted(page.locator(".index a").all_inner_texts()) == ["synthetic_01", "synthetic_02"]
    assert page.locator(".map circle:not(.dim)").count() == 2
    page.locator(".map circle").first.click()
    page.wait_for_url("**/synthetic_01.html")


def test_one_recording_is_the_front_page_and_plays_after_the_report_moves(page, tmp_path):
    demeanor.analyze(CONVERSATION, out=tmp_path / "out", jobs=1)
    moved = tmp_path / "further" / "down"
    shutil.move(tmp_path / "out", moved)
    page.goto((moved / "report.html").as_uri() + "#t=12")
    page.get_by_role("button", name="Play").click()
    assert playing_from(page) == pytest.approx(12, abs=0.15)
    assert "links to the recordings" in page.inner_text(".privacy")
    page.faults[:] = [fault for fault in page.faults if "ERR_FILE_NOT_FOUND" not in str(fault)]


def test_a_lost_recording_can_be_found_again(page, tmp_path):
    for path in CONVERSATION.parent.iterdir():
        shutil.copy(path, tmp_path)
    demeanor.analyze(tmp_path / CONVERSATION.name, out=tmp_path / "out", jobs=1)
    (tmp_path / CONVERSATION.name).unlink()
    page.goto((tmp_path / "out" / "report.html").as_uri() + "#t=12")
    page.wait_for_selector(".player .notice")
    page.faults.clear()
    page.set_input_files("[type=file]", write(tmp_path / "other.wav", speech(5)))
    page.wait_for_selector("text=the one that was analysed lasts 0:30")
    page.set_input_files("[type=file]", CONVERSATION)
    page.get_by_role("button", name="Play").click()
    assert playing_from(page) == pytest.approx(12, abs=0.15)


def test_another_file_under_the_same_name_is_not_played_and_a_lost_like_moment_says_so(page, study, tmp_path):
    folder = shutil.copytree(study[0], tmp_path / "sound", ignore=shutil.ignore_patterns("[sw]*"))
    demeanor.analyze(folder, out=tmp_path / "out", jobs=1)
    write(folder / "twin.opus", speech(5), codec="libopus")
    (folder / f"{ODD}.opus").unlink()
    open_recording(page, tmp_path / "out", "twin")
    assert "This file lasts 0:05" in page.wait_for_selector(".player .notice").inner_text()
    page.locator(".transcript li").first.click()
    assert page.evaluate("document.querySelector('audio').paused")
    page.get_by_role("button", name="Search the other recordings").click()
    page.locator(".alike .moment").nth(1).click()
    assert "has moved" in page.inner_text(".alike .notice")
    page.faults[:] = [fault for fault in page.faults if "ERR_FILE_NOT_FOUND" not in fault]


def test_the_transcript_follows_the_sound_but_stays_still_under_the_pointer(page, study):
    open_recording(page, study[1], "twin")
    page.add_style_tag(content=".transcript { max-height: 90px }")
    scrolled = "document.querySelector('.transcript').scrollTop"
    page.locator(".transcript li").nth(2).click()
    before = page.evaluate(scrolled)
    page.keyboard.press("Space")
    for _ in range(3):
        page.keyboard.press("Shift+ArrowRight")
    assert page.inner_text(".transcript .now").endswith("six")
    assert page.evaluate(scrolled) == before
    page.mouse.move(0, 0)
    page.keyboard.press("Shift+ArrowLeft")
    assert page.evaluate(scrolled) > before


def test_the_index_is_as_it_was_left_after_going_back(page, study):
    page.goto((study[1] / "report.html").as_uri())
    page.get_by_role("searchbox").fill("synthetic")
    page.get_by_label("Emotion to show").select_option("sadness")
    left = page.inner_text(".index")
    page.locator(".index a").first.click()
    page.wait_for_selector(".lane")
    page.go_back()
    assert page.get_by_label("Emotion to show").input_value() == "sadness"
    assert page.inner_text(".index") == left


def test_the_index_finds_a_status_and_has_room_for_six_codes(page, study, tmp_path):
    data = data_of(study[1] / "report.html")
    names = ["acceptance", "blame", "positive affect", "negative affect", "sadness shown", "use of humour"]
    data["scales"] = [data["scales"][0] | {"code": name} for name in names]
    data["recordings"][-1]["id"] = "broken"
    data["recordings"][0] |= {"id": "problem-solving"}
    write_page(tmp_path / "index.html", "study", "", data)
    page.goto((tmp_path / "index.html").as_uri())
    assert page.locator(".scrolls").evaluate(
        "(box) => box.scrollWidth <= box.clientWidth && box.clientWidth > 1100"
    )
    for status in ("problem", "not analysed", "ok"):
        page.get_by_role("searchbox").fill(status)
        rows = page.locator(".index tbody tr").all_inner_texts()
        assert len(rows) == (8 if status == "ok" else 1)
        assert all(re.search(rf"\s{status}\s", row) for row in rows)


def test_every_page_works_in_firefox(firefox_tab, study, rated, tmp_path):
    tab = firefox_tab
    tab.goto((study[1] / "report.html").as_uri())
    tab.click("[type=search]")
    tab.keyboard.type("twin")
    tab.click(".index a")
    tab.click(".transcript li:nth-child(4)")
    tab.wait_for_function("() => document.querySelector('audio').currentTime > 9.5")
    tab.keyboard.press("Space")
    assert tab.inner_text("h1") == "twin" and tab.inner_text(".transcript .now").endswith("four")
    tab.click(".alike button")
    assert tab.inner_text(".alike a") == ODD
    demeanor.evaluate(*rated, out=tmp_path, recipe="ridge", jobs=1)
    tab.goto((tmp_path / "report.html").as_uri())
    assert tab.evaluate("document.querySelectorAll('.case').length") == 16
    assert not tab.faults


def test_a_shared_copy_holds_no_sound_words_or_paths(page, study, model, tmp_path):
    folder, private, _ = study
    for _ in range(2):
        demeanor.analyze(folder, out=tmp_path, model=model, share=True, jobs=1)
    for path in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        assert path.suffix in (".csv", ".html", ".json", ".lock", ".rttm", ".TextGrid")
        for secret in ("onerror=alert", folder.parent.name, "sound #", "sound%20%23", "wrecked.wav"):
            assert secret not in path.read_text(encoding="utf-8"), path
    open_recording(page, tmp_path, ODD)
    page.locator(".moment").first.click()
    assert page.locator("audio, .transcript, .alike, q").count() == 0
    with pytest.raises(demeanor.DemeanorError, match="may not be fit to share"):
        demeanor.analyze(folder, out=private, share=True, jobs=1)


def test_a_rerun_changes_no_page_and_decodes_nothing(study, model, monkeypatch, caplog):
    folder, out, _ = study
    for name in ("open_recording", "open_media"):
        monkeypatch.delattr(f"demeanor.report.playback.{name}")
    demeanor.analyze(folder, out=out, model=model, jobs=1)
    assert not (out / "earlier").exists()
    assert len(list(out.glob("audio/*"))) == 1
    assert "holds audio" in caplog.text


def test_the_evaluation_gives_verdicts_first_and_links_to_its_figures(page, rated, tmp_path):
    result = demeanor.evaluate(*rated, out=tmp_path, recipe="ridge", share=True, jobs=1)
    page.goto((tmp_path / "report.html").as_uri())
    (row,) = result.evaluation.itertuples()
    assert page.inner_text("h2") == "Verdicts"
    assert page.text_content(".verdict h3") == row.code + row.verdict
    assert f"{row.correlation:.2f}" in page.inner_text(".bars")
    assert page.locator(".case").count() == 16
    figures = page.locator(".figures a").evaluate_all("(all) => all.map((a) => a.getAttribute('href'))")
    assert len(figures) == 12
    assert all((tmp_path / figure).stat().st_size for figure in figures)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
