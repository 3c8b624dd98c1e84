"""`demeanor experiment`: one table or figure of the papers, on the user's data."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import pandas as pd

from demeanor.core.command import command
from demeanor.core.errors import StudyError
from demeanor.core.extras import require_torch
from demeanor.core.options import AnyPath, AnyTable, ExperimentOptions, Paths, as_paths
from demeanor.evaluation.protocols import find_protocol
from demeanor.io.outputs import check_writable, output_folder
from demeanor.listening.batch import Batch
from demeanor.report.results import Results, problem_table
from demeanor.report.saving import save_figure
from demeanor.research.experiments import measures
from demeanor.research.experiments.catalogue import EXPERIMENTS
from demeanor.research.experiments.trial import Trial
from demeanor.study.sheet import Sheet

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Outcome(Results):
    table: pd.DataFrame


@command
def experiment(
    name: str,
    data: Paths | None = None,
    ratings: "AnyTable | None" = None,
    *,
    out: AnyPath | None = None,
    corpus: AnyPath | None = None,
    protocol: str | None = None,
    **options: Unpack[ExperimentOptions],
) -> Outcome:
    """Run the experiment, resuming if it was interrupted, and write its table and figure to `out/name`.

    Parameters
    ----------
    name : an experiment, or "list" for a table of them
    data : recordings or, for p1-table2, an emotion corpus
    corpus : the emotion corpus to train on again, for p1-half-data
    protocol : by default "everyone", or the paper's own if `as_published`
    as_published : use the paper's protocol, training, votes and test
    """
    if name == "list":
        rows = [(key, each.title) for key, each in EXPERIMENTS.items()]
        return Outcome(problem_table([]), pd.DataFrame(rows, columns=["name", "title"]))
    if name not in EXPERIMENTS:
        raise StudyError(
            f"There is no experiment called {name!r}.", f"Choose from: {', '.join(EXPERIMENTS)}."
        )
    design = EXPERIMENTS[name]
    if data is None or (design.arms and ratings is None):
        needs = "RECORDINGS RATINGS" if design.arms else "CORPUS"
        raise StudyError(f"{name} needs data.", f"Run: demeanor experiment {name} {needs}")
    if out is not None:
        check_writable(Path(out) / name, Outcome.files())
    batch, sheet = Batch(data, options), Sheet("" if ratings is None else ratings, options)
    as_published, weights = options.get("as_published", False), as_paths(options.get("weights"))
    if design.kind != "timelines" and any(arm.recipe.trains_networks for arm in design.arms):
        require_torch(options.get("jobs"))
    if as_published and not weights:
        log.warning(
            "The shipped networks had a teacher. For the papers' own, train with --as-published and add --weights."
        )
    rules = find_protocol(protocol or (design.protocol if as_published else "everyone"))
    trial = Trial(
        design,
        batch,
        sheet,
        weights,
        Path(corpus) if corpus else None,
        rules,
        as_published,
        options.get("seed") or 0,
    )
    table, figure = getattr(measures, design.kind)(trial)
    outcome = Outcome(problem_table(trial.problems), table.round(4))
    if out is not None:
        figure.suptitle(f"{design.title} ({_label(as_paths(data)[0])})")
        with output_folder(Path(out) / name, "experiment") as draft:
            outcome.write(draft)
            save_figure(figure, draft / "figure")
    return outcome


def _label(data: Path) -> str:
    """Figures name their data, and say so if it is composed."""
    if any(data.glob("composed_*")):
        return "composed study"
    return data.resolve().parent.name if data.name == "recordings" else data.resolve().name
