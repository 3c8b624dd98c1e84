"""Every command in the manual runs on the demo's study, unless its block opens with a comment on what it needs."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
from typer.main import get_command
from typer.testing import CliRunner

from demeanor.cli import app
from demeanor.commands.demo import STUDY
from demeanor.words.recognisers import find_recogniser

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    """Whether each is marked, and its commands."""
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        lines = [shlex.split(line, comments=True) for line in block.replace("\\\n", "").splitlines()]
        yield block.startswith("# Needs"), list(filter(None, lines))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_run(page, tmp_path, monkeypatch, downloaded):
    monkeypatch.chdir(shutil.copytree(STUDY, tmp_path / "study"))
    for marked, commands in blocks(page):
        for program, *arguments in commands:
            if program == "demeanor" and marked:
                parse(arguments)
            elif program == "demeanor":
                for download in find_recogniser("base").downloads if "--transcribe" in arguments else ():
                    downloaded(download)
                result = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert result.exit_code == 0, (arguments, result.output)
            elif program == "cd":
                os.chdir(*arguments)
            else:
                # CI runs the README's first two.
                assert marked or arguments[0] == "run.py"
    if page.name == "tutorial.md":
        check_the_tutorials_results()


def parse(arguments):
    command = get_command(app)
    while arguments[0] in getattr(command, "commands", ()):
        command = command.commands[arguments.pop(0)]
    command.make_context("demeanor", arguments)


def check_the_tutorials_results():
    figures = pd.read_csv("evaluation/evaluation.csv").iloc[0]
    methods = Path("evaluation/methods.txt").read_text(encoding="utf-8")
    assert (
        f"For animation (n = 48), scores correlated with the coders' mean at r = {figures.correlation:.2f}"
        in methods
    )
    assert figures.verdict in methods and figures.reason in methods and "from 3 coders" in methods
    scores = pd.read_csv("results/codes.csv")["score"].tolist()
    assert pyreadstat.read_sav("results/codes.sav")[0]["score"].tolist() == scores
    assert set(pd.read_csv("transcribed/turns.csv")["words"]) == {"automatic"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], (
                anchor
            )
