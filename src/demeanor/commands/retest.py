"""`demeanor evaluate --model`: a saved model, judged on ratings that it never saw."""

from collections import Counter
from dataclasses import replace

import numpy as np

from demeanor.commands.validation import study_of
from demeanor.core.conversation import Problem, Status
from demeanor.core.errors import StudyError
from demeanor.core.names import spelled
from demeanor.core.options import AnyTable, Paths, TrainOptions, as_names
from demeanor.core.prose import listed
from demeanor.core.subject import Subject
from demeanor.evaluation.confounds import Confounds
from demeanor.evaluation.judging import judge
from demeanor.models.scorer import Scorer
from demeanor.report.evaluation import Evaluation, tabulate
from demeanor.report.methods import methods_paragraph, retested
from demeanor.stats.folds import assign_folds
from demeanor.study.calibration import Calibration
from demeanor.study.codes import Categories, Unit, columns_of
from demeanor.study.groups import FEWEST_GROUPS
from demeanor.study.predictions import Predictions
from demeanor.study.study import Study


def retest(
    scorer: Scorer, source: Paths | Study, ratings: "AnyTable | None", options: TrainOptions
) -> Evaluation:
    options = options if isinstance(source, Study) else scorer.with_defaults(options)
    study = _scorable(study_of(source, ratings, scorer.encoders, options), scorer)
    study, places = _in_the_models_terms(study, scorer)
    if min(study.rated_groups()) < FEWEST_GROUPS:
        why = f" {study.problems[-1].problem}" if study.problems else ""
        raise StudyError(
            f"Under {FEWEST_GROUPS} groups are left to judge the model on.{why}",
            "Give it new rated recordings.",
        )
    columns = np.r_[*(columns_of(scorer.codes)[place] for place in places)]
    calibration = Calibration(*(part[columns] for part in vars(scorer.calibration).values()))
    scores = scorer.predict(study.subjects)[:, columns]
    predictions = Predictions(study, scores, assign_folds(study.groups, 10, study.seed), calibration)
    confounds, name = Confounds.of(study, as_names(options.get("confounds"))), scorer.provenance["recipe"]
    tables = judge(predictions, confounds, study.in_use(scorer.model.encoders))
    methods = methods_paragraph(study, retested(scorer, study), tables["evaluation"], confounds)
    return tabulate({name: predictions}, {name: tables}, methods)


def _scorable(study: Study, scorer: Scorer) -> Study:
    """Without those whom the model was trained on, or cannot score."""
    wholes = [s if s.turn is None else (s.conversation, s.speaker) for s in study.subjects]
    judged = {each: each if isinstance(each, Subject) else Subject(*each) for each in wholes}
    faults = {
        key: Status.TRAINED_ON if scorer.scope.trained_on(s) else scorer.scope.fault(s)
        for key, s in judged.items()
    }
    problems = dict.fromkeys(
        Problem(
            judged[key].conversation.id,
            f"Its ratings were left out: {fault}.",
            "Judge a model on other recordings.",
        )
        for key, fault in faults.items()
        if fault
    )
    left_out = study.left_out + Counter(str(faults[key]) for key in wholes if faults[key])
    scorable = np.array([not faults[key] for key in wholes])
    return replace(study, problems=(*study.problems, *problems), left_out=left_out)[scorable]


def _in_the_models_terms(study: Study, scorer: Scorer) -> tuple[Study, list[int]]:
    """The study with the model's spelling of codes and order of labels, and each code's place in the model."""
    known = [spelled(code.name) for code in scorer.codes]
    if unknown := [name for name in study.names if spelled(name) not in known]:
        raise StudyError(
            f"The model has no code {listed(unknown)}.",
            f'Choose among its own, as in --codes "{scorer.codes[0].name}".',
        )
    places, ratings, codes = [known.index(spelled(name)) for name in study.names], study.ratings.copy(), []
    for code, place, values in zip(study.codes, places, ratings.swapaxes(0, 1), strict=True):
        learned = scorer.codes[place]
        both_or_neither_on_turns = (code.unit == Unit.TURN) == (learned.unit == Unit.TURN)
        if type(code.kind) is not type(learned.kind) or not both_or_neither_on_turns:
            raise StudyError(
                f"{code.name} is not coded as the model learned it.",
                "Compare the sheet with the model's card.",
            )
        if isinstance(code.kind, Categories) and isinstance(learned.kind, Categories):
            labels = list(map(spelled, learned.kind.labels))
            if strange := [label for label in code.kind.labels if spelled(label) not in labels]:
                raise StudyError(
                    f"The model never learned {listed(strange)}.", f"Its labels are {listed(labels)}."
                )
            given = ~np.isnan(values)
            renumbered = np.array([labels.index(spelled(label)) for label in code.kind.labels])
            values[given] = renumbered[values[given].astype(int)]
            code = replace(code, kind=learned.kind)
        codes.append(code)
    return replace(study, codes=tuple(codes), ratings=ratings), places
