"""Testing emotion networks on speakers whom they were not trained on."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from demeanor.acoustics.channels import band_pass, mix, noise
from demeanor.core.arrays import Floats
from demeanor.core.emotions import BASIC_EMOTIONS, EMOTIONS
from demeanor.core.errors import StudyError
from demeanor.core.options import AnyPath, Paths, as_paths
from demeanor.core.progress import progress
from demeanor.encoders import tone
from demeanor.encoders.encoder import Encoder, find_encoders
from demeanor.encoders.speech import Speech
from demeanor.io.exports import write_table
from demeanor.io.networks import Network
from demeanor.io.outputs import output_folder
from demeanor.research.emotions import provenance
from demeanor.research.emotions.clips import (
    calm_clips,
    calm_speech,
    labelled_clips,
    read_clips,
    readable,
    speakers_of,
)
from demeanor.research.emotions.paper import detections
from demeanor.speakers.activity import detect_activity
from demeanor.stats.metrics import calibration_error, weighted_accuracy
from demeanor.training.augment import through_mp3

Row = dict[str, object]
_COLUMNS = ["network", "corpus", "clips", "n", "measure", "mean", *EMOTIONS]


def evaluate(
    corpora: Paths,
    *,
    out: AnyPath | None = None,
    network: str | None = None,
    calm: Paths | None = None,
    conditions: bool = False,
    weights: Paths | None = None,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Figures in percent, by network and corpus; docs/model-card.md defines each measure.

    A corpus with a validation or test split is tested on its last. No speaker who was trained on is tested.

    Parameters
    ----------
    network : "tone" or "paper". By default, each that `weights` or the package holds.
    calm : ordinary speech, in which tone should hear mostly neutral
    conditions : also test tone with gain, a telephone band, MP3 and noise
    """
    rows: list[Row] = []
    names = provenance.held_in(as_paths(weights), network)
    with threadpool_limits(jobs):
        for name in names:
            graph, used = provenance.load(name, as_paths(weights))
            (encoder,) = find_encoders(["tone"], as_paths(weights))
            for path in as_paths(corpora):
                clips = held_out(labelled_clips([path]), used)
                found = (
                    _tone_rows(clips, encoder, conditions) if name == "tone" else _paper_rows(clips, graph)
                )
                rows += [{"network": name, "corpus": clips["corpus"].iloc[0], **row} for row in found]
            for path in as_paths(calm) if name == "tone" else ():
                clips = held_out(calm_clips([path], one_in=None), used)
                found = _calm_rows(clips, encoder)
                rows += [{"network": name, "corpus": clips["corpus"].iloc[0], **row} for row in found]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table[["mean", *EMOTIONS]] = (100 * table[["mean", *EMOTIONS]].astype(float)).round(1)
    if out is not None:
        with output_folder(Path(out), "emotions-evaluate") as draft:
            write_table(table, draft / "emotions.csv")
    return table


def held_out(clips: pd.DataFrame, used_speakers: dict[str, list[str]]) -> pd.DataFrame:
    corpus = clips["corpus"].iloc[0]
    if (clips["part"] == "test").any():
        clips = clips[clips["part"] == "test"]
    # MELD's own test split shares its main speakers with training, and is taken as it is.
    if not (clips["split"] == "test").all():
        clips = clips[~speakers_of(clips).isin(used_speakers.get(corpus, []))]
    if clips.empty:
        raise StudyError(
            f"Every speaker of {corpus} was used in making this network.", "Test it on another corpus."
        )
    return readable(clips)


def presence_of(clips: pd.DataFrame) -> Floats:
    """The paper's truth, shape (clips, 6): 1 for any intensity above zero, NaN if unknown."""
    return np.asarray(np.sign(clips[list(BASIC_EMOTIONS)].to_numpy(float)))


def _paper_rows(clips: pd.DataFrame, network: Network) -> Iterator[Row]:
    found, present = detections(clips, network), presence_of(clips)
    truths = {"weighted accuracy": present}
    if clips["voted"].any() and clips["emotion"].isin(EMOTIONS).all():
        truths["weighted accuracy, by label"] = (
            clips[["emotion"]].to_numpy() == BASIC_EMOTIONS
        ) + 0 * present
    for measure, truth in truths.items():
        figures = {
            emotion: float(weighted_accuracy(truth[:, index], found[:, index]))
            for index, emotion in enumerate(BASIC_EMOTIONS)
            if np.any(truth[:, index] == 1)
        }
        yield _row("all", len(clips), measure, figures)


def _tone_rows(clips: pd.DataFrame, encoder: Encoder, conditions: bool) -> Iterator[Row]:
    def hear(change: Callable[[Floats], Floats] = np.asarray) -> Floats:
        """As `analyze --speakers 1` would."""
        sounds = progress(map(change, read_clips(clips)), "Listening", len(clips))
        return np.array(
            [tone.overall(encoder(Speech(each, detect_activity(each).speech))) for each in sounds]
        )

    probabilities = hear()
    yield _recalls("all", clips, probabilities)
    if (voted := clips["voted"].to_numpy() & ~np.isnan(probabilities[:, 0])).any():
        votes = clips.loc[voted, list(EMOTIONS)].to_numpy(float)
        offered = probabilities[voted] * ~np.isnan(votes)
        error = calibration_error(offered / offered.sum(axis=1, keepdims=True), np.nan_to_num(votes))
        yield {"clips": "all", "n": voted.sum(), "measure": "calibration error", "mean": error}
    for name, labels in clips.filter(["sex", "age", "race"]).items():
        bands = (
            pd.cut(labels, [0, 29, 49, 120], labels=["under 30", "30-49", "50 and over"])
            if name == "age"
            else labels
        )
        for label, rows in clips.groupby(bands, observed=True).indices.items():
            yield _recalls(f"{name}: {label}", clips.iloc[rows], probabilities[rows])
    for condition, change in _conditions().items() if conditions else ():
        changed = hear(change)
        yield _recalls(condition, clips, changed)
        moved = np.mean(changed.argmax(axis=1) != probabilities.argmax(axis=1))
        yield {"clips": condition, "n": len(clips), "measure": "leading class changed", "mean": moved}


def _recalls(subset: str, clips: pd.DataFrame, probabilities: Floats) -> Row:
    """Taking the likeliest of the corpus's own classes. A clip in which no speech was found counts as wrong."""
    offered = clips[list(EMOTIONS)].notna().any().to_numpy()
    named = np.array(EMOTIONS)[np.where(offered, probabilities, -1).argmax(axis=1)]
    right = (clips["emotion"] == named) & ~np.isnan(probabilities[:, 0])
    return _row(
        subset, len(clips), "recall", right.groupby(clips["emotion"]).mean().filter(EMOTIONS).to_dict()
    )


def _calm_rows(clips: pd.DataFrame, encoder: Encoder) -> Iterator[Row]:
    seconds = np.concatenate([encoder(speech).values[:, tone.PROBABILITIES] for speech in calm_speech(clips)])
    led = np.eye(len(EMOTIONS))[seconds.argmax(axis=1)]
    for measure, values in {"seconds led": led, "mean probability": seconds.astype(float)}.items():
        yield {
            "clips": "calm",
            "n": len(seconds),
            "measure": measure,
            **dict(zip(EMOTIONS, values.mean(axis=0), strict=True)),
        }


def _conditions() -> dict[str, Callable[[Floats], Floats]]:
    rng = np.random.default_rng(0)
    return {
        "20 dB quieter, 16-bit": lambda samples: np.round(samples * 0.1 * 2**15) / 2**15,
        "20 dB louder": lambda samples: samples * 10,
        "telephone band": partial(band_pass, low=300, high=3400),
        "MP3 at 32 kbit/s": partial(through_mp3, bit_rate=32_000),
        "white noise at 10 dB": lambda samples: mix(samples, noise(len(samples), rng), snr_db=10),
    }


def _row(subset: str, n: int, measure: str, figures: dict[object, float] | dict[str, float]) -> Row:
    named = {str(emotion): value for emotion, value in figures.items()}
    return {"clips": subset, "n": n, "measure": measure, "mean": np.mean(list(named.values())), **named}
