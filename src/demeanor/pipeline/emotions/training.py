"""Training an emotion network on corpora of labelled clips."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.emotions import BASIC_EMOTIONS, EMOTIONS
from demeanor.core.errors import ModelError
from demeanor.core.schedule import Schedule
from demeanor.core.signal import RATE
from demeanor.io.networks import Download, Network
from demeanor.io.outputs import check_writable, output_folder
from demeanor.pipeline.batch import AnyPath, Paths, as_paths
from demeanor.pipeline.cache import Cache
from demeanor.pipeline.emotions import calibration, provenance
from demeanor.pipeline.emotions.clips import ClipSpeech, calm_clips, clip_features, labelled_clips
from demeanor.pipeline.extras import require_torch

WHISPER = Download(
    "openai/whisper-tiny",
    "model.safetensors",
    "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
)
_WHISPER_LAYERS = 2
_TONE_SCHEDULES = {
    "whisper": Schedule(epochs=16, rate=2e-4, batch=24, decay=1.2, weight_decay=0.05, warmup_steps=20),
    "shipped": Schedule(epochs=6, rate=5e-5, batch=24, decay=1.2, weight_decay=0.05, warmup_steps=20),
}
_VOTES_SHARE, _SMOOTHING, _CALM_SHARE, _CHANNEL_SHARE = 0.3, 0.05, 0.08, 0.6
_ER_SCHEDULE = Schedule(epochs=12, rate=1.5e-3, batch=64, weight_decay=0.1)
# The paper gives no number of epochs, and keeps the best on its validation set.
_ER_AS_PUBLISHED = Schedule(epochs=300, rate=1e-5, batch=16, decay=0)
_SPEEDS = (0.9, 0.95, 1.05, 1.1)


def train(
    corpora: Paths,
    *,
    out: AnyPath,
    network: str = "tone",
    calm: Paths | None = None,
    calm_check: Paths | None = None,
    start: str = "shipped",
    acted_only: bool = False,
    epochs: int | None = None,
    as_published: bool = False,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Write a folder for `weights=`, and return how many clips of each corpus played each part.

    Parameters
    ----------
    network : "tone", the default encoder, or "paper", the first paper's ER and EC
    calm : ordinary speech, which tone learns as neutral
    calm_check : ordinary speech that is not trained on; half of its speakers set tone's lean toward neutral
    start : "shipped" fine-tunes the package's tone; "whisper" builds it afresh
    acted_only : take each clip's label alone, and ignore listeners' votes
    as_published : train ER and EC with the paper's slow schedule, and no changes of speed
    """
    provenance.check_network(network)
    if start not in _TONE_SCHEDULES:
        raise ModelError(f"Training cannot start from {start!r}.", f"Choose {' or '.join(_TONE_SCHEDULES)}.")
    check_writable(Path(out))
    require_torch(jobs)
    clips = labelled_clips(as_paths(corpora))
    if acted_only:
        clips[list(EMOTIONS)], clips["voted"] = _labels(clips), False
    settings: dict[str, Any] = {"acted_only": acted_only, "epochs": epochs}
    if network == "paper":
        graph = paper_network(clips, epochs=epochs, as_published=as_published)
        settings["as_published"], speakers = as_published, provenance.used_speakers(clips)
    else:
        parts = {
            "labelled": clips,
            "calm": calm_clips(as_paths(calm)),
            "check": calm_clips(as_paths(calm_check), one_in=2),
        }
        clips = pd.concat(
            [part.assign(role=role) for role, part in parts.items() if len(part)], ignore_index=True
        )
        graph, calibrated = _tone_network(clips, start, epochs)
        inherited = provenance.load("tone")[1] if start == "shipped" else {}
        settings |= {"start": start, **calibrated}
        speakers = inherited | {
            corpus: sorted({*names, *inherited.get(corpus, ())})
            for corpus, names in provenance.used_speakers(clips).items()
        }
    with output_folder(Path(out), f"emotions-{network}") as draft:
        provenance.save(draft, network, graph, settings, speakers)
    return clips.groupby(["corpus", "part"], as_index=False).size().rename(columns={"size": "clips"})


def paper_network(clips: pd.DataFrame, *, epochs: int | None = None, as_published: bool = False) -> Network:
    from demeanor.training.augment import change_speed
    from demeanor.training.paper_emotions import train_paper_networks

    schedule = _lasting(_ER_AS_PUBLISHED if as_published else _ER_SCHEDULE, epochs)
    clips = clips[clips["part"] != "reporting"].reset_index(drop=True)
    # Votes are better labels than acting, so where there are any, those clips are the ones repeated.
    repeated = np.flatnonzero((clips["part"] == "training") & (clips["voted"] == clips["voted"].any()))
    speech = ClipSpeech(clips)
    features, rows = clip_features(clips, speech), list(range(len(clips)))
    # Each speed passes for another speaker, with means of their own.
    for speed in () if as_published else _SPEEDS:
        features += clip_features(clips.iloc[repeated], speech, partial(change_speed, factor=speed))
        rows += repeated.tolist()
    intensities = clips[list(BASIC_EMOTIONS)].to_numpy(float)
    # One listener in ten is a faint intensity, but it is what decides that an emotion is present.
    intensities = np.where(clips[["voted"]] & (not as_published), np.sqrt(intensities), intensities)
    return train_paper_networks(
        features,
        intensities[rows],
        (clips["part"] == "choosing").to_numpy()[rows],
        schedule,
        as_published=as_published,
        checkpoint=_checkpoint(clips, schedule),
    )


def _tone_network(clips: pd.DataFrame, start: str, epochs: int | None) -> tuple[Network, dict[str, float]]:
    from demeanor.training.export import read_weights
    from demeanor.training.tone import Examples, export_tone, fit_tone
    from demeanor.training.whisper_networks import ToneNetwork

    if start == "whisper":
        network = ToneNetwork(_WHISPER_LAYERS).load_whisper(WHISPER.require())
    else:
        network = ToneNetwork.from_exported(read_weights(provenance.load("tone")[0]))
    schedule, training = _lasting(_TONE_SCHEDULES[start], epochs), clips[clips["part"] == "training"]
    speech = ClipSpeech(training)
    seconds, is_calm = np.array(list(map(len, speech))) / RATE, (training["role"] == "calm").to_numpy()
    draws, calm_seconds = np.clip(seconds / 2.5, 1, 2) * ~is_calm, np.minimum(seconds, 12) * is_calm
    draws += _CALM_SHARE * draws.sum() * calm_seconds / max(calm_seconds.sum(), 1)
    fit_tone(
        network,
        Examples(speech, _targets(training), draws),
        schedule,
        channel_share=_CHANNEL_SHARE,
        checkpoint=_checkpoint(training, schedule, start),
    )
    choosing = clips[clips["part"] == "choosing"]
    bias = calibration.neutral_bias(choosing[choosing["role"] == "check"], export_tone(network))
    heat = calibration.temperature(choosing[choosing["voted"]], export_tone(network, neutral_bias=bias))
    settings = {"neutral_bias": bias, "temperature": heat}
    return export_tone(network, **settings), settings


def _labels(clips: pd.DataFrame) -> Floats:
    """1 for each clip's label and 0 for its corpus's other classes; the intensities, if it has no label."""
    intensities, named = clips[list(EMOTIONS)].to_numpy(float), clips[["emotion"]].to_numpy() == EMOTIONS
    return np.where(named.any(axis=1, keepdims=True), named + 0 * intensities, intensities)


def _targets(clips: pd.DataFrame) -> Floats:
    """The label, softened by the listeners' votes, as a distribution over the corpus's classes."""
    mixed = (1 - _VOTES_SHARE) * _labels(clips) + _VOTES_SHARE * clips[list(EMOTIONS)].to_numpy(float) + 1e-6
    known = np.sum(~np.isnan(mixed), axis=1, keepdims=True)
    return np.asarray((1 - _SMOOTHING) * mixed / np.nansum(mixed, axis=1, keepdims=True) + _SMOOTHING / known)


def _lasting(schedule: Schedule, epochs: int | None) -> Schedule:
    return schedule if epochs is None else replace(schedule, epochs=epochs)


def _checkpoint(clips: pd.DataFrame, *settings: object) -> Path:
    return Cache.open().checkpoint(clips[["path", "start", "part", *EMOTIONS]].to_csv(index=False), *settings)
