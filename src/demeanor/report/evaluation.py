"""What `evaluate` returns and writes: tables, one page, and figures for a paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from demeanor.io.outputs import Draft, written_by
from demeanor.report.page import FRONT_PAGE, records, write_page
from demeanor.report.results import Results, note_table, problem_table
from demeanor.study.codes import Categories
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
    """docs/evaluation.md describes the columns. A table that does not apply is None."""

    notes: pd.DataFrame
    evaluation: pd.DataFrame
    predictions: pd.DataFrame
    subgroups: pd.DataFrame
    learning_curve: pd.DataFrame
    confounds: pd.DataFrame
    links: pd.DataFrame | None
    categories: pd.DataFrame | None
    confusion: pd.DataFrame | None
    checking: pd.DataFrame | None
    methods: str

    @classmethod
    def files(cls, export: Sequence[str] = ()) -> list[str]:
        figures = [f"{_FIGURES}/{name}.{suffix}" for name in _DRAWINGS for suffix in ("png", "svg", "pdf")]
        return [*super().files(export), *figures, _METHODS, _OWN_PAGE, FRONT_PAGE]

    def write(self, folder: Path, export: Sequence[str] = ()) -> None:
        super().write(folder, export)
        (folder / _METHODS).write_text(self.methods, encoding="utf-8")


def tabulate(
    held_out: Mapping[str, Predictions], judged: Mapping[str, Mapping[str, pd.DataFrame]], methods: str
) -> Evaluation:
    """The first two are by recipe."""
    study = next(iter(held_out.values())).study
    names = next(iter(judged.values()))
    tables: dict[str, Any] = {
        name: _by_recipe({recipe: own[name] for recipe, own in judged.items()}) for name in names
    }
    tables |= {name: None for name in ("categories", "confusion", "checking") if tables[name].empty}
    return Evaluation(
        problems=problem_table(study.problems),
        notes=note_table(study.notes),
        predictions=_by_recipe({name: _prediction_table(each) for name, each in held_out.items()}),
        links=study.links if study.links is not None and len(study.links) else None,
        methods=methods,
        **tables,
    )


def write_report(evaluation: Evaluation, draft: Draft, *, shared: bool) -> None:
    from demeanor.report import plots

    tables = evaluation.tables
    scales = tables["evaluation"].reindex(columns=["code", "coverage"]).dropna()["code"]
    rows = {name: tables[table][tables[table]["code"].isin(scales)] for name, table in _DRAWINGS.items()}
    drawn = [name for name in rows if len(rows[name])]
    (draft.path / _FIGURES).mkdir()
    for name in drawn:
        plots.save_figure(getattr(plots, name)(rows[name]), draft.path / _FIGURES / name)
    # The page counts labels, and has no use for a row on each turn.
    tables["predictions"] = rows["model_against_coders"]
    data = {name: records(table) for name, table in tables.items()}
    extras = {
        "methods": evaluation.methods,
        "figures": [f"{_FIGURES}/{name}" for name in drawn],
        "shared": shared,
        "recordings": evaluation.predictions["recording"].nunique(),
    }
    # In a folder that `analyze` writes to as well, the front page is the recordings'.
    for page in [_OWN_PAGE] if written_by("analyze", draft.out) else [_OWN_PAGE, FRONT_PAGE]:
        write_page(draft.path / page, "evaluation", "Evaluation", data | extras)


def _prediction_table(predictions: Predictions) -> pd.DataFrame:
    """A row for each subject and code that was rated. `start` and `end` appear only for stretches and turns."""
    study, parts = predictions.study, []
    who = pd.DataFrame(
        [(s.conversation.id, s.speaker) for s in study.subjects], columns=["recording", "speaker"]
    )
    when = pd.DataFrame([(s.start, s.end) for s in study.subjects], columns=["start", "end"])
    for index, (code, columns) in enumerate(zip(study.codes, study.columns, strict=True)):
        means, scores = study.means[:, columns], predictions.scores[:, columns]
        values: dict[str, Any] = {"rating": means[:, 0], "score": scores[:, 0]}
        if isinstance(code.kind, Categories):
            labels, given = np.array(code.kind.labels), predictions.labels(index)
            values = {"label": labels[means.argmax(axis=1)], "predicted": labels[given]}
            values["probability"] = scores[np.arange(len(given)), given]
        parts.append(who.assign(code=code.name, fold=predictions.folds + 1, **values)[~np.isnan(means[:, 0])])
    table = pd.concat(parts).sort_index(kind="stable")
    return table.join(when) if np.isfinite(when["end"]).any() else table


def _by_recipe(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return (
        pd.concat(tables, names=["recipe"])
        .reset_index(level=0)
        .reset_index(drop=True)
        .infer_objects()
        .round(4)
    )
