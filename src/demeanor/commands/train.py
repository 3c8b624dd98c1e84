"""`demeanor train`: learn a lab's codes from the recordings rated so far."""

from importlib.metadata import version
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from demeanor.commands.evaluate import Bench, Evaluation
from demeanor.commands.results import problem_table
from demeanor.core.options import as_range
from demeanor.core.subject import EVERYONE
from demeanor.evaluation.intervals import half_widths
from demeanor.evaluation.protocols import Protocol
from demeanor.io.exports import write_table
from demeanor.io.model_folder import write_model
from demeanor.io.outputs import check_writable, output_folder
from demeanor.listening.batch import AnyPath, Paths, as_paths
from demeanor.models.familiarity import Familiarity
from demeanor.models.scorer import Scorer
from demeanor.models.table import DEFAULT, find_recipe
from demeanor.report.sharing import without_details
from demeanor.study.sheet import StudyOptions, split_options

# Half of what the quietest rated speakers said is enough to score, and this many seconds always are.
_ENOUGH_SPEECH = 10.0


def train(
    recordings: Paths,
    ratings: AnyPath | pd.DataFrame,
    *,
    out: AnyPath,
    recipe: str = DEFAULT,
    encoder: str | None = None,
    weights: Paths | None = None,
    as_published: bool = False,
    **options: Unpack[StudyOptions],
) -> Evaluation:
    """Write a model to the folder `out`, and return the cross-validation that sets its intervals and statuses.

    Parameters
    ----------
    encoder : the primitives for the recipe to read, in place of its own
    weights : folders from `emotions train` or `manifold train`, in place of the shipped encoders
    as_published : use the first paper's slow schedule, or the second paper's unbalanced references
    """
    check_writable(Path(out))
    recipes = {recipe: find_recipe(recipe, encoder=encoder, published=as_published)}
    bench = Bench.prepare(*split_options(recordings, ratings, options), recipes, as_paths(weights))
    evaluation, held_out = bench.evaluate(Protocol(), curves=False)
    study, subjects = bench.study, bench.study.subjects
    with bench.batch.workers.capped():
        model = bench.recipes[recipe].fit(study)

    scale = as_range(bench.sheet.scale)
    stretch = float(np.median([subject.end - subject.start for subject in subjects]))
    quietest = float(np.quantile([subject.speech.seconds for subject in subjects], 0.05))
    scorer = Scorer(
        provenance={
            "demeanor": version("demeanor"),
            "recipe": recipe,
            "subjects": len(study),
            "groups": len(np.unique(study.groups)),
        },
        codes=study.codes,
        verdicts=tuple(evaluation.evaluation["verdict"]),
        model=model,
        encoders=tuple(each for each in bench.encoders if each.name in ("tone", *model.encoders)),
        limits=np.outer(scale, np.ones(len(study.codes))) if scale else study.limits,
        half_widths=half_widths(held_out[recipe].scores - study.means, study.groups),
        familiarity=Familiarity.of(subjects),
        per_speaker=all(subject.speaker != EVERYONE for subject in subjects),
        stretch_seconds=stretch if np.isfinite(stretch) else None,
        least_speech_seconds=min(quietest / 2, _ENOUGH_SPEECH),
        needs_words="words" in model.encoders
        and bool(np.mean([len(s.frames("words")) > 0 for s in subjects]) > 0.8),
    )
    with output_folder(Path(out), "train") as draft:
        write_model(scorer, draft)
        # A model may be passed on, so its folder gets no one's own ratings, and no words.
        write_table(evaluation.evaluation, draft / "evaluation.csv")
        write_table(problem_table(without_details(bench.problems)), draft / "problems.csv")
    return evaluation
