"""`demeanor analyze`: who spoke when, how they sounded and, with a model, their codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from demeanor.core.conversation import Conversation, Problem, Status
from demeanor.core.emotions import EMOTIONS
from demeanor.core.frames import Frames
from demeanor.core.options import Names
from demeanor.core.subject import Subject
from demeanor.io.exports import dyadic
from demeanor.io.outputs import check_writable, output_folder
from demeanor.pipeline.annotations import write_annotations
from demeanor.pipeline.batch import AnyPath, Batch, BatchOptions, Paths, as_paths
from demeanor.pipeline.cache import Cache, key_of
from demeanor.pipeline.listening import MIN_SNR_DB
from demeanor.pipeline.pairs import pair_table
from demeanor.pipeline.results import Results, checked_exports, problem_table
from demeanor.pipeline.scorer import Scorer, load_scorer
from demeanor.primitives.encoders import find_encoders
from demeanor.primitives.tone import PROBABILITIES, overall
from demeanor.report.analysis import write_report
from demeanor.report.codes import Codebook
from demeanor.report.likeness import Sampler
from demeanor.report.playback import browsers_play
from demeanor.report.sharing import check_shareable, shared_folder, without_details, without_words


@dataclass(frozen=True, eq=False)
class Analysis(Results):
    """docs/outputs.md describes the columns. The last two are None without a model."""

    turns: pd.DataFrame
    timeline: pd.DataFrame
    speakers: pd.DataFrame
    pairs: pd.DataFrame
    codes: pd.DataFrame | None
    codes_by_recording: pd.DataFrame | None


def analyze(
    recordings: Paths,
    *,
    out: AnyPath | None = None,
    model: AnyPath | None = None,
    weights: Paths | None = None,
    export: Names = (),
    share: bool = False,
    **options: Unpack[BatchOptions],
) -> Analysis:
    """Analyse files or folders of recordings. One that cannot be used gets a row in `problems`.

    Parameters
    ----------
    out : a folder for the tables, the report and editable turn files
    model : a folder from `train`
    weights : a folder from `emotions train`. A model brings its own encoders, which come first.
    export : "xlsx" or "sav", written beside the CSV files
    share : leave out audio, words and file paths, so that `out` can be passed on
    """
    export = checked_exports(export)
    if out is not None:
        check_writable(Path(out))
        if share:
            check_shareable(Path(out))
    batch = Batch(recordings, **options)
    scorer = None if model is None else load_scorer(Path(model))
    encoders = scorer.encoders if scorer else find_encoders(["tone"], as_paths(weights))
    found = batch.find()
    if out is not None and len(found) > 1:
        encoders = (*encoders, Sampler.find(as_paths(weights)))
    with batch.workers.capped():
        conversations, problems = batch.listen(encoders, found)
        subjects = [s for c in conversations for s in scorer.subjects(c)] if scorer else []
        codes = scorer.score(subjects) if scorer else None
    problems = sorted(problems + _too_noisy(conversations))
    if share:
        conversations, problems = list(map(without_words, conversations)), without_details(problems)
    emotions = {
        (conversation.id, name): voice.primitives["tone"].select(PROBABILITIES)
        for conversation in conversations
        for name, voice in conversation.voices.items()
    }
    analysis = Analysis(
        problems=problem_table(problems),
        turns=_turns(conversations),
        timeline=_timeline(emotions),
        speakers=_speakers(conversations, emotions),
        pairs=pair_table(conversations, emotions),
        codes=codes,
        codes_by_recording=dyadic(codes)
        if codes is not None and len(codes) and "start" not in codes
        else None,
    )
    if out is not None:
        with (
            batch.workers.capped(),
            (shared_folder if share else output_folder)(Path(out), "analyze") as draft,
        ):
            analysis.write(draft, export)
            for conversation in conversations:
                write_annotations(conversation, emotions, draft / "annotations", share=share)
            write_report(
                conversations,
                analysis.tables,
                draft,
                Path(out),
                codebook=_codebook(scorer, subjects) if scorer else None,
                unplayable=() if share else _unplayable(conversations),
                shared=share,
            )
    return analysis


def _codebook(scorer: Scorer, subjects: Sequence[Subject]) -> Codebook:
    return Codebook(scorer.model, scorer.codes, scorer.verdicts, scorer.limits, subjects)


def _unplayable(conversations: Sequence[Conversation]) -> set[str]:
    """Cached, so that a rerun opens no sound file."""
    cache = Cache.open()
    return {
        c.id
        for c in conversations
        if not cache.data(
            key_of(c.content, c.recording.paths[0].suffix, "plays"), partial(browsers_play, c.recording)
        )
    }


def _turns(conversations: Sequence[Conversation]) -> pd.DataFrame:
    rows = [(c.id, turn.speaker, turn.start, turn.end, turn.text) for c in conversations for turn in c.turns]
    return pd.DataFrame(rows, columns=["recording", "speaker", "start", "end", "text"]).round(3)


def _timeline(emotions: dict[tuple[str, str], Frames]) -> pd.DataFrame:
    parts = [np.column_stack([frames.start, frames.end, frames.values]) for frames in emotions.values()]
    numbers = np.concatenate([np.empty((0, 2 + len(EMOTIONS))), *parts])
    times, probabilities = numbers[:, :2].round(3), numbers[:, 2:]
    who = pd.DataFrame(list(emotions), columns=["recording", "speaker"], dtype=str)
    table = who.loc[who.index.repeat(list(map(len, parts)))].reset_index(drop=True)
    table[["start", "end"]] = times
    table[list(EMOTIONS)] = (probabilities / probabilities.sum(axis=1, keepdims=True)).round(4)
    return table.sort_values(["recording", "start"], kind="stable", ignore_index=True)


def _speakers(conversations: Sequence[Conversation], emotions: dict[tuple[str, str], Frames]) -> pd.DataFrame:
    rows = [
        (
            *(conversation.id, name, round(voice.speech.seconds, 2)),
            *(
                sum(turn.speaker == name for turn in conversation.turns),
                round(voice.snr_db, 1),
                voice.status.value,
            ),
            *overall(emotions[conversation.id, name]).round(4),
            conversation.source,
        )
        for conversation in conversations
        for name, voice in conversation.voices.items()
    ]
    columns = ["recording", "speaker", "speech_seconds", "turns", "snr_db", "status", *EMOTIONS, "found_by"]
    return pd.DataFrame(rows, columns=columns)


def _too_noisy(conversations: Sequence[Conversation]) -> list[Problem]:
    """A recording in which nobody can be scored is a problem; one unusable speaker is only a status."""
    return [
        Problem(
            conversation.id,
            f"{conversation.id} is too noisy to score: its speech is not {MIN_SNR_DB} dB above the noise.",
            "Use a recording from a closer microphone, if there is one.",
        )
        for conversation in conversations
        if all(voice.status == Status.NOISY for voice in conversation.voices.values())
    ]
