"""Exact nearest neighbours among 50,000 × 64, against faiss and scikit-learn.

Gaussian noise is the worst case, as nothing in it can be pruned. The speech points are 10 ms
descriptors on their principal axes, each matched outside its own tenth of the sound.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from benchmarks.harness import Speech, call_cost, peer_module
from benchmarks.tables import Comparison
from demeanor.acoustics.lld420 import descriptors
from demeanor.core.arrays import Floats, Ints
from demeanor.models.nearest import nearest

COUNT, WIDTH = 50_000, 64


def run(speech: Sequence[Speech]) -> Iterator[Comparison]:
    queries, references = np.random.default_rng(0).standard_normal((2, COUNT, WIDTH), np.float32)
    nearest(queries[:1], references[:1])
    ours = call_cost(nearest, queries, references)
    for peer, search in PEERS.items():
        yield Comparison("Nearest neighbours", "Gaussian", peer, ours, call_cost(search, queries, references))
    points = PCA(WIDTH).fit_transform(scale(descriptors(speech[-1].samples).values[:COUNT].astype(float)))
    yield from across_groups("speech", points.astype(np.float32), np.arange(COUNT) * 10 // COUNT)


def across_groups(name: str, points: Floats, groups: Ints) -> Iterator[Comparison]:
    ours = call_cost(lambda: nearest(points, points, query_groups=groups, reference_groups=groups))
    for peer, search in PEERS.items():
        theirs = call_cost(
            lambda search: [search(points[groups == own], points[groups != own]) for own in set(groups)],
            search,
        )
        yield Comparison("Nearest neighbours, across groups", name, peer, ours, theirs)


def with_faiss(queries: Floats, references: Floats) -> object:
    return peer_module("faiss").knn(queries, references, 1)


def with_sklearn(queries: Floats, references: Floats) -> object:
    return NearestNeighbors(n_neighbors=1, algorithm="brute").fit(references).kneighbors(queries)


PEERS = {"faiss": with_faiss, "scikit-learn": with_sklearn}
