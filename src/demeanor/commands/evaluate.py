"""`demeanor evaluate`: does the model agree with the coders as well as they agree with each other?"""

from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import Any, Unpack

from demeanor.commands.retest import retest
from demeanor.commands.validation import prepare, validate
from demeanor.core.command import command
from demeanor.core.conversation import Problem
from demeanor.core.errors import ModelError
from demeanor.core.options import AnyPath, AnyTable, EvaluateOptions, Paths
from demeanor.evaluation.protocols import find_protocol
from demeanor.io.outputs import check_writable, drafting
from demeanor.models.recipes import DEFAULT, find_recipes
from demeanor.models.scorer import load_scorer
from demeanor.report.evaluation import Evaluation, write_report
from demeanor.report.results import checked_exports, problem_table
from demeanor.report.sharing import without_details
from demeanor.study.study import Study

# A smaller subgroup, such as those with a rare diagnosis, could point to its members.
_SMALLEST_SHARED = 5
_FOR_TRAINING = {"encoder", "weights", "as_published"}


@command
def evaluate(
    recordings: Paths | Study,
    ratings: "AnyTable | None" = None,
    *,
    out: AnyPath | None = None,
    recipe: Any = DEFAULT,
    protocol: str = "everyone",
    model: AnyPath | None = None,
    **options: Unpack[EvaluateOptions],
) -> Evaluation:
    """Cross-validate one or more recipes by group, and set each beside the coders.

    Parameters
    ----------
    recordings : files or folders, or a study from `load_study`, which holds its own ratings
    recipe : a name, a `Recipe` or a scikit-learn estimator, or a list of them to compare
    protocol : "everyone", or the papers' "leave-four-out" or "leave-one-out" on the extremes
    model : a folder from `train`, to judge as it is in place of any recipe
    """
    export, share = checked_exports(options.get("export")), options.get("share", False)
    if out is not None:
        check_writable(Path(out), Evaluation.files(export), share=share)
    rules = find_protocol(protocol)
    if model is None:
        study, recipes = prepare(recordings, ratings, find_recipes(recipe, options), options)
        evaluation, _ = validate(study, recipes, rules, options, curves=True)
    elif recipe not in (DEFAULT, "") or rules.extremes or options.keys() & _FOR_TRAINING:
        raise ModelError(
            "A saved model is judged as it is.", "Leave out --model, or the options for training."
        )
    else:
        evaluation = retest(load_scorer(Path(model)), recordings, ratings, options)
    if share:
        problems = problem_table(without_details(starmap(Problem, evaluation.problems.to_numpy())))
        subgroups = evaluation.subgroups[evaluation.subgroups["n"] >= _SMALLEST_SHARED].reset_index(drop=True)
        evaluation = replace(evaluation, problems=problems, notes=evaluation.notes[:0], subgroups=subgroups)
    if out is not None:
        with drafting(Path(out), "evaluate", share=share) as draft:
            evaluation.write(draft.path, export)
            write_report(evaluation, draft, shared=share)
    return evaluation
