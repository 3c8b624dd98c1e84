"""The kinds of experiment. Each turns a trial into a table and a figure."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from demeanor.core.arrays import Floats, mean_of_known
from demeanor.core.emotions import BASIC_EMOTIONS
from demeanor.core.options import as_paths
from demeanor.models.neighbours import Neighbours
from demeanor.models.sequence import Recurrent
from demeanor.report import paper_figures
from demeanor.research.emotions import evaluation, paper, provenance
from demeanor.research.emotions.clips import labelled_clips, speakers_of
from demeanor.research.experiments import published
from demeanor.research.experiments.catalogue import Arm
from demeanor.research.experiments.published import MEAN
from demeanor.research.experiments.trial import Trial
from demeanor.stats import metrics
from demeanor.stats.mcnemar import mcnemar
from demeanor.stats.metrics import weighted_accuracy
from demeanor.stats.resampling import resampled_weights, with_interval

Outcome = tuple[pd.DataFrame, Figure]
_EACH_END = 5


def accuracy(trial: Trial) -> Outcome:
    """Weighted accuracy and correlation by arm and code, with McNemar's test against the first arm."""
    arms = trial.experiment.arms
    truth, first = trial.predictions(arms[0]).classes()
    # The paper's test takes every rating as independent.
    groups = np.broadcast_to(trial.study(arms[0]).groups[:, None], truth.shape)
    groups = np.arange(truth.size).reshape(truth.shape) if trial.as_published else groups
    rows = []
    for arm in arms:
        predictions = trial.predictions(arm)
        predicted, means = predictions.classes()[1], predictions.study.means
        fits = np.array([*map(metrics.correlation, predictions.scores.T, means.T)])
        columns = [*range(len(fits)), slice(None)]
        for at, (code, figures) in zip(columns, _accuracies(trial, arm).items(), strict=True):
            row = {"arm": arm.name, "code": code, **_percent("accuracy", figures), "r": np.mean(fits[at])}
            if arm != arms[0]:
                row["mcnemar_p"] = mcnemar(truth[:, at], first[:, at], predicted[:, at], groups[:, at])
            rows.append(row | (_speaker_probe(trial, arm) if code == MEAN else {}))
    table = _beside_published(pd.DataFrame(rows), {arm.name: arm.published for arm in arms})
    return table, paper_figures.intervals(table, "accuracy", "Weighted accuracy (%)", reference=50)


def uncertainty(trial: Trial) -> Outcome:
    """PUR over the first arm, per code, for the best recurrent arm and the best of the others.

    As in the paper, the best is picked on these same figures, which flatters it.
    """
    base, *others = trial.experiment.arms
    before, after = _accuracies(trial, base), {arm: _accuracies(trial, arm) for arm in others}
    rows, papers = [], {}
    for family, recurrent in (("best E-BP", True), ("best reduced context", False)):
        rivals = [arm for arm in others if isinstance(arm.recipe, Recurrent) == recurrent]
        for code in before:
            best = rivals[np.argmax([after[arm][code][0] for arm in rivals])]
            removed = metrics.uncertainty_reduction(before[code], after[best][code])
            figures = {"accuracy": 100 * after[best][code][0], "base_accuracy": 100 * before[code][0]}
            rows.append(
                {"arm": family, "code": code, "best": best.name, **_percent("pur", removed), **figures}
            )
        shares = pd.DataFrame([arm.published for arm in (base, *rivals)]) / 100
        removed = metrics.uncertainty_reduction(shares.iloc[0].to_numpy(), shares.iloc[1:].max().to_numpy())
        papers[family] = dict(zip(shares.columns, 100 * removed, strict=True))
    table = _beside_published(pd.DataFrame(rows), papers)
    return table, paper_figures.intervals(table, "pur", "PUR over B-BP (% of a bit)", reference=0)


def detection(trial: Trial) -> Outcome:
    """EC's weighted accuracy on an emotion corpus's held-out speakers."""
    network, heard = provenance.load("paper", trial.weights)
    clips = evaluation.held_out(labelled_clips(as_paths(trial.batch.sources)), heard)
    truth, found = evaluation.presence_of(clips), paper.detections(clips, network, pauses=trial.as_published)
    weights = resampled_weights(pd.factorize(speakers_of(clips))[0])
    figures = {
        emotion: weighted_accuracy(truth[:, index], found[:, index], weights)
        for index, emotion in enumerate(BASIC_EMOTIONS)
        if np.any(truth[:, index] == 1)
    }
    papers = {**published.EMOTIONS, "mean": np.mean(list(published.EMOTIONS.values()))}
    table = pd.DataFrame(
        {"arm": name, "code": "EC", **_percent("accuracy", each), "published": papers[name]}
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
    table = matrix.assign(
        closest_is_alike=matches.astype(bool), **matching, published=published.MATCHING_GENRES
    )
    return table.reset_index(), paper_figures.heat_map(matrix)


def _beside_published(table: pd.DataFrame, figures: Mapping[str, Mapping[str, float]]) -> pd.DataFrame:
    """With the paper's figure for each arm and code. Those of its codes that the study lacks get rows of their own."""
    spelling = {code.casefold(): code for code in table["code"]}
    papers = {(arm, spelling.get(code, code)): own[code] for arm, own in figures.items() for code in own}
    table = table.set_index(["arm", "code"])
    keys = list(dict.fromkeys([*table.index, *papers]))
    return table.reindex(keys).assign(published=[papers.get(key, np.nan) for key in keys]).reset_index()


def _accuracies(trial: Trial, arm: Arm) -> dict[str, Floats]:
    """For each code and their mean, the accuracy followed by its bootstrap resamples."""
    predictions = trial.predictions(arm)
    weights = resampled_weights(predictions.study.groups)
    truth, predicted = predictions.classes()
    figures = np.array([weighted_accuracy(*pair, weights) for pair in zip(truth.T, predicted.T, strict=True)])
    return dict(zip(predictions.study.names, figures, strict=True)) | {MEAN: mean_of_known(figures, axis=0)}


def _speaker_probe(trial: Trial, arm: Arm) -> dict[str, float]:
    """How well the first fold's space tells that fold's speakers apart."""
    from demeanor.models.similarity import identification

    recipe, study, held_out = trial.recipe(arm), trial.study(arm), trial.folds(arm) == 0
    if not isinstance(recipe, Neighbours):
        return {}
    space, subjects = recipe.space or recipe.learn_space(study[~held_out].subjects), study[held_out].subjects
    people, _ = pd.factorize(
        pd.Series([f"{g} {s.speaker}" for g, s in zip(study.groups[held_out], subjects, strict=True)])
    )
    window = 20 if recipe.encoder.endswith("20s") else 5
    found = identification([space(subject) for subject in subjects], people, overlap=window)
    return {"speaker_probe": 100 * found, "probe_chance": 100 / (people.max() + 1)}


def _ranked(ratings: Floats) -> np.ndarray:
    return np.argsort(ratings, kind="stable")[: np.sum(~np.isnan(ratings))]


def _percent(name: str, figures: Floats) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), with_interval(100 * figures), strict=True))
