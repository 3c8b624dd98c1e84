"""The second paper's recipe: each window takes the rating of the nearest rated windows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.citations import SECOND_PAPER
from demeanor.core.stored import Stored
from demeanor.core.subject import Subject
from demeanor.io.networks import Network
from demeanor.models.recipe import Model, Recipe
from demeanor.stats.pca import principal_axes
from demeanor.study.study import Study

Projection = Literal["scaled", "pca", "autoencoder", "manifold", "manifold-per-speaker", "manifold-contrast"]
_TARGETS: dict[Projection, Literal["itself", "contrast"]] = {
    "autoencoder": "itself",
    "manifold-contrast": "contrast",
}
_COMPONENTS = 64


@dataclass(frozen=True, eq=False)
class Space(Stored, kind="space"):
    """Where windows are compared: an encoder's own output, or a projection of it that a fold learned."""

    encoder: str
    network: Network | None = None
    centre: Floats | None = None
    axes: Floats | None = None

    def __call__(self, subject: Subject) -> Floats:
        rows = subject.frames(self.encoder).values.astype(np.float32)
        if self.network and len(rows):
            return self.network(rows)[0]
        return rows if self.centre is None or self.axes is None else (rows - self.centre) @ self.axes


@dataclass(frozen=True, eq=False)
class NeighbourModel(Model, kind="neighbours"):
    """`labels` is (references, codes), NaN where a reference does not vote on a code.

    The references are dealt into as many hands as there are `votes`, and the nearest of each hand votes.
    That spreads the votes as the k nearest would, for the cost of finding one.
    """

    space: Space
    references: Floats
    labels: Floats
    votes: int = 1

    @property
    def encoders(self) -> tuple[str, ...]:
        return (self.space.encoder,)

    def predict(self, subjects: Sequence[Subject]) -> Floats:
        """The mean of the windows' votes: for two classes, the share for the high one. A tie counts as low."""
        from demeanor.models.nearest import nearest

        windows = [self.space(subject) for subject in subjects]
        owners = np.repeat(np.arange(len(subjects)), list(map(len, windows)))
        queries = np.concatenate([self.references[:0], *filter(len, windows)])
        scores = np.full((len(subjects), self.labels.shape[1]), np.nan)
        for code, labels in enumerate(self.labels.T):
            if len(voters := np.flatnonzero(~np.isnan(labels))):
                hands = [voters[first :: self.votes] for first in range(min(self.votes, len(voters)))]
                votes = np.mean(
                    [labels[hand][nearest(queries, self.references[hand])] for hand in hands], axis=0
                )
                counts = np.bincount(owners, minlength=len(subjects))
                means = np.bincount(owners, votes, len(subjects)) / counts.clip(1)
                scores[:, code] = np.where(counts, means, labels[voters].mean())
        return scores


@dataclass(frozen=True)
class Neighbours(Recipe):
    """`projection` is learned from the training windows, unless the `space` is given.

    `balanced` gives low and high ratings as many references each.
    """

    encoder: str = "manifold-5s"
    projection: Projection | None = None
    size: Literal["small", "large"] = "small"
    balanced: bool = True
    votes: int = 20
    space: Space | None = field(default=None, repr=False)
    description = "the votes of each window's nearest rated windows"
    citation = SECOND_PAPER

    @property
    def encoders(self) -> tuple[str, ...]:
        return (self.encoder,)

    @property
    def trains_networks(self) -> bool:
        return self.projection not in (None, "scaled", "pca")

    def as_published(self) -> "Neighbours":
        return replace(self, balanced=False, votes=1)

    def fit(self, study: Study) -> NeighbourModel:
        space = self.space or self.learn_space(study.subjects)
        windows = [space(subject) for subject in study.subjects]
        labels = np.repeat(study.means, list(map(len, windows)), axis=0)
        for column, binary in zip(labels.T, study.binary, strict=True) if self.balanced else ():
            rated = ~np.isnan(column)
            high = column > (0.5 if binary else np.median(column[rated]) if rated.any() else 0)
            column[_surplus(rated & high, rated & ~high, study.seed)] = np.nan
        return NeighbourModel(
            space, np.concatenate([rows for rows in windows if len(rows)]), labels, self.votes
        )

    def learn_space(self, subjects: Sequence[Subject]) -> Space:
        if self.projection is None:
            return Space(self.encoder)
        sequences = list(map(Space(self.encoder), subjects))
        if self.trains_networks:
            from demeanor.training.manifold import train_manifold

            network = train_manifold(
                sequences,
                size=self.size,
                per_speaker=self.projection == "manifold-per-speaker",
                target=_TARGETS.get(self.projection, "neighbours"),
            )
            return Space(self.encoder, network)
        rows = np.concatenate([rows for rows in sequences if len(rows)])
        axes = np.diag(1 / (rows.std(axis=0) + 1e-6))
        if self.projection == "pca":
            axes = axes @ principal_axes((rows - rows.mean(axis=0)) @ axes)[1][:, :_COMPONENTS]
        return Space(self.encoder, centre=rows.mean(axis=0), axes=axes.astype(np.float32))


def _surplus(first: Bools, second: Bools, seed: int) -> Ints:
    """A random choice of the larger class's windows, without which the classes are equal. None if one is empty."""
    fewer, more = sorted([np.flatnonzero(first), np.flatnonzero(second)], key=len)
    return np.random.default_rng(seed).permutation(more)[len(fewer) or len(more) :]
