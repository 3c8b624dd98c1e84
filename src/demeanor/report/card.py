"""A model's card: what someone who is handed its folder needs to know."""

import html
import re
from collections import Counter

import numpy as np
import pandas as pd

from demeanor.core.prose import figure, series
from demeanor.models.scorer import Scorer
from demeanor.study.codes import Categories
from demeanor.study.study import Study

CARD = "README.md"


def model_card(scorer: Scorer, study: Study, evaluation: pd.DataFrame) -> str:
    """It names no recording, coder or person."""
    conversations, scope = study.conversations, scorer.scope
    voices = [voice for conversation in conversations for voice in conversation.voices.values()]
    lines = [
        "# A demeanor model",
        "",
        f"demeanor {scorer.provenance['demeanor']} trained it on {study.size}, with the recipe "
        f"`{scorer.provenance['recipe']}`. It is for research on groups, and not for judging an individual.",
        "",
        "    demeanor analyze RECORDINGS --model THIS_FOLDER --out results",
        "",
        "Before you rely on it in another lab or wave, judge it on some of your own ratings:",
        "",
        "    demeanor evaluate RECORDINGS RATINGS --model THIS_FOLDER --out evaluation",
    ]
    for code, row in zip(scorer.codes, evaluation.itertuples(), strict=True):
        kind = code.kind
        values = (
            f"One of {series(kind.labels)}"
            if isinstance(kind, Categories)
            else f"From {kind.low:g} to {kind.high:g}"
        )
        roles = f" It was rated for {series(code.roles)}." * bool(code.roles)
        lines += [
            "",
            f"## {_as_text(code.name)}",
            "",
            _as_text(f"{values}, for each {code.unit}.{roles}"),
            "",
        ]
        lines.append(f"**{row.verdict}.** {_as_text(str(row.reason))}")
    conditions = {
        "Length of recordings, in minutes": _range([each.seconds / 60 for each in conversations]),
        "Signal-to-noise ratio, in dB": _range([voice.snr_db for voice in voices]),
        "Speakers found by": series(Counter(each.source for each in conversations)),
        "Sound": "needed" if scope.needs_sound else "not used",
        "Words": series(f"from Whisper {name}" if name else "typed" for name in scope.recognisers)
        or "not used",
        "Language": series(sorted({each.language for each in conversations} - {""})) or "not stated",
        "Encoders": series(
            f"{each.name} (version {each.version})"
            for each in scorer.encoders
            if each.name in scorer.model.encoders
        ),
    }
    lines += ["", "## What it learned from", "", "| | |", "|---|---|"]
    lines += [f"| {name} | {_as_text(text)} |" for name, text in conditions.items() if text]
    return "\n".join([*lines, "", "`evaluation.csv` has every figure.", ""])


def _range(values: list[float]) -> str:
    return "" if np.isnan(values).all() else " to ".join(map(figure, np.nanquantile(values, [0.05, 0.95])))


def _as_text(text: str) -> str:
    """The lab's own words must not become markup."""
    return re.sub(r"[\\`*|]|\](?=\()", r"\\\g<0>", html.escape(text, quote=False))
