"""What `evaluate` and `train` share: a study with the primitives that some recipes need, cross-validated."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.core.extras import require_torch
from demeanor.core.options import (
    AnyTable,
    Paths,
    RecordingOptions,
    SheetOptions,
    TrainOptions,
    as_names,
    as_paths,
    described,
)
from demeanor.encoders.encoder import ENCODERS, find_encoders
from demeanor.evaluation.breakdowns import learning_curve
from demeanor.evaluation.protocols import Protocol
from demeanor.evaluation.verdict import judge
from demeanor.listening.batch import Batch
from demeanor.listening.workers import Workers
from demeanor.models.baseline import confound_baseline
from demeanor.models.cross_validation import cross_validate
from demeanor.models.recipe import Recipe, encoders_of
from demeanor.report.evaluation import Evaluation, tabulate
from demeanor.report.methods import methods_paragraph
from demeanor.study.loading import assemble
from demeanor.study.predictions import Predictions
from demeanor.study.sheet import Sheet
from demeanor.study.study import Study

log = logging.getLogger(__name__)


def prepare(
    source: Paths | Study, ratings: "AnyTable | None", recipes: Mapping[str, Recipe], options: TrainOptions
) -> tuple[Study, dict[str, Recipe]]:
    """The recipes come back without the encoders that they can spare and this computer lacks."""
    if any(recipe.trains_networks for recipe in recipes.values()):
        require_torch(options.get("jobs"))
    absent = [name for name in encoders_of(recipes.values()) if not ENCODERS.find(name).downloaded]
    recipes = {name: recipe.without(absent) for name, recipe in recipes.items()}
    encoders = find_encoders(["tone", *encoders_of(recipes.values())], as_paths(options.get("weights")))
    if isinstance(source, Study):
        if ratings is not None or options.keys() & described(RecordingOptions, SheetOptions).keys() - {
            "confounds"
        }:
            raise StudyError(
                "The study has been read already.", "Give its ratings and options to load_study."
            )
        study = source.encoded(encoders)
    elif ratings is None:
        raise StudyError("There are no ratings.", "Name the sheet after the recordings.")
    else:
        batch = Batch(source, options)
        study = assemble(batch, Sheet(ratings, options).read(batch.ids), encoders)
    if absent and any(turn.text for conversation in study.conversations for turn in conversation.turns):
        log.warning("The transcripts' words are not being used. Run `demeanor download` once to use them.")
    return replace(study, seed=options.get("seed") or 0), recipes


def validate(
    study: Study, recipes: Mapping[str, Recipe], protocol: Protocol, options: TrainOptions, *, curves: bool
) -> tuple[Evaluation, dict[str, Predictions]]:
    """Learning curves are drawn only for recipes that train in seconds."""
    study, run = protocol.study(study), Workers(options.get("jobs"), options.get("scheduler")).folds
    slow = any(recipe.trains_networks for recipe in recipes.values())
    folds = protocol.folds(study.groups, 5 if slow else 10, study.seed)
    confounds = [name.casefold() for name in as_names(options.get("confounds"))]
    baseline = cross_validate(confound_baseline(study, confounds), study, folds)
    held_out, figures, points = {}, {}, {}
    for name, recipe in recipes.items():
        refit = partial(cross_validate, recipe, study, folds, run=run)
        held_out[name] = refit()
        points[name] = learning_curve(refit, held_out[name]) if curves and not recipe.trains_networks else []
        figures[name] = pd.DataFrame(judge(held_out[name], baseline))
    first = next(iter(recipes))
    methods = methods_paragraph(first, recipes[first], held_out[first], figures[first], protocol, confounds)
    return tabulate(held_out, figures, points, methods), held_out
