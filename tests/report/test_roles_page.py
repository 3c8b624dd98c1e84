import pandas as pd
import pytest
from media import speech, write

from demeanor.commands.roles import roles
from demeanor.core.turns import Turn, Turns
from demeanor.speakers.roles import apply_roles, read_roles
from demeanor.speakers.speakers import Speakers

ODD_NAME = "=</script><b>x"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Three recordings of the same sound: a and b are one couple's, and c another's. Also a broken one."""
    folder = tmp_path_factory.mktemp("study")
    for name in "abc":
        write(folder / f"{name}.wav", speech(4))
        (folder / f"{name}.rttm").write_text(f"SPEAKER {name} 1 0 4 <NA> <NA> {ODD_NAME} <NA> <NA>\n")
    (folder / "d.wav").write_text("not sound")
    (folder / "roles.csv").write_text("recording,speaker,role\nc,gone,wife\nz,speaker 1,child\n")
    ratings = pd.DataFrame(
        {"recording": [*"abc"], "speaker": "wife", "group": [1, 1, 2], "warmth": [1, 2, 3]}
    )
    return roles(folder, out=folder / "out", ratings=ratings, jobs=1), folder / "out" / "roles.html"


def test_every_voice_is_listed_and_what_failed_is_a_problem(study):
    result, _ = study
    assert result.voices[["recording", "role", "stretches"]].to_numpy().tolist() == [
        [name, "", "0.00s-4.00s"] for name in "abc"
    ]
    assert result.problems["recording"].tolist() == ["c", "d"]


def saved_by(page, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save roles.csv").press("Enter")
    download.value.save_as(folder / "roles.csv")
    return read_roles(folder / "roles.csv")


def names_on(page):
    return page.evaluate("[...document.querySelectorAll('.voice input')].map((input) => input.value)")


def test_naming_by_keyboard_proposes_within_the_group_and_saves_a_file_that_reads_back(page, study, tmp_path):
    page.goto(study[1].as_uri())
    assert page.inner_text(".voice strong") == ODD_NAME
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    assert page.locator(".choices small").all_inner_texts() == ["like a voice in a"]
    page.wait_for_function("() => Math.abs(document.querySelector('audio').duration - 4) < 0.2")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    saved = saved_by(page, tmp_path)
    assert {name: role[:2] for name, (role,) in saved.items()} == {
        "a": ("wife", ODD_NAME),
        "b": ("wife", ODD_NAME),
        "z": ("child", "speaker 1"),
    }
    found = Speakers(Turns([Turn(0, 4, "speaker 1")]), "diarization", named=False)
    assert apply_roles(found, saved, "b").turns.speakers == ["wife"]


def test_an_id_is_taken_as_typed_and_names_are_there_on_reopening(either_page, study):
    either_page.goto(study[1].as_uri())
    for name in ("1042", "1"):
        either_page.keyboard.type(name)
        either_page.keyboard.press("Enter")
    assert "The sheet has no “1042” for a, only “wife”" in either_page.inner_text(".voices .notice")
    either_page.goto("about:blank")
    either_page.goto(study[1].as_uri())
    assert names_on(either_page) == ["1042", "1", ""]


def test_another_browser_starts_from_the_saved_file(page, study, tmp_path):
    page.goto(study[1].as_uri())
    page.keyboard.type('=a, "b"')
    assert saved_by(page, tmp_path)["a"][0].name == '=a, "b"'
    page.evaluate("localStorage.clear()")
    page.reload()
    page.set_input_files("[type=file]", tmp_path / "roles.csv")
    page.wait_for_selector("text=1 of 3 voices named")
    assert names_on(page) == ['=a, "b"', "", ""]
