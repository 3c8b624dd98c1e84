"""`demeanor demo`: the whole job, on a small synthetic study."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import pandas as pd

from demeanor.commands.analyze import analyze
from demeanor.commands.evaluate import evaluate
from demeanor.commands.train import train
from demeanor.core.command import command
from demeanor.core.options import AnyPath, WorkerOptions
from demeanor.io.outputs import output_folder
from demeanor.report.results import Results

STUDY = Path(__file__).parents[1] / "demo_study"


@dataclass(frozen=True, eq=False)
class Demo(Results):
    evaluation: pd.DataFrame
    codes: pd.DataFrame
    """The held-back recording's scores, beside the value that was `planted` in each synthetic voice."""
    turn_evaluation: pd.DataFrame
    code_counts: pd.DataFrame
    """The same for a code on turns."""


@command
def demo(*, out: AnyPath = "demeanor-demo", **options: Unpack[WorkerOptions]) -> Demo:
    """Copy the synthetic study to `out`, evaluate and train on it, and score a recording that was held back."""
    out = Path(out)
    with output_folder(out / "synthetic-study", "demo") as draft:
        shutil.copytree(STUDY, draft, dirs_exist_ok=True)
    study = out / "synthetic-study"
    rated = study / "rated", study / "ratings.csv"
    evaluation = evaluate(*rated, out=out / "evaluation", **options)
    train(*rated, out=out / "model", **options)
    analysis = analyze(study / "new", model=out / "model", out=out / "results", **options)
    by_turn = train(study / "rated", study / "boris.csv", out=out / "turn-model", **options)
    counts = analyze(study / "new", model=out / "turn-model", out=out / "turn-results", **options).code_counts
    assert analysis.codes is not None and counts is not None
    planted = pd.read_csv(study / "truth.csv").melt(
        ["recording", "speaker"], var_name="code", value_name="planted"
    )
    return Demo(
        analysis.problems, evaluation.evaluation, analysis.codes.merge(planted), by_turn.evaluation, counts
    )
