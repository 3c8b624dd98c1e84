"""`demeanor train`: learn a lab's codes from the recordings rated so far."""

from pathlib import Path
from typing import Any, Unpack

from demeanor.commands.validation import prepare, validate
from demeanor.core.errors import ModelError
from demeanor.core.options import AnyPath, AnyTable, Paths, TrainOptions, command
from demeanor.evaluation.intervals import half_widths
from demeanor.evaluation.protocols import Protocol
from demeanor.io.exports import write_table
from demeanor.io.outputs import check_writable, output_folder
from demeanor.models.folder import FILES, write_model
from demeanor.models.recipes import DEFAULT, find_recipes
from demeanor.models.scorer import Scorer
from demeanor.report.evaluation import Evaluation
from demeanor.report.results import problem_table
from demeanor.report.sharing import without_details
from demeanor.study.study import Study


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
    check_writable(Path(out), [*FILES, "evaluation.csv", "problems.csv"])
    study, recipes = prepare(recordings, ratings, find_recipes(recipe, options), options)
    if len(recipes) > 1:
        raise ModelError("A model has one recipe.", "Compare them with `evaluate`, and name the best.")
    (name,) = recipes
    model = recipes[name].fit(study)
    evaluation, held_out = validate(study, recipes, Protocol(), options, curves=False)
    widths = half_widths(held_out[name].scores - study.means, study.groups)
    scorer = Scorer.of(name, model, study, tuple(evaluation.evaluation["verdict"]), widths)
    with output_folder(Path(out), "train") as draft:
        write_model(scorer, draft)
        # A model may be passed on, so its folder gets no one's own ratings, and no words.
        write_table(evaluation.evaluation, draft / "evaluation.csv")
        write_table(problem_table(without_details(study.problems)), draft / "problems.csv")
    return evaluation
