import shutil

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


def test_naming_by_keyboard_proposes_within_the_group_and_saves_a_file_that_reads_back(study, tmp_path):
    browsers = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with browsers.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(study[1].as_uri())
        assert page.locator("label").first.inner_text().startswith(ODD_NAME)
        page.keyboard.press("1")
        assert page.locator(".hint:visible").all_inner_texts() == ["Sounds like wife in a"]
        assert page.evaluate("player.play().then(() => player.duration)") == pytest.approx(4, abs=0.2)
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        with page.expect_download() as download:
            page.keyboard.press("Enter")
        download.value.save_as(tmp_path / "roles.csv")
    saved = read_roles(tmp_path / "roles.csv")
    assert {name: role[:2] for name, (role,) in saved.items()} == {
        "a": ("wife", ODD_NAME),
        "b": ("wife", ODD_NAME),
        "z": ("child", "speaker 1"),
    }
    found = Speakers(Turns([Turn(0, 4, "speaker 1")]), "diarization", named=False)
    assert apply_roles(found, saved, "b").turns.speakers == ["wife"]
