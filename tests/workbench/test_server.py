"""Whom the server answers, what it serves, and how changes are saved and undone."""

import json
import shutil
import signal
import sys
from urllib.parse import urlsplit

import pandas as pd
import pytest
from browsers import until, watched
from films import film
from media import CONVERSATION
from running import command
from serving import Workbench

import demeanor
from demeanor.core.workbench import CORRECTIONS, OWN_FOLDER, SETTINGS
from demeanor.listening.batch import Batch

psutil = pytest.importorskip("psutil")
LABS_ROLES = "Recording;Speaker;Role;Checked by\nA.opus;Partner_A;wife;Zoë\ngone;speaker 1;child;Al\n"


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """Two recordings with turn files and the lab's own roles.csv, and a link to one outside the study."""
    outside = tmp_path_factory.mktemp("outside")
    (folder := outside / "study").mkdir()
    (outside / "secret.csv").write_text("recording,warmth\na,1\n")
    for name in "abc":
        shutil.copy(CONVERSATION.with_suffix(".rttm"), folder / f"{name}.rttm")
        shutil.copy(CONVERSATION, (outside if name == "c" else folder) / f"{name}.opus")
    (folder / "c.opus").symlink_to(outside / "c.opus")
    (folder / "roles.csv").write_text(LABS_ROLES, encoding="utf-8")
    (folder / "ratings.csv").write_text("recording,speaker,warmth\na,wife,1\na,husband,2\n")
    with Workbench(folder) as bench:
        assert bench.ask("study")[0] == 200 and not (folder / OWN_FOLDER).exists()
        bench.run("listen")
        (folder / OWN_FOLDER / "results" / "link.csv").symlink_to(outside / "secret.csv")
        yield bench


def undo_last(bench):
    return bench.ask("change/undo", {"number": json.loads(bench.ask("status")[1])["last"]["number"]})[0]


def test_it_listens_on_this_computer_alone_and_opens_once(bench):
    listening = [
        each.laddr.ip
        for each in psutil.Process(bench.process.pid).net_connections()
        if each.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]
    assert bench.address in command("open", bench.folder / OWN_FOLDER, "--no-browser").stdout
    assert "is not a folder" in command("open", bench.folder / "a.opus", "--no-browser").stderr


@pytest.mark.parametrize(
    "path", ["", "study", "status", "sound?id=a", "files/results/turns.csv", "results.zip"]
)
def test_a_request_needs_the_key_and_our_own_host_and_origin(bench, path):
    address = urlsplit(bench.address)
    assert bench.ask(path)[0] == bench.ask(path, Origin=f"http://{address.netloc}")[0] == 200
    for keyless in (f"/{path}", f"/{'0' * 32}/{path}", f"{address.path[:-2]}/{path}", f"/%C3%A9/{path}"):
        assert bench.ask(keyless)[0] == 403
    assert bench.ask(path, Host=f"example.org:{address.port}")[0] == 403
    for origin in ("http://example.org", "null", f"http://127.0.0.1:{address.port + 1}"):
        assert bench.ask(path, Origin=origin)[0] == 403


def test_a_change_from_another_origin_or_without_the_key_is_not_made(bench):
    change, before = {"name": "speakers", "value": "3", "was": ""}, (bench.folder / SETTINGS).read_text()
    assert bench.ask("change/setting", change, Origin="http://example.org")[0] == 403
    assert bench.ask("/change/setting", change)[0] == 403
    assert bench.ask("change/setting?name=speakers&value=3&was=")[0] == 405
    assert (bench.folder / SETTINGS).read_text() == before


def test_nothing_outside_the_study_is_served(bench):
    secret = bench.folder.parent / "secret.csv"
    names = [
        "../../secret.csv",
        "results/%2e%2e/%2e%2e/%2e%2e/secret.csv",
        secret,
        "results/link.csv",
        "results/%00",
        "../ratings.csv",
        ".state/survey.json",
    ]
    assert {bench.ask(f"files/{name}")[0] for name in names} | {bench.ask("...zip")[0]} == {404}
    assert b"link.csv" not in bench.ask("results.zip")[1]
    for path in ("sound?id=c", "film?id=c&at=0", "sound?id=../c", "recording.json?id=../../secret"):
        assert bench.ask(path)[0] == 422
    for name in ("ratings", "people"):
        was = "ratings.csv" * (name == "ratings")
        status, body = bench.ask("change/setting", {"name": name, "value": "../secret.csv", "was": was})
        assert status == 422 and b"outside the study" in body
    assert bench.ask("sound?id=a", Range="bytes=4-9") == (206, CONVERSATION.read_bytes()[4:10])


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("speakers", "0", "cannot be '0'"),
        ("scale", "wide", "cannot be read"),
        ("scheduler", "x", "cannot be"),
    ],
)
def test_a_bad_setting_is_refused_with_its_reason(bench, name, value, said):
    status, body = bench.ask("change/setting", {"name": name, "value": value, "was": ""})
    assert status == 422 and said in json.loads(body)["problem"]
    assert bench.ask("change/setting", {"name": name})[0] == 400


def test_the_labs_own_roles_keep_their_other_rows_and_columns_and_come_back_on_undo(bench, page):
    page.goto(bench.address + "voices")
    page.get_by_label("Name of Partner_B in a").fill("wife")
    page.keyboard.press("Enter")
    page.wait_for_selector(".last :text('Partner_B is wife')")
    assert "Two voices are called “wife”" in page.inner_text(".voices")
    assert "No voice is called “husband”" in page.inner_text(".voices")

    def saved():
        return pd.read_csv(bench.folder / "roles.csv", na_filter=False).iloc[:, :4].to_numpy().tolist()

    first, last = ["A.opus", "Partner_A", "wife", "Zoë"], ["gone", "speaker 1", "child", "Al"]
    assert saved() == [first, ["A.opus", "Partner_B", "wife", ""], last]
    assert (bench.folder / OWN_FOLDER / "originals" / "roles.csv").read_text(encoding="utf-8") == LABS_ROLES
    with page.expect_navigation():
        page.get_by_role("button", name="Undo").click()
    assert saved() == [first, last]
    assert page.get_by_label("Name of Partner_B in a").input_value() == ""


def test_two_tabs_cannot_overwrite_each_other(bench, page, browser):
    other = watched(browser.new_page())
    for tab in (page, other):
        tab.goto(bench.address + "voices")
    for tab, voice, name in [
        (page, "Partner_A in b", "wife"),
        (other, "Partner_A in b", "husband"),
        (other, "Partner_A in c", "son"),
    ]:
        tab.get_by_label(f"Name of {voice}").fill(name)
        tab.keyboard.press("Enter")
        tab.wait_for_selector(
            ".alarm :text('Another tab')" if name == "husband" else f".last :text('is {name}')"
        )
    other.close()
    roles = {(card["recording"], card["role"]) for card in bench.data("voices")["cards"]}
    assert {("b", "wife"), ("c", "son")} <= roles and ("b", "husband") not in roles
    assert undo_last(bench) == undo_last(bench) == 200


def test_a_stale_correction_or_undo_is_refused(bench):
    (start, end, _, _), *_ = json.loads(bench.ask("recording.json?id=b")[1])["turns"]
    correction = {
        "recording": "b",
        "what": "words",
        "value": "one",
        "start": start,
        "was": [start, end, "Partner_A", ""],
    }
    assert [bench.ask("change/correction", correction)[0] for _ in range(2)] == [200, 409]
    assert bench.data("study")["frame"]["done"]["listen"] == "outdated"
    assert undo_last(bench) == 200 and pd.read_csv(bench.folder / CORRECTIONS).empty

    answers = [
        bench.ask("change/setting", {"name": "missing", "value": now, "was": was})
        for was, now in [("", "-9"), ("-9", "-99")]
    ]
    assert bench.ask("change/undo", {"number": json.loads(answers[0][1])["last"]["number"]})[0] == 409
    assert undo_last(bench) == undo_last(bench) == 200
    assert "missing" not in (bench.folder / SETTINGS).read_text()


def test_part_of_a_turn_is_given_to_a_new_speaker_while_listening(bench, page):
    page.goto(bench.address + "recording?id=b#t=1.5")
    page.keyboard.press("e")
    page.get_by_label("only from 0:01 on").check()
    page.get_by_label("Another speaker").fill("assistant")
    page.keyboard.press("Enter")
    page.wait_for_selector(".who:text('assistant')")
    turns = demeanor.analyze(bench.folder / "b.opus").turns
    assert turns["speaker"][:2].tolist() == ["Partner_A", "assistant"] and turns["start"][1] == 1.5
    assert undo_last(bench) == 200


def test_none_of_its_files_is_taken_for_turns_or_a_sheet(bench):
    assert (bench.folder / CORRECTIONS).exists()
    study = bench.data("study")
    assert study["sheets"] == ["ratings.csv"] and "passed over" not in str(study["notes"])
    assert Batch(bench.folder, {"no_audio": True}).ids == ["a", "b", "c"]


def test_stop_ends_the_job_and_its_workers_and_a_failure_gives_its_remedy(bench):
    bench.ask("change/setting", {"name": "keep", "value": "0-20", "was": ""})
    bench.ask("start", {"job": "listen"})
    assert bench.ask("start", {"job": "share"})[0] == 422
    until(lambda: len(psutil.Process(bench.process.pid).children(recursive=True)) > 2)
    workers = psutil.Process(bench.process.pid).children(recursive=True)
    assert json.loads(bench.ask("stop", {})[1])["job"]["state"] == "stopped"
    until(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in workers))
    assert undo_last(bench) == 200
    bench.ask("start", {"job": "train"})
    until(lambda: bench.job()["state"] != "running")
    assert bench.job()["state"] == "failed" and bench.job()["remedy"]


def test_a_recording_that_is_removed_leaves_no_turns_behind(bench):
    (bench.folder / "b.opus").unlink()
    bench.run("listen")
    assert len([*bench.folder.glob(f"{OWN_FOLDER}/.state/turns/*")]) == 2
    assert "has been heard" in bench.data("recording?id=b")["frame"]["problem"]["problem"]


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C cannot be sent to one process there")
def test_one_recording_is_its_own_index_and_ctrl_c_closes_quietly_while_it_plays(page, tmp_path):
    film(tmp_path / "a.avi", CONVERSATION)
    shutil.copy(CONVERSATION.with_suffix(".rttm"), tmp_path / "a.rttm")
    with Workbench(tmp_path) as bench:
        bench.run("listen")
        page.goto(bench.address + "recordings")
        with page.expect_response(lambda response: "playing" in response.url):
            page.locator(".transcript li").first.click()
        bench.process.send_signal(signal.SIGINT)
        assert bench.process.wait(60) == 0
    page.goto("about:blank")
    page.faults.clear()
