"""`demeanor analyze`: who spoke when, how they sounded and, with a model, their codes."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Unpack

from demeanor.commands.analysis import Analysis, tabulate
from demeanor.commands.results import checked_exports
from demeanor.core.conversation import Conversation, Problem, Status
from demeanor.core.keys import key_of, source_key
from demeanor.core.options import Names
from demeanor.encoders.encoders import VERSION, Encoder, find_encoders
from demeanor.io.cache import Cache
from demeanor.io.model_folder import model_key
from demeanor.listening.batch import AnyPath, Batch, BatchOptions, Paths, as_paths
from demeanor.listening.listener import MIN_SNR_DB
from demeanor.models.scorer import load_scorer
from demeanor.report.analysis import write_report
from demeanor.report.annotations import write_annotations
from demeanor.report.codes import Codebook
from demeanor.report.likeness import Sampler
from demeanor.report.playback import browsers_play
from demeanor.report.sharing import check_folder, drafting_report, without_details, without_words

log = logging.getLogger(__name__)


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
        check_folder(Path(out), share=share)
    batch = Batch(recordings, **options)
    scorer = None if model is None else load_scorer(Path(model))
    edition = key_of(source_key(), model and model_key(Path(model)))
    encoders = scorer.encoders if scorer else find_encoders(["tone"], as_paths(weights))
    _warn_of_surprises(encoders, from_model=scorer is not None, with_weights=bool(weights))
    found = batch.find()
    if out is not None and len(found) > 1:
        encoders = (*encoders, Sampler.find(as_paths(weights)))
    with batch.workers.capped():
        conversations, problems = batch.listen(encoders, found)
        problems = sorted(problems + _too_noisy(conversations))
        if share:
            conversations, problems = list(map(without_words, conversations)), without_details(problems)
        analysis = tabulate(conversations, problems, scorer, edition)
        if out is None:
            return analysis
        codebook = Codebook(scorer.model, scorer.codes, scorer.verdicts, scorer.limits) if scorer else None
        with drafting_report(Path(out), "analyze", share=share) as draft:
            analysis.write(draft.path, export)
            for conversation in conversations:
                write_annotations(conversation, draft, edition, share=share)
            write_report(
                conversations,
                analysis.tables,
                draft,
                edition,
                codebook=codebook,
                unplayable=() if share else _unplayable(conversations),
                shared=share,
            )
    return analysis


def _warn_of_surprises(encoders: tuple[Encoder, ...], *, from_model: bool, with_weights: bool) -> None:
    if with_weights and (from_model or encoders == find_encoders(["tone"])):
        cause = "a model brings its own" if from_model else "they hold no tone network of their own"
        log.warning("The weights do not change the emotions, as %s.", cause)
    if any(encoder.version != VERSION for encoder in encoders):
        log.warning(
            "The model was trained by a demeanor that listened a little differently, so its scores may shift. "
            "Do not pool them with earlier ones; score every recording again."
        )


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
