"""The cheapest path through ordered states, where a jump of d states costs d squared."""

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.features.lanes import LANES, compiled, full, if_less, least, load, minimum, store

GROUP = 2 * LANES
"""A row of costs is a whole number of groups, 15 at most. Spare states cost `NEVER`."""
NEVER = 1e30
_RAMP = np.arange(LANES, dtype=np.float32)


@compiled
def accumulate(costs: Floats, before: Floats) -> None:
    """Turn each state's own cost, shape (n_frames, n_states), into that of the best path to it, in place.

    `before` is the row ahead of the first. A higher state never has a lower best predecessor. So
    one search for the states on the borders of the groups leaves few candidates for each group.
    """
    n_states = costs.shape[1]
    previous = before - before.min()
    borders = np.empty(LANES, np.float32)
    ramp = load(_RAMP, 0)
    for frame in range(len(costs)):
        first, last = _contenders(previous)
        jump = ramp * GROUP - first
        best, best_jump = full(NEVER), jump
        for state in range(first, last + 1):
            cost = jump * jump + previous[np.uint64(state)]
            best_jump = if_less(cost, best, jump, best_jump)
            best = minimum(cost, best)
            jump -= 1
        store(borders, 0, ramp * GROUP - best_jump)

        lowest = full(NEVER)
        for group in range(n_states // GROUP):
            first, last = int(borders[group]), int(borders[group + 1])
            first, last = min(first, last), max(first, last)  # Rounding can cross near ties.
            jump = ramp + (group * GROUP - first)
            lower = upper = full(NEVER)
            for state in range(first, last + 1):
                so_far, further = previous[np.uint64(state)], jump + LANES
                lower = minimum(jump * jump + so_far, lower)
                upper = minimum(further * further + so_far, upper)
                jump -= 1
            at = frame * n_states + group * GROUP
            lower += load(costs, at)
            upper += load(costs, at + LANES)
            store(costs, at, lower)
            store(costs, at + LANES, upper)
            lowest = minimum(minimum(lower, upper), lowest)

        floor = least(lowest)
        for state in range(0, n_states, LANES):
            store(previous, state, load(costs, frame * n_states + state) - floor)


@compiled
def _contenders(costs: Floats) -> tuple[int, int]:
    """The best predecessors of the two ends, between which all the others lie."""
    low, high = _predecessor(costs, 0, len(costs), 0), _predecessor(costs, 0, len(costs), len(costs))
    return min(low, high), max(low, high)


@compiled
def _predecessor(costs: Floats, start: int, n_states: int, state: int) -> int:
    source = load(_RAMP, 0)
    best, best_source = full(NEVER), full(0)
    for at in range(start, start + n_states, LANES):
        cost = (source - state) * (source - state) + load(costs, at)
        best_source = if_less(cost, best, source, best_source)
        best = minimum(cost, best)
        source += LANES
    return int(least(if_less(least(best), best, NEVER, best_source)))


@compiled
def trace_back(costs: Floats) -> Ints:
    """The state in each frame, from accumulated costs."""
    n_frames, n_states = costs.shape
    path = np.empty(n_frames, np.int64)
    path[-1] = costs[-1].argmin()
    for frame in range(n_frames - 2, -1, -1):
        path[frame] = _predecessor(costs.reshape(-1), frame * n_states, n_states, path[frame + 1])
    return path
