"""`demeanor evaluate`: does the model agree with the coders as well as they agree with each other?"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from demeanor.commands.results import Results, checked_exports, problem_table
from demeanor.core.conversation import Problem
from demeanor.core.extras import require_torch
from demeanor.core.options import Names, as_names
from demeanor.core.recipe import Recipe, encoders_of
from demeanor.core.study import Study
from demeanor.encoders import words
from demeanor.encoders.encoders import Encoder, find_encoders
from demeanor.evaluation.breakdowns import CurvePoint, Subgroup, learning_curve, more_would_help, subgroups
from demeanor.evaluation.cross_validation import Predictions, cross_validate
from demeanor.evaluation.protocols import Protocol, find_protocol
from demeanor.evaluation.verdict import judge
from demeanor.listening.batch import AnyPath, Batch, Paths, as_paths
from demeanor.models.baseline import confound_baseline
from demeanor.models.scorer import subject_columns
from demeanor.models.table import DEFAULT, find_recipe, without_encoder
from demeanor.report.evaluation import write_report
from demeanor.report.methods import methods_paragraph
from demeanor.report.sharing import check_folder, drafting_report, without_details
from demeanor.study.loading import load_study
from demeanor.study.sheet import Sheet, StudyOptions, split_options

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Evaluation(Results):
    """docs/evaluation.md describes the columns. `methods` is a paragraph for a paper."""

    evaluation: pd.DataFrame
    predictions: pd.DataFrame
    subgroups: pd.DataFrame
    learning_curve: pd.DataFrame
    methods: str

    def write(self, folder: Path, export: Sequence[str] = ()) -> None:
        super().write(folder, export)
        (folder / "methods.txt").write_text(self.methods, encoding="utf-8")


def evaluate(
    recordings: Paths,
    ratings: AnyPath | pd.DataFrame,
    *,
    out: AnyPath | None = None,
    recipe: str | Sequence[str] = DEFAULT,
    protocol: str = "everyone",
    encoder: str | None = None,
    weights: Paths | None = None,
    as_published: bool = False,
    export: Names = (),
    share: bool = False,
    **options: Unpack[StudyOptions],
) -> Evaluation:
    """Cross-validate one or more recipes by group, and set each beside the coders.

    Parameters
    ----------
    protocol : "everyone", or the papers' "leave-four-out" or "leave-one-out" on the extremes
    encoder, weights, as_published : as in `train`
    export : "xlsx" or "sav", written beside the CSV files
    share : leave out what problems say, as that may quote a file path or a transcript
    """
    export = checked_exports(export)
    if out is not None:
        check_folder(Path(out), share=share)
    rules = find_protocol(protocol)
    names = as_names(recipe)
    recipes = {name: find_recipe(name, encoder=encoder, published=as_published) for name in names}
    bench = Bench.prepare(*split_options(recordings, ratings, options), recipes, as_paths(weights))
    if share:
        bench = replace(bench, problems=without_details(bench.problems))
    evaluation, _ = bench.evaluate(rules, curves=True)
    if out is not None:
        with drafting_report(Path(out), "evaluate", share=share) as draft:
            evaluation.write(draft.path, export)
            write_report(evaluation.tables, evaluation.methods, draft, shared=share)
    return evaluation


@dataclass(frozen=True, eq=False)
class Bench:
    """A study, with the primitives that some recipes need."""

    batch: Batch
    sheet: Sheet
    recipes: Mapping[str, Recipe]
    encoders: tuple[Encoder, ...]
    study: Study
    problems: list[Problem]

    @classmethod
    def prepare(
        cls, batch: Batch, sheet: Sheet, recipes: Mapping[str, Recipe], weights: Sequence[Path]
    ) -> "Bench":
        if any(recipe.trains_networks for recipe in recipes.values()):
            require_torch(batch.jobs)
        can_read = all(download.path().exists() for download in words.DOWNLOADS)
        wanted = encoders_of(recipes.values())
        if not can_read:
            recipes = {name: without_encoder(recipe, "words") for name, recipe in recipes.items()}
        encoders = find_encoders(["tone", *encoders_of(recipes.values())], weights)
        with batch.workers.capped():
            study, problems = load_study(batch, sheet.read(), encoders)
        if (
            "words" in wanted
            and not can_read
            and any(t.text for s in study.subjects for t in s.conversation.turns)
        ):
            log.warning(
                "The transcripts' words are not being used. Run `demeanor download` once to use them."
            )
        return cls(batch, sheet, recipes, encoders, study, problems)

    def evaluate(self, protocol: Protocol, *, curves: bool) -> tuple[Evaluation, dict[str, Predictions]]:
        """Learning curves are drawn only for recipes that train in seconds."""
        study, run = protocol.study(self.study), self.batch.workers.folds
        slow = any(recipe.trains_networks for recipe in self.recipes.values())
        folds = protocol.folds(study.groups, 5 if slow else 10)
        confounds = [name.casefold() for name in as_names(self.sheet.confounds)]
        held_out, figures, curve_points = {}, {}, {}
        with self.batch.workers.capped():
            baseline = cross_validate(confound_baseline(study, confounds), study, folds)
            for name, recipe in self.recipes.items():
                held_out[name] = predictions = cross_validate(recipe, study, folds, run=run)
                curve = (
                    learning_curve(recipe, predictions, run=run)
                    if curves and not recipe.trains_networks
                    else []
                )
                helps = [more_would_help(curve, code) for code in study.codes]
                figures[name] = pd.DataFrame(judge(predictions, baseline)).assign(more_would_help=helps)
                curve_points[name] = pd.DataFrame(curve, columns=list(CurvePoint._fields))
        first = next(iter(self.recipes))
        evaluation = Evaluation(
            problems=problem_table(self.problems),
            evaluation=_by_recipe(figures),
            predictions=_by_recipe({name: _prediction_table(each) for name, each in held_out.items()}),
            subgroups=_by_recipe(
                {
                    name: pd.DataFrame(subgroups(each), columns=list(Subgroup._fields))
                    for name, each in held_out.items()
                }
            ),
            learning_curve=_by_recipe(curve_points),
            methods=methods_paragraph(
                first, self.recipes[first], held_out[first], figures[first], protocol, confounds
            ),
        )
        return evaluation, held_out


def _prediction_table(predictions: Predictions) -> pd.DataFrame:
    study = predictions.study
    table = subject_columns(study.subjects, study.codes)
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
