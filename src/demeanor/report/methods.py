"""A methods paragraph, filled in with one evaluation's settings and figures."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from demeanor.core import citations
from demeanor.core.components import Citation, Component
from demeanor.core.prose import figure, series
from demeanor.evaluation.confounds import Confounds
from demeanor.evaluation.protocols import Protocol
from demeanor.models.recipe import Recipe
from demeanor.models.scorer import Scorer
from demeanor.stats.resampling import Interval
from demeanor.study.predictions import Predictions
from demeanor.study.study import Study

Text = Iterator[str | Citation]
"""Pieces of prose. A citation among them stands in brackets there, and in the references."""
_SOURCES: dict[str, tuple[str | Citation, ...]] = {
    "turn file": ("taken from timed transcripts or annotations",),
    "one speaker": ("that of the only speaker in each recording",),
    "a microphone per person": ("told apart by each person's own microphone",),
    "aligned transcript": ("found by aligning transcripts with the sound", citations.WHISPER),
    "diarization": ("told apart by automatic diarization", citations.PYANNOTE),
}


def methods_paragraph(study: Study, design: Text, figures: pd.DataFrame, confounds: Confounds) -> str:
    pieces = [
        *_sample(study),
        *design,
        *_statistics(figures, confounds),
        *map(_result, figures.round(4).itertuples()),
    ]
    text = "".join(piece if isinstance(piece, str) else f" ({piece.in_text})" for piece in pieces)
    references = sorted({piece.reference for piece in pieces if isinstance(piece, Citation)})
    return text.strip() + "\n\nReferences\n\n" + "\n".join(references) + "\n"


def cross_validated(name: str, recipe: Recipe, predictions: Predictions, protocol: Protocol) -> Text:
    yield from _representation(predictions.study, recipe.encoders)
    yield f" Scores came from {recipe.description}"
    yield from _cite(recipe)
    yield f", the recipe {name!r}"
    yield ", with a penalty on differences between recordings and acoustically altered copies of them" * bool(
        recipe.steady and predictions.study.copies
    )
    yield (
        "."
        + " Only the highest and lowest ratings of each code and sex were used, as two classes."
        * protocol.extremes
    )
    yield (
        f" Validity was estimated by {len(np.unique(predictions.folds))}-fold cross-validation, in which no group was "
        "split between folds and every model was fitted within the training folds."
    )


def retested(scorer: Scorer, study: Study) -> Text:
    yield from _representation(study, scorer.model.encoders)
    yield (
        f" Scores came from a model (the recipe {scorer.provenance['recipe']!r}) that had been trained on "
        f"{scorer.provenance['groups']} other groups, and was not refitted."
    )


def _sample(study: Study) -> Text:
    conversations = study.conversations
    minutes = sum(conversation.seconds for conversation in conversations) / 60
    length = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:.1f} hours"
    coders = int((~np.isnan(study.ratings)).any(axis=(0, 1)).sum())
    yield f"Behaviour was coded automatically with demeanor {version('demeanor')}, which builds on earlier work"
    yield citations.FIRST_PAPER
    yield f". The sample was {len(conversations):,} recordings ({length} in all), which gave {study.size}"
    yield f", from {coders} coders." if coders > 1 else ", with one rating each."
    if study.left_out:
        yield f" We left out {series(f'{count:,} ({cause})' for cause, count in study.left_out.items())}."
    if study.links is not None and len(study.links):
        yield " People who seemed to recur, by their identifiers or their voices, were kept in one group."
    for place, source in enumerate(sorted({each.source.partition(",")[0] for each in conversations})):
        yield " or " if place else " Each person's speech was "
        yield from _SOURCES.get(source, (f"found by {source}",))
    yield "."
    if corrected := sum("with corrections" in each.source for each in conversations):
        yield f" Speakers or words were corrected by hand in {corrected:,} of the recordings."
    if recognisers := sorted({each.recogniser for each in conversations} - {""}):
        count = sum(bool(each.recogniser) for each in conversations)
        yield f" The words of {count:,} recordings were transcribed automatically by Whisper {series(recognisers)}"
        yield from (citations.WHISPER, ".")


def _representation(study: Study, names: tuple[str, ...]) -> Text:
    used = list({encoder.description: encoder for encoder in study.in_use(names)}.values())
    for place, encoder in enumerate(used):
        yield (
            " Speech was represented by " if not place else "; and by " if place == len(used) - 1 else "; by "
        )
        yield encoder.description
        yield from _cite(encoder)
    yield "." * bool(used)


def _statistics(figures: pd.DataFrame, confounds: Confounds) -> Text:
    yield f" Agreement is given as it is, and after allowing by regression for {series(confounds.names)}."
    yield " Brackets hold 95% intervals, from 1,000 bootstrap resamples of groups"
    yield from (citations.BOOTSTRAP, ".")
    for column, sentence, citation in [
        ("coverage", " Each score has a 90% conformal prediction interval", citations.CONFORMAL),
        ("coder_icc", " The coders' reliability is an intraclass correlation", citations.ICC),
        ("kappa", " Agreement between the model and a coder is Cohen's kappa", citations.COHEN),
        ("coder_kappa", " Agreement among the coders is Fleiss' kappa", citations.FLEISS),
    ]:
        if column in figures and figures[column].notna().any():
            yield from (sentence, citation, ".")


def _result(row: Any) -> str:
    def interval(name: str) -> Interval:
        return Interval(*(getattr(row, name + end) for end in ("", "_low", "_high")))

    def has(name: str) -> bool:
        return pd.notna(getattr(row, name, np.nan))

    if has("macro_f1"):
        text = f"the model agreed with a coder at kappa = {interval('kappa')} (macro F1 = {figure(row.macro_f1)})"
    else:
        text = f"scores correlated with the coders' mean at r = {interval('correlation')}"
    sentences = [
        f"For {row.code} (n = {row.n:,}), {text}; after allowing for confounds it was {interval('adjusted')}"
    ]
    if has("coder_vs_rest"):
        sentences.append(
            f"One coder correlated with the others at r = {figure(row.coder_vs_rest)} and the model at r = "
            f"{figure(row.model_vs_rest)}, a difference of {interval('difference')}"
        )
    if has("coder_icc"):
        sentences.append(
            f"The coders' {row.coder_icc_form.partition(':')[0]} was {figure(row.coder_icc)}, and "
            f"{figure(row.icc_with_model)} with the model as one more coder"
        )
    if has("coder_kappa"):
        sentences.append(f"The coders agreed with each other at kappa = {figure(row.coder_kappa)}")
    if has("change"):
        sentences.append(
            f"Within people, changes in score followed changes in rating at r = {interval('change')}"
        )
    if has("words_added"):
        sentences.append(f"The words added {interval('words_added')} to the voice alone")
    if has("coverage"):
        sentences.append(f"The prediction intervals covered {figure(row.coverage)} of the ratings")
    return (
        "".join(f" {sentence}." for sentence in sentences) + f' The verdict was "{row.verdict}". {row.reason}'
    )


def _cite(part: Component) -> Text:
    yield from [part.citation] if part.citation else []
