"""What `evaluate` returns and writes: tables, one page, and figures for a paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from demeanor.evaluation.breakdowns import CurvePoint, Subgroup, more_would_help, subgroups
from demeanor.io.outputs import Draft, written_by
from demeanor.models.scorer import subject_columns
from demeanor.report.page import FRONT_PAGE, records, write_page
from demeanor.report.results import Results, note_table, problem_table
from demeanor.study.predictions import Predictions

_FIGURES, _OWN_PAGE, _METHODS = "figures", "evaluation.html", "methods.txt"
# Each function of `plots`, and the table that it draws.
_DRAWINGS = {
    "verdicts": "evaluation",
    "model_against_coders": "predictions",
    "learning_curves": "learning_curve",
    "subgroups": "subgroups",
}


@dataclass(frozen=True, eq=False)
class Evaluation(Results):
    """docs/evaluation.md describes the columns. `methods` is a paragraph for a paper."""

    notes: pd.DataFrame
    evaluation: pd.DataFrame
    predictions: pd.DataFrame
    subgroups: pd.DataFrame
    learning_curve: pd.DataFrame
    methods: str

    @classmethod
    def files(cls, export: Sequence[str] = ()) -> list[str]:
        figures = [f"{_FIGURES}/{name}.{suffix}" for name in _DRAWINGS for suffix in ("png", "svg", "pdf")]
        return [*super().files(export), *figures, _METHODS, _OWN_PAGE, FRONT_PAGE]

    def write(self, folder: Path, export: Sequence[str] = ()) -> None:
        super().write(folder, export)
        (folder / _METHODS).write_text(self.methods, encoding="utf-8")


def tabulate(
    held_out: Mapping[str, Predictions],
    figures: Mapping[str, pd.DataFrame],
    curves: Mapping[str, Sequence[CurvePoint]],
    methods: str,
) -> Evaluation:
    """Each argument is by recipe."""
    study = next(iter(held_out.values())).study
    helps = {name: [more_would_help(curve, code) for code in study.names] for name, curve in curves.items()}
    return Evaluation(
        problems=problem_table(study.problems),
        notes=note_table(study.notes),
        evaluation=_by_recipe(
            {name: each.assign(more_would_help=helps[name]) for name, each in figures.items()}
        ),
        predictions=_by_recipe({name: _prediction_table(each) for name, each in held_out.items()}),
        subgroups=_by_recipe(
            {n: pd.DataFrame(subgroups(p), columns=Subgroup._fields) for n, p in held_out.items()}
        ),
        learning_curve=_by_recipe(
            {n: pd.DataFrame(c, columns=CurvePoint._fields) for n, c in curves.items()}
        ),
        methods=methods,
    )


def write_report(evaluation: Evaluation, draft: Draft, *, shared: bool) -> None:
    from demeanor.report import plots

    tables = evaluation.tables
    drawn = [name for name, table in _DRAWINGS.items() if len(tables[table])]
    (draft.path / _FIGURES).mkdir()
    for name in drawn:
        plots.save_figure(getattr(plots, name)(tables[_DRAWINGS[name]]), draft.path / _FIGURES / name)
    data = {name: records(table) for name, table in tables.items()}
    extras = {
        "methods": evaluation.methods,
        "figures": [f"{_FIGURES}/{name}" for name in drawn],
        "shared": shared,
    }
    # In a folder that `analyze` writes to as well, the front page is the recordings'.
    for page in [_OWN_PAGE] if written_by("analyze", draft.out) else [_OWN_PAGE, FRONT_PAGE]:
        write_page(draft.path / page, "evaluation", "Evaluation", data | extras)


def _prediction_table(predictions: Predictions) -> pd.DataFrame:
    study = predictions.study
    table = subject_columns(study.subjects, study.names)
    table.insert(3, "fold", np.repeat(predictions.folds + 1, len(study.codes)))
    table.insert(4, "rating", study.means.ravel())
    table.insert(5, "score", predictions.scores.ravel())
    return table.dropna(subset="rating")


def _by_recipe(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return (
        pd.concat(tables, names=["recipe"])
        .reset_index(level=0)
        .reset_index(drop=True)
        .infer_objects()
        .round(4)
    )
