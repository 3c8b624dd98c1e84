"""The tables of `analyze`. Each recording's rows are cached, so that a rerun works out only what is new."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.conversation import Conversation, Problem, Status, Voice
from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import StudyError
from demeanor.core.keys import key_of
from demeanor.core.progress import progress
from demeanor.encoders import prosody
from demeanor.encoders.tone import overall
from demeanor.io.cache import Cache
from demeanor.models.scorer import LABEL_COLUMNS, Scorer
from demeanor.report.pairs import PAIR_COLUMNS, pair_rows
from demeanor.report.results import Results, note_table, problem_table
from demeanor.study.codes import Categories, columns_of

# A count is in doubt if more than this share of its turns are.
_FEW_TURNS = 0.1
_COUNT_COLUMNS = ["recording", "speaker", "code", "label", "count", "share", "status"]
_SPEAKER_COLUMNS = [
    "recording",
    "speaker",
    "speech_seconds",
    "turns",
    "snr_db",
    "status",
    *EMOTIONS,
    "found_by",
    *prosody.ProsodySummary._fields,
]


@dataclass(frozen=True, eq=False)
class Analysis(Results):
    """docs/outputs.md describes the columns. The last four need a model with scales, or with categories."""

    notes: pd.DataFrame
    turns: pd.DataFrame
    timeline: pd.DataFrame
    speakers: pd.DataFrame
    pairs: pd.DataFrame
    codes: pd.DataFrame | None
    codes_by_recording: pd.DataFrame | None
    turn_codes: pd.DataFrame | None
    code_counts: pd.DataFrame | None


def tabulate(
    conversations: Sequence[Conversation], problems: Sequence[Problem], scorer: Scorer | None, version: str
) -> Analysis:
    """`version` is a key that changes with the scorer and with demeanor's code."""
    cache = Cache.open()
    rows = [
        cache.data(key_of(version, conversation.fingerprint, "rows"), partial(_rows, conversation, scorer))
        for conversation in progress(conversations, "Scoring")
    ]

    def table(name: str, columns: list[str]) -> pd.DataFrame:
        return pd.DataFrame([row for own in rows for row in own[name]], columns=columns)

    codes, labels, counts = None, None, None
    if scorer:
        coded = table("codes", [*dict.fromkeys(scorer.columns + LABEL_COLUMNS), "chances", "doubt"]).round(3)
        categories = [code.name for code in scorer.codes if isinstance(code.kind, Categories)]
        labelled = coded["code"].isin(categories)
        codes = (
            coded.loc[~labelled, scorer.columns].reset_index(drop=True)
            if len(categories) < len(scorer.codes)
            else None
        )
        labels = coded.loc[labelled, LABEL_COLUMNS].reset_index(drop=True) if categories else None
        counts = pd.DataFrame(_counts(coded, scorer), columns=_COUNT_COLUMNS) if categories else None
    return Analysis(
        problems=problem_table(problems),
        notes=note_table(note for conversation in conversations for note in conversation.notes),
        turns=_turns(conversations),
        timeline=_timeline(conversations),
        speakers=table("speakers", _SPEAKER_COLUMNS),
        pairs=table("pairs", PAIR_COLUMNS).round(4),
        codes=codes,
        codes_by_recording=dyadic(codes)
        if codes is not None and len(codes) and "start" not in codes
        else None,
        turn_codes=labels,
        code_counts=counts,
    )


def _rows(conversation: Conversation, scorer: Scorer | None) -> dict[str, list[Any]]:
    return {
        "speakers": list(_speaker_rows(conversation)),
        "pairs": list(pair_rows(conversation)),
        "codes": list(scorer.score(conversation)) if scorer else [],
    }


def _counts(coded: pd.DataFrame, scorer: Scorer) -> Iterator[tuple[object, ...]]:
    """Sums of probabilities, which are unbiased where counts of the chosen labels are not."""
    places = {code.name: (index, code.kind) for index, code in enumerate(scorer.codes)}
    for (recording, speaker, code), rows in coded.groupby(["recording", "speaker", "code"]):
        (index, kind), chances = places[str(code)], rows["chances"].dropna().tolist()
        if chances and isinstance(kind, Categories):
            shares = rows["doubt"].value_counts(normalize=True).drop(Status.OK.value, errors="ignore")
            doubt = shares.idxmax() if shares.sum() > _FEW_TURNS else Status.OK.value
            columns = count(columns_of(scorer.codes)[index].start)
            for label, total, column in zip(kind.labels, np.sum(chances, axis=0), columns, strict=False):
                figures = round(total, 2), round(total / len(chances), 4)
                yield recording, speaker, code, label, *figures, scorer.failure(index, column) or doubt


def _speaker_rows(conversation: Conversation) -> Iterator[tuple[object, ...]]:
    found_by = f"{conversation.source} {conversation.file}".strip()
    for name, voice in conversation.voices.items():
        turns = sum(turn.speaker == name for turn in conversation.turns)
        measures = round(voice.speech.seconds, 2), turns, round(voice.snr_db, 1), voice.status.value
        sound = np.round(prosody.summarise(voice.prosody), 3)
        yield conversation.id, name, *measures, *overall(voice.emotions).round(4), found_by, *sound


def _turns(conversations: Sequence[Conversation]) -> pd.DataFrame:
    rows = [
        (
            c.id,
            turn.speaker,
            turn.start,
            turn.end,
            turn.text,
            turn.text and ("automatic" if c.recogniser else "typed"),
        )
        for c in conversations
        for turn in c.turns
    ]
    return pd.DataFrame(rows, columns=["recording", "speaker", "start", "end", "text", "words"]).round(3)


def _timeline(conversations: Sequence[Conversation]) -> pd.DataFrame:
    parts = {(c.id, name): _seconds(voice) for c in conversations for name, voice in c.voices.items()}
    columns = ["start", "end", *EMOTIONS, *prosody.TIMELINE_COLUMNS]
    who = pd.DataFrame(list(parts), columns=["recording", "speaker"], dtype=str)
    table = who.loc[who.index.repeat(list(map(len, parts.values())))].reset_index(drop=True)
    table[columns] = np.concatenate([np.empty((0, len(columns))), *parts.values()])
    return table.sort_values(["recording", "start"], kind="stable", ignore_index=True)


def _seconds(voice: Voice) -> Floats:
    emotions = voice.emotions.values.astype(float)
    return np.column_stack(
        [
            np.round([voice.emotions.start, voice.emotions.end], 3).T,
            (emotions / emotions.sum(axis=1, keepdims=True)).round(4),
            prosody.timeline(voice.prosody).round(3),
        ]
    )


def dyadic(codes: pd.DataFrame) -> pd.DataFrame:
    """One row per recording, from the columns of codes.csv.

    Each code and speaker gives a column of scores, `warmth_wife`; after all of those come
    `warmth_wife_low`, `_high` and `_status`. A speaker whom a recording lacks has blanks there.
    """
    names = codes["code"] + ("_" + codes["speaker"]).where(codes["speaker"] != "", "")
    long = codes.assign(column=names)
    if (repeated := long[long.duplicated(["recording", "column"])]).size:
        recording, column = repeated[["recording", "column"]].iloc[0]
        raise StudyError(f"Recording {recording!r} has two scores for {column}.", "Keep one.")
    order = [name for _, same in names.groupby(codes["code"], sort=False) for name in same.unique()]
    wide = {
        figure: long.pivot(index="recording", columns="column", values=figure).reindex(
            codes["recording"].unique()
        )
        for figure in ("score", "low", "high", "status")
        if figure in codes
    }
    scores = wide.pop("score")[order]
    details = [table[name].rename(f"{name}_{figure}") for name in order for figure, table in wide.items()]
    return pd.concat([scores, *details], axis=1).rename_axis(index="recording", columns=None).reset_index()
