"""Exact nearest-neighbour search, in memory proportional to the input.

Points are turned onto their principal axes, rounded to 16-bit integers and sorted into leaves of
near neighbours. A reference is ruled out by its leaf's bounding box, by its first few axes, or by
all of them, each time with room for the rounding. The few left are measured in float64.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from demeanor.acoustics.lanes import (
    LANES,
    add_pair_products,
    compiled,
    from_integers,
    full,
    if_less,
    least,
    load,
    minimum,
    store,
)
from demeanor.core.arrays import Floats, Ints
from demeanor.core.errors import StudyError
from demeanor.stats.pca import principal_axes

_LEAF = 256
_TILE = 4
_BOX_AXES = 12
_HEAD_VARIANCE = 0.75
_LONGEST = 32_000
# Squared lengths reach 2**32, where float32 is this coarse after a few operations.
_FLOAT_SLACK = 4096
_FAR = 1e30
_Tile = tuple[Any, Any, Any, Any]


class _Points(NamedTuple):
    """In leaf order, with the last point repeated to fill its leaf. `rows` are places in `exact`."""

    exact: Floats
    rows: Ints
    groups: Floats
    rounded: Ints
    half_squares: Floats
    """Half the squared length on the first axes and on all of them, shape (2, n)."""


def nearest(
    queries: Floats,
    references: Floats,
    *,
    query_groups: Ints | None = None,
    reference_groups: Ints | None = None,
) -> Ints:
    """The index of each query's Euclidean nearest reference. Ties go to the lowest index.

    Parameters
    ----------
    queries, references : finite values, shapes (n, d) and (m, d)
    query_groups, reference_groups : integers, shapes (n,) and (m,)
        If both are given, a query is matched only with references from other groups.
    """
    if (query_groups is None) != (reference_groups is None):
        raise ValueError("Give groups for both the queries and the references, or for neither.")
    if query_groups is None or reference_groups is None:
        query_groups, reference_groups = np.zeros(len(queries), int), np.ones(len(references), int)
    if (len(query_groups), len(reference_groups)) != (len(queries), len(references)):
        raise ValueError("Give one group for each query and one for each reference.")
    if not len(queries):
        return np.empty(0, np.int64)
    if not len(references) or (np.ptp(reference_groups) == 0 and reference_groups[0] in query_groups):
        raise StudyError("There is no other group to compare with.", "Add recordings of other people.")
    points = np.concatenate([queries, references], dtype=float)
    if not np.isfinite(points).all():
        raise StudyError("Some features are not finite numbers.", "Leave out the rows that have gaps.")

    groups = np.unique(np.r_[query_groups, reference_groups], return_inverse=True)[1]
    rounded, scale, head = _on_principal_axes(points)
    asked, known = (
        _arranged(points[part], groups[part], rounded[part], head, leaf)
        for part, leaf in ((slice(len(queries)), LANES), (slice(len(queries), None), _LEAF))
    )
    leaves = known.rounded[:, :_BOX_AXES].reshape(len(known.rows) // _LEAF, _LEAF, -1)
    boxes = np.stack([leaves.min(1), leaves.max(1)], axis=-1).astype(np.float32, order="C")
    found = np.empty(len(queries), np.int64)
    _search(asked, known, boxes, head // 2, scale, found)
    return found


def _on_principal_axes(points: Floats) -> tuple[Ints, float, int]:
    """The int16 coordinates, on a multiple of four axes; their scale; how many axes to try first."""
    centred = points - points.mean(0)
    variances, axes = principal_axes(centred)
    scale = _LONGEST / (math.sqrt(np.vecdot(centred, centred).max()) or 1)
    turned = centred @ np.pad(axes * scale, ((0, 0), (0, -len(axes) % 4)))
    head = int(np.searchsorted(variances.cumsum(), _HEAD_VARIANCE * variances.sum())) // 4 * 4 + 4
    return turned.round(out=turned).astype(np.int16), scale, head


def _arranged(exact: Floats, groups: Ints, rounded: Ints, head: int, leaf: int) -> _Points:
    """Halve the points along their widest axis again and again, as a k-d tree does."""
    rows = places = np.arange(len(exact))
    leading = rounded[:, :_BOX_AXES].T.astype(np.int32, order="C")
    for level in range((len(rows) - 1).bit_length(), leaf.bit_length() - 1, -1):
        starts, nodes = places[:: 1 << level], places >> level
        widths = np.maximum.reduceat(leading, starts, 1) - np.minimum.reduceat(leading, starts, 1)
        order = np.argsort((nodes << 16) + leading[widths.argmax(0)[nodes], places])
        rows, leading = rows[order], leading.take(order, axis=1)
    rows = np.pad(rows, (0, -len(rows) % leaf), "edge")
    rounded = rounded[rows]
    squares = [np.einsum("ij,ij->i", part, part, dtype=np.int32) for part in (rounded[:, :head], rounded)]
    return _Points(exact, rows, groups[rows].astype(np.float32), rounded, np.array(squares, np.float32) / 2)


@compiled
def _search(asked: _Points, known: _Points, boxes: Floats, head: int, scale: float, found: Ints) -> None:
    """Each lane holds one query. `reach` is half the square of the distance that is still of interest."""
    tiles = known.rounded.view(np.float32)
    gaps, margins = np.empty((len(boxes), LANES), np.float32), np.empty((_TILE, LANES), np.float32)
    for batch in range(0, len(asked.rows), LANES):
        query = asked.rounded[batch : batch + LANES].view(np.float32).T.copy()
        own = asked.half_squares[:, batch : batch + LANES].copy()
        best, reach = np.full(LANES, np.inf), np.full(LANES, _FAR, np.float32)
        for leaf in _leaves_by_gap(asked.rounded[batch : batch + LANES], boxes, gaps):
            if least(load(gaps, leaf * LANES) - load(reach, 0)) > 0:
                continue
            for tile in range(leaf * _LEAF, (leaf + 1) * _LEAF, _TILE):
                dots = _add_dots((full(0), full(0), full(0), full(0)), query, tiles, tile, 0, head)
                if _all_above(_scores(dots, known.half_squares, 0, tile), load(reach, 0) - load(own, 0)):
                    continue
                dots = _add_dots(dots, query, tiles, tile, head, len(query))
                scores, limit = _scores(dots, known.half_squares, 1, tile), load(reach, 0) - load(own, LANES)
                if _all_above(scores, limit):
                    continue
                for step, score in enumerate(scores):
                    apart = load(asked.groups, batch) - known.groups[tile + step]
                    store(margins, step * LANES, if_less(0, apart * apart, score - limit, _FAR))
                _measure(asked, known, batch, tile, margins, scale, best, reach, found)


@compiled
def _add_dots(dots: _Tile, query: Floats, pairs: Floats, tile: int, start: int, stop: int) -> _Tile:
    a, b, c, d = dots
    for quad in range(start // 2, stop // 2):
        for odd in range(2):
            values, at = load(query, (2 * quad + odd) * LANES), np.uint64(2 * quad + odd)
            a = add_pair_products(a, values, pairs[np.uint64(tile), at])
            b = add_pair_products(b, values, pairs[np.uint64(tile + 1), at])
            c = add_pair_products(c, values, pairs[np.uint64(tile + 2), at])
            d = add_pair_products(d, values, pairs[np.uint64(tile + 3), at])
    return a, b, c, d


@compiled
def _scores(dots: _Tile, half_squares: Floats, row: int, tile: int) -> _Tile:
    """Half the squared distance, less the part that depends on the query alone."""
    return (
        half_squares[row, np.uint64(tile)] - from_integers(dots[0]),
        half_squares[row, np.uint64(tile + 1)] - from_integers(dots[1]),
        half_squares[row, np.uint64(tile + 2)] - from_integers(dots[2]),
        half_squares[row, np.uint64(tile + 3)] - from_integers(dots[3]),
    )


@compiled
def _all_above(scores: _Tile, limit: Any) -> bool:
    return bool(least(minimum(minimum(scores[0], scores[1]), minimum(scores[2], scores[3])) - limit) > 0)


@compiled
def _leaves_by_gap(batch: Ints, boxes: Floats, gaps: Floats) -> Ints:
    """Fill `gaps` with half the squared distance from each query to each box. Near leaves come first."""
    coordinates = batch.T.copy().astype(np.float32)
    closest = np.empty(len(boxes), np.float32)
    for leaf in range(len(boxes)):
        gap = full(0)
        for axis in range(boxes.shape[1]):
            place = load(coordinates, axis * LANES)
            outside = minimum(minimum(place - boxes[leaf, axis, 0], boxes[leaf, axis, 1] - place), 0)
            gap += outside * outside
        store(gaps, leaf * LANES, gap / 2)
        closest[leaf] = least(gap)
    return np.argsort(closest)


@compiled
def _measure(
    asked: _Points,
    known: _Points,
    batch: int,
    tile: int,
    margins: Floats,
    scale: float,
    best: Floats,
    reach: Floats,
    found: Ints,
) -> None:
    """Settle, in float64, the pairs that the rounded distances left in doubt."""
    n_axes = asked.exact.shape[1]
    for step in range(_TILE):
        if least(load(margins, step * LANES)) > 0:
            continue
        for lane in range(LANES):
            query, reference = asked.rows[batch + lane], known.rows[tile + step]
            if margins[step, lane] > 0 or (best[lane] == 0 and reference > found[query]):
                continue
            square = 0.0
            for axis in range(n_axes):
                square += (asked.exact[query, axis] - known.exact[reference, axis]) ** 2
            if square < best[lane] or (square == best[lane] and reference < found[query]):
                best[lane], found[query] = square, reference
                # Rounding moves each of two points by half a step, at most, along each axis.
                reach[lane] = (math.sqrt(square) * scale + math.sqrt(n_axes + 1)) ** 2 / 2 + _FLOAT_SLACK
