"""The kinds of experiment. Each turns a trial into a table and a figure."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from demeanor.core.arrays import Floats, mean_of_known
from demeanor.core.emotions import BASIC_EMOTIONS
from demeanor.core.options import as_paths
from demeanor.models.neighbours import Neighbours
from demeanor.models.sequence import Recurrent
from demeanor.report import paper_figures
from demeanor.research.emotions import evaluation, provenance
from demeanor.research.emotions.clips import labelled_clips, speakers_of
from demeanor.research.experiments.catalogue import Arm
from demeanor.research.experiments.trial import Trial
from demeanor.stats import metrics
from demeanor.stats.metrics import weighted_accuracy
from demeanor.stats.resampling import resampled_weights, with_interval

Outcome = tuple[pd.DataFrame, Figure]
MEAN = "mean of codes"
_EACH_END = 5


def accuracy(trial: Trial) -> Outcome:
    """Weighted accuracy by arm and code, with McNemar's test against the first arm."""
    arms = trial.experiment.arms
    truth, first = trial.predictions(arms[0]).classes()
    rows = []
    for arm in arms:
        predicted = trial.predictions(arm).classes()[1]
        for index, (code, figures) in enumerate(_accuracies(trial, arm).items()):
            row: dict[str, object] = {"arm": arm.name, "code": code, **_percent("accuracy", figures)}
            if code == MEAN:
                row |= {"published": arm.published, **_speaker_probe(trial, arm)}
            elif arm != arms[0]:
                row["mcnemar_p"] = metrics.mcnemar(truth[:, index], first[:, index], predicted[:, index])
            rows.append(row)
    table = pd.DataFrame(rows).astype({"published": float})
    return table, paper_figures.intervals(table, "accuracy", "Weighted accuracy (%)", reference=50)


def uncertainty(trial: Trial) -> Outcome:
    """PUR over the first arm, per code, for the best recurrent arm and the best of the others.

    As in the paper, the best is picked on these same figures, which flatters it.
    """
    base, *others = trial.experiment.arms
    before, after = _accuracies(trial, base), {arm: _accuracies(trial, arm) for arm in others}
    rows = []
    for code in before:
        for family, recurrent in (("best E-BP", True), ("best reduced context", False)):
            rivals = [arm for arm in others if isinstance(arm.recipe, Recurrent) == recurrent]
            best = rivals[np.argmax([after[arm][code][0] for arm in rivals])]
            removed = metrics.uncertainty_reduction(before[code], after[best][code])
            figures = {"accuracy": 100 * after[best][code][0], "base_accuracy": 100 * before[code][0]}
            published = np.nan
            if code == MEAN:
                paper = np.array([base.published, max(arm.published or 0 for arm in rivals)]) / 100
                published = 100 * float(metrics.uncertainty_reduction(paper[0], paper[1]))
            rows.append(
                {"arm": family, "code": code, "best": best.name, **_percent("pur", removed), **figures}
                | {"published": published}
            )
    table = pd.DataFrame(rows)
    return table, paper_figures.intervals(table, "pur", "PUR over B-BP (% of a bit)", reference=0)


def detection(trial: Trial) -> Outcome:
    """EC's weighted accuracy on an emotion corpus's held-out speakers."""
    network, heard = provenance.load("paper", trial.weights)
    clips = evaluation.held_out(labelled_clips(as_paths(trial.batch.sources)), heard)
    truth, found = evaluation.presence_of(clips), evaluation.detections(clips, network)
    weights = resampled_weights(pd.factorize(speakers_of(clips))[0])
    figures = {
        emotion: weighted_accuracy(truth[:, index], found[:, index], weights)
        for index, emotion in enumerate(BASIC_EMOTIONS)
        if np.any(truth[:, index] == 1)
    }
    published = {**trial.experiment.published, "mean": np.mean(list(trial.experiment.published.values()))}
    table = pd.DataFrame(
        {"arm": name, "code": "EC", **_percent("accuracy", each), "published": published[name]}
        for name, each in (figures | {"mean": np.mean(list(figures.values()), axis=0)}).items()
    )
    return table, paper_figures.intervals(table, "accuracy", "Weighted accuracy (%)", reference=50)


def timelines(trial: Trial) -> Outcome:
    """EC's decisions for the lowest and highest rated pair, on the first code, whose proportions are most alike."""
    study = trial.study(trial.experiment.arms[0])
    ranked = _ranked(study.means[:, 0])
    low, high = ranked[: max(len(ranked) // 5, 1)], ranked[-max(len(ranked) // 5, 1) :]
    shares = np.array([subject.frames("ec").values.mean(axis=0, dtype=float) for subject in study.subjects])
    gaps = np.abs(shares[low, None] - shares[high]).sum(axis=2)
    closest = np.unravel_index(gaps.argmin(), gaps.shape)
    parts = []
    for row in (low[closest[0]], high[closest[1]]):
        subject, frames = study.subjects[row], study.subjects[row].frames("ec")
        who = {"recording": subject.conversation.id, "speaker": subject.speaker, "code": study.names[0]}
        times = pd.DataFrame(who | {"rating": study.means[row, 0], "start": frames.start, "end": frames.end})
        parts.append(times.join(pd.DataFrame(frames.values.astype(int), columns=list(frames.columns))))
    return pd.concat(parts, ignore_index=True), paper_figures.presence(parts)


def similarity(trial: Trial) -> Outcome:
    """The similarity matrix of the five lowest and five highest rated, on the first code, one to a group."""
    from demeanor.models.similarity import nearest_shares

    (arm,) = trial.experiment.arms
    study = trial.study(arm)
    ranked, chosen, used = _ranked(study.means[:, 0]), {}, set()
    for end, order in [("low", ranked), ("high", ranked[::-1])] * _EACH_END:
        if (row := next((row for row in order if study.groups[row] not in used), None)) is not None:
            chosen[row] = end
            used.add(study.groups[row])
    rows = np.array(sorted(chosen, key=lambda row: study.means[row, 0]))
    subjects, ends = study[rows].subjects, np.array([chosen[row] for row in rows])
    shares = nearest_shares([s.frames(arm.recipe.encoders[0]).values for s in subjects], study.groups[rows])
    names = [f"{end}: {s.conversation.id} {s.speaker}" for end, s in zip(ends, subjects, strict=True)]
    matrix = pd.DataFrame(shares, index=pd.Index(names, name="subject"), columns=names)
    matches = (ends[shares.argmax(axis=1)] == ends).astype(float)
    matching = _percent("matching", resampled_weights(rows) @ matches / len(rows))
    table = matrix.assign(closest_is_alike=matches.astype(bool), **matching, published=arm.published)
    return table.reset_index(), paper_figures.heat_map(matrix)


def _accuracies(trial: Trial, arm: Arm) -> dict[str, Floats]:
    """For each code and their mean, the accuracy followed by its bootstrap resamples."""
    predictions = trial.predictions(arm)
    weights = resampled_weights(predictions.study.groups)
    truth, predicted = predictions.classes()
    figures = np.array([weighted_accuracy(*pair, weights) for pair in zip(truth.T, predicted.T, strict=True)])
    return dict(zip(predictions.study.names, figures, strict=True)) | {MEAN: mean_of_known(figures, axis=0)}


def _speaker_probe(trial: Trial, arm: Arm) -> dict[str, float]:
    """How well a space learned without the first fold tells that fold's speakers apart."""
    from demeanor.models.similarity import identification

    recipe, study, held_out = trial.recipe(arm), trial.study(arm), trial.folds(arm) == 0
    if not isinstance(recipe, Neighbours):
        return {}
    space, subjects = recipe.fit(study[~held_out]).space, study[held_out].subjects
    people, _ = pd.factorize(
        pd.Series([f"{g} {s.speaker}" for g, s in zip(study.groups[held_out], subjects, strict=True)])
    )
    window = int(recipe.encoder.rpartition("-")[2].removesuffix("s"))
    found = identification([space(subject) for subject in subjects], people, overlap=window)
    return {"speaker_probe": 100 * found, "probe_chance": 100 / (people.max() + 1)}


def _ranked(ratings: Floats) -> np.ndarray:
    return np.argsort(ratings, kind="stable")[: np.sum(~np.isnan(ratings))]


def _percent(name: str, figures: Floats) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), with_interval(100 * figures), strict=True))
