"""`demeanor suggest`: the unrated recordings most worth rating next."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd

from demeanor.core.arrays import Bools, Floats
from demeanor.core.command import command
from demeanor.core.conversation import Status
from demeanor.core.options import AnyTable, Paths, StudyOptions
from demeanor.core.subject import Subject
from demeanor.encoders.encoder import find_encoders
from demeanor.listening.batch import Batch
from demeanor.models.familiarity import SOUND
from demeanor.report.results import Results, problem_table
from demeanor.stats.pca import principal_axes
from demeanor.study.reviews import read_reviews
from demeanor.study.sheet import Sheet

_COMPONENTS = 64
# The coders' noise, beside features with a total variance of 1.
_NOISE = 0.3


@dataclass(frozen=True, eq=False)
class Suggestions(Results):
    suggestions: pd.DataFrame
    """rank, recording, and `gain`: the share of today's uncertainty that rating it would remove."""


@command
def suggest(
    recordings: Paths,
    ratings: "AnyTable | None" = None,
    *,
    count: int = 10,
    **options: Unpack[StudyOptions],
) -> Suggestions:
    """Choose, one at a time, the recording that would most reduce a ridge model's uncertainty about the rest.

    That favours recordings unlike the rated ones but like many unrated ones. With no ratings, it picks a start.
    """
    batch = Batch(recordings, options)
    rows = None if ratings is None else Sheet(ratings, options).read(batch.ids).rows
    rated = set() if rows is None else set(rows.dropna(subset="value")["recording"])
    rated |= set(read_reviews(batch)["recording"])
    conversations, problems = batch.listen(find_encoders(SOUND.encoders))
    subjects = [
        Subject(c, name) for c in conversations for name, v in c.voices.items() if v.status == Status.OK
    ]
    ids = np.array([subject.conversation.id for subject in subjects], str)
    chosen = (
        _most_informative(_components(SOUND.table(subjects)), ids, np.isin(ids, list(rated)), count)
        if subjects
        else []
    )
    table = pd.DataFrame(
        [(rank, *row) for rank, row in enumerate(chosen, 1)], columns=["rank", "recording", "gain"]
    )
    return Suggestions(problem_table(problems), table.round(4))


def _components(sounds: Floats) -> Floats:
    scaled = np.nan_to_num((sounds - np.nanmean(sounds, axis=0)) / (np.nanstd(sounds, axis=0) + 1e-6))
    return np.asarray(scaled @ principal_axes(scaled, _COMPONENTS)[1] / np.sqrt(scaled.shape[1]), float)


def _most_informative(points: Floats, ids: np.ndarray, rated: Bools, count: int) -> list[tuple[str, float]]:
    rated, unrated = rated.copy(), points[~rated].T @ points[~rated]
    names, owners = np.unique(ids, return_inverse=True)

    def uncertainty() -> Floats:
        """The posterior covariance of a Bayesian ridge model's weights."""
        return np.linalg.inv(np.eye(points.shape[1]) + points[rated].T @ points[rated] / _NOISE)

    today = np.sum(uncertainty() * unrated) + 1e-12
    chosen: list[tuple[str, float]] = []
    while len(chosen) < count and not rated.all():
        leverage = points @ uncertainty()
        gains = np.sum(leverage @ unrated * leverage, axis=1) / (_NOISE + np.sum(leverage * points, axis=1))
        totals = np.bincount(owners, np.where(rated, -np.inf, gains))
        chosen.append((str(names[totals.argmax()]), float(totals.max() / today)))
        rated |= owners == totals.argmax()
    return chosen
