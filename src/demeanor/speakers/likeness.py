"""Finding the same person in a group's other recordings."""

from collections.abc import Sequence

import numpy as np

from demeanor.core.arrays import Floats

# The least cosine between one person's voiceprints, and how far the next best voice must trail.
_ALIKE, _LEAD = 0.72, 0.08
_MOST = 20


def same_voices(prints: Floats, recordings: Sequence[str]) -> list[list[int]]:
    """For each row of `prints`, the rows of other recordings that may be that person, likeliest first.

    Two voices match only if each is clearly the other's best in its recording. Rows come by recording.
    """
    names = np.array(recordings)
    opens = np.r_[True, names[1:] != names[:-1]]
    recording = np.cumsum(opens) - 1
    cosines = prints @ prints.T
    close = cosines > np.maximum.reduceat(cosines, np.flatnonzero(opens), axis=1)[:, recording] - _LEAD
    best = close & (np.add.reduceat(close, np.flatnonzero(opens), axis=1, dtype=np.int32)[:, recording] == 1)
    matches = best & best.T & (cosines > _ALIKE) & (recording[:, None] != recording)
    return [
        sorted(np.flatnonzero(found).tolist(), key=row.__getitem__, reverse=True)[:_MOST]
        for found, row in zip(matches, cosines, strict=True)
    ]
