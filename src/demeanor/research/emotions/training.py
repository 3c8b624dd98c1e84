"""Training an emotion network on corpora of labelled clips."""

from pathlib import Path
from typing import Any

import pandas as pd

from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import ModelError, StudyError
from demeanor.core.extras import require_torch
from demeanor.core.options import AnyPath, Paths, as_paths
from demeanor.io.outputs import check_writable, output_folder
from demeanor.research.emotions import provenance
from demeanor.research.emotions.clips import (
    calm_clips,
    labelled_clips,
    labels_of,
    readable,
)
from demeanor.research.emotions.paper import paper_network
from demeanor.research.emotions.tone import STARTS, tone_network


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
    calm : ordinary speech, which tone learns as neutral, and in which ER learns from tone
    calm_check : ordinary speech that is not trained on; half of its speakers set tone's lean toward neutral
    start : "shipped" fine-tunes the package's tone; "whisper" builds it afresh, which wants a GPU
    acted_only : take each clip's label alone, and ignore listeners' votes
    as_published : train ER and EC as the paper did: slowly, on whole clean clips, with no teacher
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
    calm_parts = {
        "calm": calm_clips(as_paths(calm)),
        "check": calm_clips(as_paths(calm_check), one_in=2),
    }
    if calm_check and not (calm_parts["check"]["part"] == "validation").any():
        raise StudyError("The calm check has only one speaker.", "Add recordings of other people.")
    others = [readable(part).assign(role=role) for role, part in calm_parts.items() if len(part)]
    clips = pd.concat([clips.assign(role="labelled"), *others], ignore_index=True)
    settings: dict[str, Any] = {"acted_only": acted_only, "epochs": epochs}
    if network == "paper":
        graph = paper_network(clips, epochs=epochs, as_published=as_published)
        settings["as_published"], speakers = as_published, provenance.used_speakers(clips)
    else:
        graph, bias = tone_network(clips, start, epochs)
        inherited = provenance.load("tone")[1] if start == "shipped" else {}
        settings |= {"start": start, "neutral_bias": bias}
        speakers = inherited | {
            corpus: sorted({*names, *inherited.get(corpus, ())})
            for corpus, names in provenance.used_speakers(clips).items()
        }
    with output_folder(Path(out), f"emotions-{network}") as draft:
        provenance.save(draft, network, graph, settings, speakers)
    return clips.groupby(["corpus", "part"], as_index=False).size().rename(columns={"size": "clips"})
