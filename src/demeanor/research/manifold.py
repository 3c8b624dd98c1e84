"""`demeanor manifold train`: the second paper's network, from unrated audio."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.conversation import Problem
from demeanor.core.errors import DemeanorError
from demeanor.core.extras import require_torch
from demeanor.core.options import AnyPath, BatchOptions, Paths, as_paths, command
from demeanor.core.progress import progress
from demeanor.core.recording import Recording
from demeanor.encoders.encoder import find_encoders
from demeanor.encoders.manifold import check_window
from demeanor.io.cache import Cache
from demeanor.io.exports import write_table
from demeanor.io.outputs import check_writable, output_folder
from demeanor.io.recordings import open_recording
from demeanor.listening.batch import Batch
from demeanor.report.results import problem_table
from demeanor.research.corpora import read_corpus
from demeanor.research.emotions.clips import ClipSpeech, speakers_of


@command
def train(
    recordings: Paths,
    *,
    out: AnyPath,
    size: str = "large",
    window_seconds: int = 5,
    raw: bool = False,
    per_speaker: bool = False,
    epochs: int = 30,
    **options: Unpack[BatchOptions],
) -> pd.DataFrame:
    """Write a folder for `weights=`, and return the problems met.

    Parameters
    ----------
    recordings : files, folders, or folders with a clips.csv, whose clips are joined by speaker
    size : "large", with five hidden layers, or "small", with two
    raw : use all of the sound, as the paper did with films, rather than each speaker's speech
    per_speaker : subtract each speaker's mean window first
    """
    batch = Batch(recordings, options)
    require_torch(options.get("jobs"))
    from demeanor.training.manifold import SIZES, train_manifold

    check_window(window_seconds)
    check_writable(Path(out), [f"manifold-{window_seconds}s.onnx", "problems.csv"])
    if size not in SIZES:
        raise DemeanorError(f"There is no size {size!r}.", f"Choose {' or '.join(SIZES)}.")
    corpora = [path for path in as_paths(recordings) if (path / "clips.csv").exists()]
    sequences = [windows for path in corpora for windows in _corpus_windows(path, window_seconds)]
    problems: list[Problem] = []
    if others := [path for path in as_paths(recordings) if path not in corpora]:
        windows, problems = _recording_windows(replace(batch, sources=others), window_seconds, raw)
        sequences += windows

    checkpoint = Cache.open().checkpoint([rows.sum() for rows in sequences], size, per_speaker, epochs)
    network = train_manifold(
        sequences, size=size, epochs=epochs, per_speaker=per_speaker, checkpoint=checkpoint
    )
    with output_folder(Path(out), f"manifold-{window_seconds}s") as draft:
        (draft / f"manifold-{window_seconds}s.onnx").write_bytes(network.graph)
        write_table(problem_table(problems), draft / "problems.csv")
    return problem_table(problems)


def _corpus_windows(path: Path, window_seconds: int) -> list[Floats]:
    """A speaker's clips are joined an emotion at a time, as the method needs behaviour to change slowly."""
    from demeanor.acoustics.lld420 import lld420

    clips = read_corpus(path).sort_values("emotion", kind="stable", ignore_index=True)
    speech = ClipSpeech(clips)
    return [
        lld420(np.concatenate([speech[int(row)] for row in rows]), window_seconds=window_seconds).values
        for rows in progress(clips.groupby(speakers_of(clips)).indices.values(), "Computing features")
    ]


def _recording_windows(batch: Batch, window_seconds: int, raw: bool) -> tuple[list[Floats], list[Problem]]:
    if raw:
        results = list(batch.map(partial(_raw_windows, window_seconds=window_seconds), batch.recordings))
        windows = [result for result in results if isinstance(result, np.ndarray)]
        return windows, [result for result in results if isinstance(result, Problem)]
    encoder = f"lld420-{window_seconds}s"
    conversations, problems = batch.listen(find_encoders([encoder]))
    return [voice.primitives[encoder].values for c in conversations for voice in c.voices.values()], problems


def _raw_windows(recording: Recording, window_seconds: int) -> Floats:
    from demeanor.acoustics.lld420 import lld420

    with open_recording(recording) as audio:
        return lld420(audio, window_seconds=window_seconds).values
