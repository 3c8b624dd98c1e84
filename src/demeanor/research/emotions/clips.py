"""The speech in an emotion corpus, and who in it is trained on."""

import logging
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import overload

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import RecordingError, StudyError
from demeanor.core.progress import progress
from demeanor.core.prose import listed
from demeanor.core.signal import excerpt
from demeanor.core.spans import Spans
from demeanor.encoders.speech import Speech
from demeanor.io.audio import open_audio
from demeanor.io.cache import Cache
from demeanor.io.channels import Audio
from demeanor.io.recordings import find_recordings
from demeanor.io.turns import is_timed, read_turns
from demeanor.research.corpora import read_corpus
from demeanor.speakers.activity import detect_activity
from demeanor.speakers.clip import without_pauses
from demeanor.stats.folds import group_order

log = logging.getLogger(__name__)
_ONE_IN = 10
_PARTS = {"valid": "validation", "test": "test"}


class ClipSpeech(Sequence[Floats]):
    """Each clip without its pauses, as `analyze` would hear it. A large corpus waits on disk."""

    def __init__(self, clips: pd.DataFrame) -> None:
        self._store = Audio(1)
        self._offsets = [0]
        for samples in progress(read_clips(clips), "Reading clips", len(clips)):
            self._store.append(without_pauses(samples)[:, None])
            self._offsets.append(len(self._store))

    def __len__(self) -> int:
        return len(self._offsets) - 1

    @overload
    def __getitem__(self, index: int) -> Floats: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Floats]: ...
    def __getitem__(self, index: int | slice) -> Floats | Sequence[Floats]:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        return self._store[self._offsets[index] : self._offsets[index + 1]]


def read_clips(clips: pd.DataFrame) -> Iterator[Floats]:
    """Each clip's samples, in order. Neighbours from one file decode it once."""
    rows = zip(clips["path"], clips["start"], clips["end"], strict=True)
    for path, stretches in groupby(rows, key=lambda row: row[0]):
        with open_audio(path) as audio:
            yield from (
                audio[:] if np.isnan(start) else excerpt(audio, start, end) for _, start, end in stretches
            )


def readable(clips: pd.DataFrame) -> pd.DataFrame:
    """The clips whose sound can be decoded, with a warning that names each of the others."""
    seconds = {}
    for path in progress(clips["path"].unique(), "Checking clips"):
        try:
            with open_audio(path) as audio:
                seconds[path] = audio.seconds
        except RecordingError as error:
            log.warning("%s It is left out.", error.problem)
    lengths = clips["path"].map(seconds)
    for path, start in clips.loc[clips["start"] >= lengths, ["path", "start"]].to_numpy():
        log.warning("%s ends before its clip at %g s, which is left out.", path.name, start)
    kept = clips["start"].fillna(0) < lengths
    if lost := sorted(set(clips["corpus"]) - set(clips.loc[kept, "corpus"])):
        raise StudyError(f"No clip of {lost[0]} can be read.", "Download or unpack it again.")
    return clips[kept].reset_index(drop=True)


def labelled_clips(corpora: Sequence[Path]) -> pd.DataFrame:
    """The clips with a known intensity, each with a `part`: "training", "validation" or "test".

    A corpus's last split is its test part. Unless it has both a validation and a test split, a tenth of
    the training speakers are its validation part.
    """
    tables = []
    for path in corpora:
        every = read_corpus(path)
        clips = every.dropna(subset=list(EMOTIONS), how="all")
        if clips.empty:
            raise StudyError(
                f"{path} has no clip labelled with one of {', '.join(EMOTIONS)}.", "Check its labels."
            )
        if len(others := every["emotion"].drop(clips.index)):
            labels = listed(map(repr, others.value_counts().index), most=5)
            log.warning("%s: %d clips with other labels are left out: %s.", path.name, len(others), labels)
        both = {"valid", "test"} <= set(clips["split"])
        clips["part"] = (
            clips["split"].map(_PARTS if both else dict.fromkeys(_PARTS, "test")).fillna("training")
        )
        if not both:
            training = clips[clips["part"] == "training"]
            clips.loc[training.index[_speaker_order(training) % _ONE_IN == _ONE_IN - 1], "part"] = (
                "validation"
            )
        tables.append(clips)
    return pd.concat(tables, ignore_index=True)


def calm_clips(sources: Sequence[Path], *, one_in: int | None = _ONE_IN) -> pd.DataFrame:
    """Ordinary speech, labelled neutral: a corpus's clips, or recordings, cut by their turn files if they have any.

    Unless a corpus has its own splits, one speaker in `one_in` is for validation, and another for test.
    """
    tables = []
    for source in sources:
        clips = read_corpus(source) if (source / "clips.csv").exists() else _stretches(source)
        clips = clips.assign(emotion="neutral", voted=False)
        clips[list(EMOTIONS)] = np.eye(len(EMOTIONS))[EMOTIONS.index("neutral")]
        if one_in and (clips["split"] == "").all():
            places = _speaker_order(clips) % one_in
            clips["split"] = np.select([places == one_in - 1, places == one_in - 2], ["valid", "test"], "")
        tables.append(clips.assign(part=clips["split"].map(_PARTS).fillna("training")))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def calm_speech(clips: pd.DataFrame) -> Iterator[Speech]:
    """As `analyze` hears it: a speaker's turns in one file go together. Use each before taking the next."""
    for path, in_file in progress(clips.groupby("path", sort=False), "Listening"):
        with open_audio(Path(str(path))) as audio:
            speech = detect_activity(audio).speech
            for _, turns in in_file.fillna({"start": 0, "end": audio.seconds}).groupby("speaker"):
                yield Speech(audio, Spans(turns[["start", "end"]].to_numpy(float)) & speech)


def _stretches(source: Path) -> pd.DataFrame:
    rows = []
    for recording in find_recordings([source]):
        speech = {recording.id: Spans([(0, np.inf)])}
        if recording.transcript and is_timed(recording.transcript):
            turns = read_turns(recording.transcript, recording.id)
            speech = {speaker: turns.alone(speaker).longer_than(0.2) for speaker in turns.speakers}
        rows += [(recording.paths[0], *span, speaker) for speaker, spans in speech.items() for span in spans]
    clips = pd.DataFrame(rows, columns=["path", "start", "end", "speaker"]).assign(
        corpus=source.resolve().stem, split=""
    )
    clips.loc[np.isinf(clips["end"]), ["start", "end"]] = np.nan
    return clips


def labels_of(clips: pd.DataFrame) -> Floats:
    """1 for each clip's label and 0 for its corpus's other classes; the intensities, if it has no label."""
    intensities, named = clips[list(EMOTIONS)].to_numpy(float), clips[["emotion"]].to_numpy() == EMOTIONS
    return np.where(named.any(axis=1, keepdims=True), named + 0 * intensities, intensities)


def checkpoint(clips: pd.DataFrame, *settings: object) -> Path:
    """Where training on these clips, with these settings, keeps its progress."""
    return Cache.open().checkpoint(
        clips[["path", "start", "end", "part", *EMOTIONS]].to_csv(index=False), *settings
    )


def speakers_of(clips: pd.DataFrame) -> "pd.Series[str]":
    """Who is heard in each clip. Where a corpus names nobody, each file stands for a person."""
    return clips["speaker"].where(clips["speaker"] != "", clips["path"].map(lambda path: path.stem))


def _speaker_order(clips: pd.DataFrame) -> np.ndarray:
    """The two sides of a dialogue stay together."""
    return group_order(clips.get("dialogue", speakers_of(clips)).astype(str).to_numpy())
