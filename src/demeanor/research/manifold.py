"""`demeanor manifold train`: the second paper's network, from unrated audio."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.command import command
from demeanor.core.conversation import Conversation, Problem, Status
from demeanor.core.errors import DemeanorError, StudyError
from demeanor.core.extras import require_torch
from demeanor.core.options import AnyPath, BatchOptions, Paths, as_paths
from demeanor.core.progress import progress
from demeanor.core.recording import Recording
from demeanor.core.signal import Joined
from demeanor.core.spans import Spans
from demeanor.encoders.encoder import Encoder, find_encoders
from demeanor.encoders.manifold import check_window
from demeanor.io.cache import Cache
from demeanor.io.channels import Audio
from demeanor.io.exports import write_table
from demeanor.io.microphones import open_recording
from demeanor.io.networks import Network
from demeanor.io.outputs import check_writable, output_folder
from demeanor.listening.batch import Batch
from demeanor.report.results import problem_table
from demeanor.research.corpora import read_corpus
from demeanor.research.emotions.clips import ClipSpeech, read_clips, readable, speakers_of
from demeanor.speakers.clip import without_pauses

_WINDOWS_A_PASSAGE, _TAUGHT_EPOCHS = 10, 6


@command
def train(
    recordings: Paths,
    *,
    out: AnyPath,
    size: str = "large",
    window_seconds: int = 5,
    raw: bool = False,
    per_speaker: bool = False,
    no_teacher: bool = False,
    as_published: bool = False,
    epochs: int | None = None,
    **options: Unpack[BatchOptions],
) -> pd.DataFrame:
    """Write a folder for `weights=`, and return the problems met.

    Parameters
    ----------
    recordings : files, folders, or folders with a clips.csv, whose clips are joined by speaker
    size : "large", with five hidden layers, or "small", with two
    no_teacher : learn through random channels, but not from `tone`
    as_published : learn from the sound as it is, with neither channels nor a teacher
    raw : as published, from all of the sound, as the paper did with films, rather than each speaker's speech
    per_speaker : as published, after subtracting each speaker's mean window
    """
    batch = Batch(recordings, options)
    require_torch(options.get("jobs"))
    from demeanor.training.manifold import SIZES

    check_window(window_seconds)
    check_writable(Path(out), [f"manifold-{window_seconds}s.onnx", "problems.csv"])
    if size not in SIZES:
        raise DemeanorError(f"There is no size {size!r}.", f"Choose {' or '.join(SIZES)}.")
    corpora = [path for path in as_paths(recordings) if (path / "clips.csv").exists()]
    others = replace(batch, sources=[path for path in as_paths(recordings) if path not in corpora])
    if as_published or raw or per_speaker:
        network, problems = _as_published(corpora, others, window_seconds, size, epochs, raw, per_speaker)
    else:
        teacher = None if no_teacher else find_encoders(["tone"])[0]
        network, problems = _through_channels(corpora, others, window_seconds, size, epochs, teacher)
    with output_folder(Path(out), f"manifold-{window_seconds}s") as draft:
        (draft / f"manifold-{window_seconds}s.onnx").write_bytes(network.graph)
        write_table(problem_table(problems), draft / "problems.csv")
    return problem_table(problems)


def _as_published(
    corpora: Sequence[Path],
    batch: Batch,
    window: int,
    size: str,
    epochs: int | None,
    raw: bool,
    per_speaker: bool,
) -> tuple[Network, list[Problem]]:
    from demeanor.training.manifold import EPOCHS, train_manifold

    sequences, problems = _recording_windows(batch, window, raw) if batch.sources else ([], [])
    sequences += [windows for path in corpora for windows in _corpus_windows(path, window)]
    epochs = EPOCHS if epochs is None else epochs
    checkpoint = Cache.open().checkpoint([rows.sum() for rows in sequences], size, per_speaker, epochs)
    network = train_manifold(
        sequences, size=size, epochs=epochs, per_speaker=per_speaker, checkpoint=checkpoint
    )
    return network, problems


def _through_channels(
    corpora: Sequence[Path], batch: Batch, window: int, size: str, epochs: int | None, teacher: Encoder | None
) -> tuple[Network, list[Problem]]:
    from demeanor.acoustics.lld420 import lld420
    from demeanor.training.manifold import train_through_channels
    from demeanor.training.passages import leading_components, passages, stacked_on_disk

    conversations, problems = batch.listen() if batch.sources else ([], [])
    with Audio(1) as store:
        clips = []
        for speaker, emotion, samples in chain(*map(_corpus_speech, corpora), *map(_speech, conversations)):
            start = store.seconds
            store.append(samples[:, None])
            clips.append((speaker, emotion, Joined(store, Spans([(start, store.seconds)]))))
        if not clips:
            raise StudyError("No speech was found to learn from.", "Run `demeanor check` on the recordings.")
        speakers, emotions, speech = zip(*clips, strict=True)
        altered, clean, states = stacked_on_disk(
            (
                *(lld420(sound, window_seconds=window).values for sound in (each.altered, each.clean)),
                each.states(teacher),
            )
            for each in passages(speech, speakers, emotions, seconds=window + _WINDOWS_A_PASSAGE - 1)
        )
    epochs = _TAUGHT_EPOCHS if epochs is None else epochs
    checkpoint = Cache.open().checkpoint(altered.sum(), teacher and teacher.fingerprint, size, epochs)
    taught = leading_components(states) if teacher else None
    network = train_through_channels(altered, clean, taught, size=size, epochs=epochs, checkpoint=checkpoint)
    return network, problems


def _corpus_speech(path: Path) -> Iterator[tuple[str, str, Floats]]:
    clips = readable(read_corpus(path))
    for speaker, emotion, samples in zip(
        speakers_of(clips), clips["emotion"], read_clips(clips), strict=True
    ):
        yield f"{path} {speaker}", emotion, without_pauses(samples)


def _speech(conversation: Conversation) -> Iterator[tuple[str, str, Floats]]:
    with open_recording(conversation.recording) as audio:
        for name, voice in conversation.voices.items():
            if voice.status == Status.OK:
                yield f"{conversation.id} {name}", "", Joined(audio, voice.speech)[:]


def _corpus_windows(path: Path, window_seconds: int) -> list[Floats]:
    """A speaker's clips are joined an emotion at a time, as the method needs behaviour to change slowly."""
    from demeanor.acoustics.lld420 import lld420

    clips = readable(read_corpus(path)).sort_values("emotion", kind="stable", ignore_index=True)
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
