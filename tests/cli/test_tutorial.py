import os
import re
import shlex
from pathlib import Path

import pandas as pd
import pyreadstat
from typer.testing import CliRunner

from demeanor.cli import app

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_tutorials_commands_lead_to_a_methods_paragraph(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text(encoding="utf-8"), re.DOTALL):
        for program, *arguments in map(shlex.split, block.splitlines()):
            if program == "cd":
                os.chdir(*arguments)
            else:
                result = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert result.exit_code == 0, result.output

    figures = pd.read_csv("evaluation/evaluation.csv").iloc[0]
    methods = Path("evaluation/methods.txt").read_text(encoding="utf-8")
    assert (
        f"For animation (n = 48), scores correlated with the coders' mean at r = {figures.correlation:.2f}"
        in methods
    )
    assert figures.verdict in methods
    assert (
        pyreadstat.read_sav("results/codes.sav")[0]["score"].tolist()
        == pd.read_csv("results/codes.csv")["score"].tolist()
    )
