"""A methods paragraph, filled in with one evaluation's settings and figures."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from demeanor.core.recipe import Recipe
from demeanor.evaluation.cross_validation import Predictions
from demeanor.evaluation.protocols import Protocol

_FIRST_PAPER = (
    "Li, H., Baucom, B., & Georgiou, P. (2020). Linking emotions to behaviors through deep transfer "
    "learning. PeerJ Computer Science."
)
_SECOND_PAPER = (
    "Li, H., Baucom, B., & Georgiou, P. (2017). Unsupervised latent behavior manifold learning from "
    "acoustic features: audio2behavior. ICASSP."
)
_WHISPER = "Radford, A., et al. (2023). Robust speech recognition via large-scale weak supervision. ICML."
_SENTENCES = (
    "Reimers, N., & Gurevych, I. (2019). Sentence-BERT: Sentence embeddings using Siamese BERT-"
    "networks. EMNLP."
)
_ICC = (
    "Shrout, P. E., & Fleiss, J. L. (1979). Intraclass correlations: Uses in assessing rater "
    "reliability. Psychological Bulletin, 86(2), 420-428."
)

# The start of an encoder's name: how the paragraph describes it, and its source.
_PRIMITIVES = {
    "tone": (
        "second-by-second vocal emotion, from a network adapted from Whisper (Radford et al., 2023)",
        _WHISPER,
    ),
    "whisper": ("the states of Whisper's encoder (Radford et al., 2023)", _WHISPER),
    "e": ("the emotion networks of Li et al. (2020)", _FIRST_PAPER),
    "lld": ("acoustic functionals (Li et al., 2017)", _SECOND_PAPER),
    "manifold": ("the behaviour manifold of Li et al. (2017)", _SECOND_PAPER),
    "words": ("sentence embeddings of the transcript (Reimers & Gurevych, 2019)", _SENTENCES),
}


def methods_paragraph(
    name: str,
    recipe: Recipe,
    predictions: Predictions,
    figures: pd.DataFrame,
    protocol: Protocol,
    confounds: Sequence[str],
) -> str:
    study = predictions.study
    conversations = {subject.conversation.id: subject.conversation for subject in study.subjects}.values()
    present = [e for e in recipe.encoders if any(len(subject.frames(e)) for subject in study.subjects)]
    primitives = [
        entry for prefix, entry in _PRIMITIVES.items() if any(e.startswith(prefix) for e in present)
    ]
    sources = sorted({"turn files" if c.source.startswith("turn file") else c.source for c in conversations})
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
        f"Speech was represented by {_listed([text for text, _ in primitives])}, and scores came from "
        f"{recipe.description}.",
        f"Validity was estimated on {extremes} by {len(np.unique(predictions.folds))}-fold cross-validation, in which "
        "no group was split between folds and every choice was made within the training folds; 95% intervals come "
        "from 1,000 bootstrap resamples of groups.",
        f"A baseline used only {_listed(['talk time', 'loudness', 'signal-to-noise ratio', *confounds])}.",
        *(_code_sentence(row) for row in figures.itertuples()),
    ]
    references = {_FIRST_PAPER, *(source for _, source in primitives)}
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


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
