"""Training an emotion network on corpora of labelled clips."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from demeanor.core.emotions import BASIC_EMOTIONS, EMOTIONS
from demeanor.core.errors import ModelError, StudyError
from demeanor.core.extras import require_torch
from demeanor.core.options import AnyPath, Paths, as_paths
from demeanor.core.schedule import Schedule
from demeanor.io.networks import Network
from demeanor.io.outputs import check_writable, output_folder
from demeanor.research.emotions import provenance
from demeanor.research.emotions.clips import (
    ClipSpeech,
    calm_clips,
    checkpoint,
    clip_features,
    labelled_clips,
    labels_of,
    readable,
)
from demeanor.research.emotions.tone import STARTS, tone_network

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
    start : "shipped" fine-tunes the package's tone; "whisper" builds it afresh, which wants a GPU
    acted_only : take each clip's label alone, and ignore listeners' votes
    as_published : train ER and EC with the paper's slow schedule, and no changes of speed
    """
    provenance.check_network(network)
    if start not in STARTS:
        raise ModelError(f"Training cannot start from {start!r}.", f"Choose {' or '.join(STARTS)}.")
    if network == "tone" and (as_published or epochs == 0):
        raise ModelError("tone has no published schedule, and needs an epoch.", "Add `--network paper`.")
    check_writable(Path(out))
    require_torch(jobs)
    clips = readable(labelled_clips(as_paths(corpora)))
    if (clips.loc[clips["part"] == "training", list(EMOTIONS)] > 0).any().sum() < 2:
        raise StudyError(
            "There is nothing to learn: the training clips must show at least two emotions.",
            "Check the labels, and that some clips are in the train split or in none.",
        )
    if acted_only:
        clips[list(EMOTIONS)], clips["voted"] = labels_of(clips), False
    settings: dict[str, Any] = {"acted_only": acted_only, "epochs": epochs}
    if network == "paper":
        graph = paper_network(clips, epochs=epochs, as_published=as_published)
        settings["as_published"], speakers = as_published, provenance.used_speakers(clips)
    else:
        calm_parts = {
            "calm": calm_clips(as_paths(calm)),
            "check": calm_clips(as_paths(calm_check), one_in=2),
        }
        if calm_check and not (calm_parts["check"]["part"] == "validation").any():
            raise StudyError("The calm check has only one speaker.", "Add recordings of other people.")
        others = [readable(part).assign(role=role) for role, part in calm_parts.items() if len(part)]
        clips = pd.concat([clips.assign(role="labelled"), *others], ignore_index=True)
        graph, calibrated = tone_network(clips, start, epochs)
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

    schedule = (_ER_AS_PUBLISHED if as_published else _ER_SCHEDULE).lasting(epochs)
    clips = clips[clips["part"] != "test"].reset_index(drop=True)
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
        (clips["part"] == "validation").to_numpy()[rows],
        schedule,
        as_published=as_published,
        checkpoint=checkpoint(clips, schedule),
    )
