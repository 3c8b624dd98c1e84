"""`demeanor analyze`: who spoke when, how they sounded and, with a model, their codes."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from demeanor.core.command import command
from demeanor.core.conversation import Conversation, Problem, Status
from demeanor.core.keys import key_of, source_key
from demeanor.core.options import AnalyzeOptions, AnyPath, AnyTable, Paths, as_paths
from demeanor.encoders.encoder import find_encoders
from demeanor.encoders.manifold import SAMPLES
from demeanor.encoders.prosody import TIMELINE
from demeanor.io.outputs import check_writable, drafting
from demeanor.listening.batch import Batch
from demeanor.listening.steps import MIN_SNR_DB
from demeanor.models.folder import model_key
from demeanor.models.scorer import load_scorer
from demeanor.report.analysis import page_files, write_report
from demeanor.report.annotations import annotation_files, write_annotations
from demeanor.report.results import checked_exports, note_table
from demeanor.report.sharing import without_details, without_words
from demeanor.report.tables import Analysis, tabulate
from demeanor.study.beside import beside_ratings
from demeanor.study.sheet import Sheet

log = logging.getLogger(__name__)


@command
def analyze(
    recordings: Paths,
    *,
    out: AnyPath | None = None,
    model: AnyPath | None = None,
    ratings: "AnyTable | None" = None,
    **options: Unpack[AnalyzeOptions],
) -> Analysis:
    """Analyse files or folders of recordings. One that cannot be used gets a row in `problems`.

    Parameters
    ----------
    out : a folder for the tables, the report and editable turn files
    model : a folder from `train`. It brings its own encoders, which come before `weights`.
    ratings : a sheet, whose mean ratings and naming columns are set beside the scores
    """
    export, share = checked_exports(options.get("export")), options.get("share", False)
    scorer = None if model is None else load_scorer(Path(model))
    batch = Batch(recordings, scorer.with_defaults(options) if scorer else options)
    weights = as_paths(options.get("weights"))
    ids = batch.ids
    rated = None if ratings is None else Sheet(ratings, options).read(ids)
    if out is not None:
        turn_files = [name for each in ids for name in annotation_files(each, share=share)]
        check_writable(Path(out), [*Analysis.files(export), *page_files(ids), *turn_files], share=share)
    version = key_of(source_key(), model and model_key(Path(model)))
    own = {encoder.name: encoder for encoder in scorer.encoders} if scorer else {}
    encoders = (*own.values(), *find_encoders((name for name in TIMELINE if name not in own), weights))
    if weights and (scorer or encoders == find_encoders(TIMELINE)):
        cause = "a model brings its own" if scorer else "they hold no tone network of their own"
        log.warning("The weights do not change the emotions, as %s.", cause)
    if out is not None and len(ids) > 1:
        encoders += find_encoders([SAMPLES], weights)

    conversations, problems = batch.listen(encoders)
    problems = sorted(problems + _too_noisy(conversations))
    analysis = tabulate(conversations, without_details(problems) if share else problems, scorer, version)
    if share:
        conversations = list(map(without_words, conversations))
        analysis = replace(analysis, turns=analysis.turns.assign(text="", words=""), notes=analysis.notes[:0])
    else:
        analysis = replace(analysis, notes=note_table([*batch.notes(ratings), *analysis.notes.to_numpy()]))
    if rated and analysis.codes is not None:
        analysis = replace(analysis, codes=beside_ratings(analysis.codes, rated))
    if out is not None:
        with drafting(Path(out), "analyze", share=share) as draft:
            analysis.write(draft.path, export)
            write_annotations(conversations, analysis.turn_codes, draft, version, share=share)
            write_report(conversations, analysis.tables, draft, version, scorer=scorer, shared=share)
    return analysis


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
