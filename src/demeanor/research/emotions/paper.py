"""Building the first paper's ER and EC from emotion corpora, and EC's verdicts on whole clips."""

import logging
from collections.abc import Iterable

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.emotions import BASIC_EMOTIONS
from demeanor.core.progress import progress
from demeanor.core.schedule import Schedule
from demeanor.core.signal import RATE
from demeanor.encoders import paper
from demeanor.encoders.encoder import find_encoders
from demeanor.io.networks import Network
from demeanor.research.emotions.clips import ClipSpeech, checkpoint, read_clips, speakers_of
from demeanor.speakers.clip import without_pauses

log = logging.getLogger(__name__)
_ER = Schedule(epochs=12, rate=3e-3, batch=6, weight_decay=0.05, warmup_steps=100)
"""Its batches are of passages."""
_EC = Schedule(epochs=30, rate=2e-3, batch=64, weight_decay=0.1)
# The paper gives no number of epochs for either, and lists three batch sizes for EC.
_ER_AS_PUBLISHED = Schedule(epochs=300, rate=1e-5, batch=16, decay=0)
_EC_AS_PUBLISHED = [Schedule(epochs=300, rate=1e-5, batch=batch, decay=0) for batch in (32, 64, 128)]
# ER is frozen under EC, so each clip's random seconds are drawn and run through it once.
_EC_DRAWS = 16
_SHORTEST = int(0.35 * RATE)


def paper_network(
    clips: pd.DataFrame, *, epochs: int | None = None, as_published: bool = False, taught: bool = True
) -> Network:
    """Unless it is `as_published` or not `taught`, ER learns from `tone` too, and from that alone in calm clips."""
    role = clips.get("role", pd.Series("labelled", clips.index))
    clips = clips.assign(**{emotion: clips[emotion].where(role == "labelled") for emotion in BASIC_EMOTIONS})
    clips = clips[(clips["part"] != "test") & (role != "check")].reset_index(drop=True)
    return _as_published(clips, epochs) if as_published else _through_channels(clips, epochs, taught)


def _as_published(clips: pd.DataFrame, epochs: int | None) -> Network:
    from demeanor.training.emotion_classifiers import with_classifiers
    from demeanor.training.emotion_regression import fit_as_published, random_second

    clips = clips.dropna(subset=list(BASIC_EMOTIONS), how="all", ignore_index=True)
    features, schedule = clip_features(clips, pauses=True), _ER_AS_PUBLISHED.lasting(epochs)
    intensities, held_out = (
        clips[list(BASIC_EMOTIONS)].to_numpy(float),
        clips["part"].eq("validation").to_numpy(),
    )
    regression = fit_as_published(features, intensities, held_out, schedule, checkpoint(clips, schedule))

    rng = np.random.default_rng(0)
    seconds = (
        paper.seconds_of(frames)
        if whole
        else np.array([random_second(frames, rng) for _ in range(_EC_DRAWS)])
        for frames, whole in zip(features, held_out, strict=True)
    )
    counts = np.where(held_out, [paper.count_seconds(len(frames)) for frames in features], _EC_DRAWS)
    schedules = [each.lasting(epochs) for each in _EC_AS_PUBLISHED]
    owners = np.repeat(np.arange(len(clips)), counts)
    return with_classifiers(regression, seconds, owners, intensities, held_out, schedules)


def _through_channels(clips: pd.DataFrame, epochs: int | None, taught: bool) -> Network:
    from demeanor.acoustics.kaldi84 import kaldi84
    from demeanor.training.emotion_classifiers import with_classifiers
    from demeanor.training.emotion_regression import PASSAGE_SECONDS, fit_to_teacher
    from demeanor.training.passages import leading_components, passages, stacked_on_disk

    log.info(
        "Pauses are taken out of each clip, as they are from a study's recordings. --as-published keeps them."
    )
    teacher, schedule = find_encoders(["tone"])[0] if taught else None, _ER.lasting(epochs)
    speakers = clips.groupby(["corpus", "part", speakers_of(clips)]).ngroup().to_numpy()
    cut = passages(ClipSpeech(clips), speakers, clips["emotion"], seconds=PASSAGE_SECONDS)
    # A frame lasts 15 ms longer than its step, so the last whole second needs that much more.
    features, states, sources = stacked_on_disk(
        (
            kaldi84(np.pad(each.altered, (0, 240), "reflect")).values.astype(np.float16),
            each.states(teacher),
            each.clips,
        )
        for each in cut
    )
    intensities, held_out = (
        clips[list(BASIC_EMOTIONS)].to_numpy(float),
        clips["part"].eq("validation").to_numpy(),
    )
    # One listener in ten is a faint intensity, but it is what decides that an emotion is present.
    intensities = np.where(clips[["voted"]], np.sqrt(intensities), intensities)
    regression = fit_to_teacher(
        features,
        intensities[sources],
        leading_components(states),
        held_out[sources[:, 0]],
        schedule,
        checkpoint(clips, schedule, teacher and teacher.fingerprint),
    )
    seconds = map(paper.seconds_of, features)
    return with_classifiers(regression, seconds, sources.ravel(), intensities, held_out, [_EC])


def detections(clips: pd.DataFrame, network: Network, *, pauses: bool = False) -> Floats:
    """EC's verdict on each clip, shape (clips, 6)."""
    chances = [paper.presence(frames, network) for frames in clip_features(clips, pauses=pauses)]
    owners = np.repeat(np.arange(len(clips)), list(map(len, chances)))
    return np.column_stack([paper.majority(column, owners) for column in np.concatenate(chances).T])


def clip_features(clips: pd.DataFrame, *, pauses: bool) -> list[Floats]:
    """Each clip's kaldi84, with the means pooled over its speaker's clips."""
    from demeanor.acoustics.kaldi84 import centre, uncentred

    features: dict[int, Floats] = {}
    for _, own in progress(clips.groupby([clips["corpus"], speakers_of(clips)]), "Computing features"):
        sounds: Iterable[Floats] = read_clips(own) if pauses else map(without_pauses, read_clips(own))
        frames = [uncentred(np.resize(sound, max(len(sound), _SHORTEST))) for sound in sounds]
        centre(frames)
        features |= {row: part.values.astype(np.float16) for row, part in zip(own.index, frames, strict=True)}
    return [features[row] for row in clips.index]
