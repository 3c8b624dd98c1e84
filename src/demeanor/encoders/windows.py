"""Rows of about a second, from a network that hears a few seconds at a time."""

from collections.abc import Callable, Iterator

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.frames import Frames, numbered
from demeanor.core.signal import Joined
from demeanor.core.spans import Spans
from demeanor.encoders.speech import Speech

_SHORTEST_SECONDS = 0.2
_LONGEST_PAUSE = 1.5


def by_second(
    speech: Speech,
    hear: Callable[[Floats], Floats],
    pool: Callable[[Floats], Floats],
    *,
    window_seconds: float,
) -> Frames:
    """`hear` turns a window's samples into rows of tokens, and `pool` turns one second's tokens into its row.

    No second spans a pause, and no window a long one. With no speech there are no rows and no columns.
    """
    times: list[Floats] = [np.empty((0, 2))]
    rows: list[Floats] = []
    for seconds in _windows(speech.spans.longer_than(_SHORTEST_SECONDS), window_seconds):
        tokens = hear(Joined(speech.signal, Spans(seconds))[:])
        ends = np.cumsum(np.diff(seconds))
        parts = np.split(tokens, np.round(ends[:-1] / ends[-1] * len(tokens)).astype(int))
        rows += [pool(part).astype(np.float16) for part in parts]
        times.append(seconds)
    values = np.array(rows) if rows else np.empty((0, 0), np.float16)
    start, end = np.concatenate(times).T
    return Frames(values, start, end, numbered("state", values.shape[1]))


def _windows(spans: Spans, longest: float) -> Iterator[Floats]:
    if not len(spans):
        return
    cuts = [np.linspace(start, end, max(round(end - start), 1) + 1) for start, end in spans]
    pieces = np.concatenate([np.column_stack([cut[:-1], cut[1:]]) for cut in cuts])
    for passage in np.split(pieces, np.flatnonzero(pieces[1:, 0] - pieces[:-1, 1] > _LONGEST_PAUSE) + 1):
        lengths = np.diff(passage).ravel()
        count = np.ceil(lengths.sum() / longest)
        window = (np.cumsum(lengths) - lengths / 2) * count // lengths.sum()
        yield from np.split(passage, np.flatnonzero(np.diff(window)) + 1)
