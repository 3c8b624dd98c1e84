"""What `evaluate` and `train` share: a study with the primitives that some recipes need, cross-validated."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from demeanor.core.conversation import Conversation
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
from demeanor.encoders.encoder import ENCODERS, Encoder, find_encoders
from demeanor.encoders.prosody import TIMELINE
from demeanor.encoders.text import MULTILINGUAL, TEXT_ENCODERS, text_encoders
from demeanor.evaluation.breakdowns import learning_curve
from demeanor.evaluation.confounds import Confounds
from demeanor.evaluation.judging import judge
from demeanor.evaluation.protocols import Protocol
from demeanor.listening.batch import Batch
from demeanor.listening.workers import Workers
from demeanor.models.cross_validation import cross_validate
from demeanor.models.recipe import Recipe, encoders_of
from demeanor.report.evaluation import Evaluation, tabulate
from demeanor.report.methods import cross_validated, methods_paragraph
from demeanor.study.loading import assemble
from demeanor.study.predictions import Predictions
from demeanor.study.reviews import review_notes
from demeanor.study.sheet import Sheet
from demeanor.study.study import Study

log = logging.getLogger(__name__)
# With this many recordings, training on four fifths does as well as on nine tenths.
_MANY = 1000


def study_of(
    source: Paths | Study, ratings: "AnyTable | None", encoders: Sequence[Encoder], options: TrainOptions
) -> Study:
    if isinstance(source, Study):
        for_reading = described(RecordingOptions, SheetOptions).keys() - {"confounds"}
        if ratings is not None or options.keys() & for_reading:
            raise StudyError(
                "The study has been read already.", "Give its ratings and options to load_study."
            )
        study = source.encoded(encoders)
    elif ratings is None:
        raise StudyError("There are no ratings.", "Name the sheet after the recordings.")
    else:
        batch = Batch(source, options)
        study = assemble(batch, Sheet(ratings, options).read(batch.ids), encoders)
    notes = (*study.notes, *(review_notes(study.batch) if study.batch else ()))
    return replace(study, seed=options.get("seed") or 0, notes=notes)


def prepare(
    source: Paths | Study, ratings: "AnyTable | None", recipes: Mapping[str, Recipe], options: TrainOptions
) -> tuple[Study, dict[str, Recipe]]:
    """The recipes come back without the encoders of words that they can spare and the study cannot use."""
    if any(recipe.trains_networks for recipe in recipes.values()):
        require_torch(options.get("jobs"))

    def encoders(names: Iterable[str]) -> tuple[Encoder, ...]:
        return find_encoders(names, as_paths(options.get("weights")))

    for_words = [name for name in encoders_of(recipes.values()) if ENCODERS.find(name).reads_words]
    for_sound = [name for name in encoders_of(recipes.values()) if name not in for_words]
    study = study_of(source, ratings, encoders([*TIMELINE, *for_sound]), options)
    usable = [options.get("encoder"), *readable(study.conversations, for_words)]
    recipes = {
        name: recipe.for_unit(study.codes[0].unit).without([each for each in for_words if each not in usable])
        for name, recipe in recipes.items()
    }
    study = study.encoded(encoders(name for name in encoders_of(recipes.values()) if name in for_words))
    return study.with_copies() if any(recipe.steady for recipe in recipes.values()) else study, recipes


def readable(conversations: Sequence[Conversation], names: Sequence[str]) -> list[str]:
    """Of these encoders of words, the ones that suit the conversations' language and are on this computer."""
    said = " ".join(turn.text for each in conversations for turn in each.turns if turn.text)
    if not said:
        return []
    languages = Counter(each.language for each in conversations if each.language).most_common(1)
    suited = text_encoders(language := languages[0][0] if languages else "", said)
    names = [
        name for name in names if name not in {each.name for each in TEXT_ENCODERS if each not in suited}
    ]
    if absent := [name for name in names if not ENCODERS.find(name).downloaded]:
        option = f" --language {language or 'CODE'}" if MULTILINGUAL.name in absent else ""
        log.warning(
            "The transcripts' words are not being used. Run `demeanor download%s` once to use them.", option
        )
    return [name for name in names if name not in absent]


def validate(
    study: Study, recipes: Mapping[str, Recipe], protocol: Protocol, options: TrainOptions, *, curves: bool
) -> tuple[Evaluation, dict[str, Predictions]]:
    """Learning curves, and the same folds without the words, are run only for recipes that train in seconds."""
    study, run = protocol.study(study), Workers(options.get("jobs"), options.get("scheduler")).folds
    slow = any(recipe.trains_networks for recipe in recipes.values())
    folds = protocol.folds(study.groups, 5 if slow or len(study.conversations) >= _MANY else 10, study.seed)
    confounds = Confounds.of(study, as_names(options.get("confounds")))
    held_out, tables = {}, {}
    for name, recipe in recipes.items():
        held_out[name] = cross_validate(recipe, study, folds, run=run)
        used = study.in_use(recipe.encoders)
        words = [encoder.name for encoder in used if encoder.reads_words]
        voice = recipe.without(words) if 0 < len(words) < len(used) and not recipe.trains_networks else recipe
        without_words = cross_validate(voice, study, folds, run=run) if voice != recipe else None
        refit = (
            partial(cross_validate, recipe, study, run=run) if curves and not recipe.trains_networks else None
        )
        tables[name] = judge(
            held_out[name], confounds, used, without_words, learning_curve(refit, held_out[name])
        )
    first = next(iter(recipes))
    design = cross_validated(first, recipes[first], held_out[first], protocol)
    methods = methods_paragraph(study, design, tables[first]["evaluation"], confounds)
    return tabulate(held_out, tables, methods), held_out
