"""A methods paragraph, filled in with one evaluation's settings and figures."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from demeanor.core.citations import FIRST_PAPER
from demeanor.core.components import Component
from demeanor.evaluation.protocols import Protocol
from demeanor.models.recipe import Recipe
from demeanor.study.predictions import Predictions

_ICC = (
    "Shrout, P. E., & Fleiss, J. L. (1979). Intraclass correlations: Uses in assessing rater "
    "reliability. Psychological Bulletin, 86(2), 420-428."
)


def methods_paragraph(
    name: str,
    recipe: Recipe,
    predictions: Predictions,
    figures: pd.DataFrame,
    protocol: Protocol,
    confounds: Sequence[str],
) -> str:
    study = predictions.study
    conversations = study.conversations
    used = [
        each
        for each in study.encoders
        if each.name in recipe.encoders and any(len(subject.frames(each.name)) for subject in study.subjects)
    ]
    sources = sorted({conversation.source for conversation in conversations})
    extremes = (
        "the highest and lowest ratings per code and sex, as two classes"
        if protocol.extremes
        else "all ratings"
    )
    sentences = [
        f"Behaviour was scored automatically with demeanor {version('demeanor')} (recipe {name!r}), following the "
        "approach of Li et al. (2020).",
        f"The rated sample held {len(conversations)} recordings ({sum(c.seconds for c in conversations) / 3600:.1f} h),"
        f" giving {len(study)} rated targets in {len(np.unique(study.groups))} independent groups.",
        f"Speech was assigned to speakers by: {_listed(sources)}. Speakers with a signal-to-noise ratio of 5 dB or "
        "less were left out.",
        f"Speech was represented by {_listed([*dict.fromkeys(map(_cited, used))])}, and scores came from "
        f"{_cited(recipe)}.",
        f"Validity was estimated on {extremes} by {len(np.unique(predictions.folds))}-fold cross-validation, in which "
        "no group was split between folds and every choice was made within the training folds; 95% intervals come "
        "from 1,000 bootstrap resamples of groups.",
        f"A baseline used only {_listed(['talk time', 'loudness', 'signal-to-noise ratio', *confounds])}.",
        *(_code_sentence(row) for row in figures.itertuples()),
    ]
    parts: list[Component] = [recipe, *used]
    references = {FIRST_PAPER.reference, *(each.citation.reference for each in parts if each.citation)}
    if figures["coder_icc"].notna().any():
        references.add(_ICC)
        sentences.append("Forms of the intraclass correlation follow Shrout and Fleiss (1979).")
    return " ".join(sentences) + "\n\nReferences\n\n" + "\n".join(sorted(references)) + "\n"


def _code_sentence(row: Any) -> str:
    text = (
        f"For {row.code} (n = {row.n}), scores correlated with the coders' mean at r = {row.correlation:.2f} "
        f"[{row.correlation_low:.2f}, {row.correlation_high:.2f}] (baseline r = {row.baseline:.2f}), and "
        f"90% conformal intervals covered {row.coverage:.0%} of held-out ratings"
    )
    if not np.isnan(row.difference):
        text += (
            f"; a single coder correlated with the other coders at r = {row.coder_vs_rest:.2f} and the model at "
            f"r = {row.model_vs_rest:.2f}, a difference of {row.difference:+.2f} [{row.difference_low:+.2f}, "
            f"{row.difference_high:+.2f}] (coders' {row.coder_icc_form} = {row.coder_icc:.2f})"
        )
    return f"{text}. Verdict: {row.verdict}."


def _cited(part: Component) -> str:
    return f"{part.description} ({part.citation.in_text})" if part.citation else part.description


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
