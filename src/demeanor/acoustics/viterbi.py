"""The cheapest path through ordered states, where a jump of d states costs d squared.

Reaching state i from j costs (cost[j] + j²) − 2ij + i². The bracket is called j's height, so that
each candidate takes one multiply-add.
"""

import numpy as np

from demeanor.acoustics.lanes import LANES, compiled, full, if_less, least, load, minimum, store
from demeanor.core.arrays import Floats, Ints

GROUP = 2 * LANES
"""A row of costs is a whole number of groups, 15 at most. Spare states cost `NEVER`."""
NEVER = 1e30
_STATES = np.arange(GROUP * LANES, dtype=np.float32)


@compiled
def accumulate(costs: Floats, before: Floats) -> None:
    """Turn each state's own cost, shape (n_frames, n_states), into that of the best path to it, in place.

    `before` is the row ahead of the first. A higher state never has a lower best predecessor. So
    one search for the states on the borders of the groups leaves few candidates for each group.
    """
    n_states = costs.shape[1]
    heights, borders = np.empty(n_states, np.float32), np.empty(LANES, np.float32)
    previous, floor = before, _lowest(before)
    for frame in range(len(costs)):
        for at in range(0, n_states, LANES):
            store(heights, at, load(previous, at) - floor + load(_STATES, at) * load(_STATES, at))

        best, source, slope = full(NEVER), full(0), load(_STATES, 0) * (-2 * GROUP)
        for state in _between(_predecessor(previous, 0), _predecessor(previous, n_states)):
            cost = slope * _STATES[state] + heights[state]
            source = if_less(cost, best, _STATES[state], source)
            best = minimum(cost, best)
        store(borders, 0, source)

        previous, lowest = costs[frame], full(NEVER)
        for group in range(n_states // GROUP):
            at = group * GROUP
            low, high = load(_STATES, at), load(_STATES, at + LANES)
            best_low = best_high = full(NEVER)
            for state in _between(borders[group], borders[group + 1]):
                best_low = minimum(low * -2 * _STATES[state] + heights[state], best_low)
                best_high = minimum(high * -2 * _STATES[state] + heights[state], best_high)
            best_low = best_low + low * low + load(previous, at)
            best_high = best_high + high * high + load(previous, at + LANES)
            store(previous, at, best_low)
            store(previous, at + LANES, best_high)
            lowest = minimum(minimum(best_low, best_high), lowest)
        floor = least(lowest)


@compiled
def trace_back(costs: Floats) -> Ints:
    """The state in each frame, from accumulated costs."""
    path = np.empty(len(costs), np.int64)
    path[-1], lowest = 0, _lowest(costs[-1])
    while costs[-1, path[-1]] > lowest:
        path[-1] += 1
    for frame in range(len(costs) - 2, -1, -1):
        path[frame] = state = _predecessor(costs[frame], path[frame + 1])
        # In silence, staying and stepping cost the same. Kaldi's rounding then leaves the steps till last.
        if (
            state == path[frame + 1] < costs.shape[1] - 1
            and costs[frame, state + 1] + 1 == costs[frame, state]
        ):
            path[frame] += 1
    return path


@compiled
def _lowest(costs: Floats) -> float:
    lowest = full(NEVER)
    for at in range(0, len(costs), LANES):
        lowest = minimum(load(costs, at), lowest)
    return least(lowest)  # type: ignore[no-any-return]


@compiled
def _between(one: float, other: float) -> range:
    """Both ends included, in either order, as rounding can cross near ties. Unsigned indices are faster."""
    return range(np.uint64(min(one, other)), np.uint64(max(one, other) + 1))


@compiled
def _predecessor(costs: Floats, state: int) -> int:
    best, source = full(NEVER), full(0)
    for at in range(0, len(costs), LANES):
        jump = load(_STATES, at) - state
        cost = jump * jump + load(costs, at)
        source = if_less(cost, best, load(_STATES, at), source)
        best = minimum(cost, best)
    return int(least(if_less(least(best), best, NEVER, source)))
