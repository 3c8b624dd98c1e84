"""`demeanor train`: learn a lab's codes from the recordings rated so far."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from demeanor.commands.validation import prepare, validate
from demeanor.core.command import command
from demeanor.core.errors import ModelError
from demeanor.core.options import AnyPath, AnyTable, Paths, TrainOptions
from demeanor.evaluation.protocols import Protocol
from demeanor.io.exports import write_table
from demeanor.io.outputs import check_writable, output_folder
from demeanor.models.folder import FILES, write_model
from demeanor.models.recipes import DEFAULT, find_recipes
from demeanor.models.scope import Scope
from demeanor.models.scorer import Scorer
from demeanor.report.card import CARD, model_card
from demeanor.report.evaluation import Evaluation
from demeanor.report.results import note_table
from demeanor.study.reviews import with_reviews
from demeanor.study.study import Study

_TABLES = ("evaluation", "categories")


@command
def train(
    recordings: Paths | Study,
    ratings: "AnyTable | None" = None,
    *,
    out: AnyPath,
    recipe: Any = DEFAULT,
    **options: Unpack[TrainOptions],
) -> Evaluation:
    """Write a model to the folder `out`, and return the cross-validation that sets its intervals and statuses."""
    check_writable(Path(out), [*FILES, CARD, *(f"{name}.csv" for name in _TABLES)])
    if len(recipes := find_recipes(recipe, options)) > 1:
        raise ModelError("A model has one recipe.", "Compare them with `evaluate`, and name the best.")
    study, recipes = prepare(recordings, ratings, recipes, options)
    (name,) = recipes
    evaluation, held_out = validate(study, recipes, Protocol(), options, curves=False)
    model = recipes[name].fit(final := with_reviews(study))
    scorer = Scorer.of(name, model, held_out[name], evaluation.evaluation, evaluation.categories)
    if final is not study:
        scorer = replace(scorer, scope=Scope.of(model, final))
    with output_folder(Path(out), "train") as draft:
        write_model(scorer, draft)
        # A model may be passed on, so its folder gets no ids, no one's own ratings, and no words.
        (draft / CARD).write_text(model_card(scorer, final, evaluation.evaluation), encoding="utf-8")
        for table in filter(evaluation.tables.__contains__, _TABLES):
            write_table(evaluation.tables[table], draft / f"{table}.csv")
    return replace(evaluation, notes=note_table(final.notes))
