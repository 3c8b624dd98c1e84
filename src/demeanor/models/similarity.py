"""What nearest windows reveal: which sequences are alike, and whether a space gives speakers away."""

from collections.abc import Sequence

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.models.nearest import nearest


def nearest_shares(sequences: Sequence[Floats], groups: Ints) -> Floats:
    """Entry (i, j) is the share of sequence i's windows whose nearest window from another group lies in j."""
    lengths = np.array([len(rows) for rows in sequences])
    owners, windows = np.repeat(np.arange(len(lengths)), lengths), np.concatenate(sequences, dtype=np.float32)
    found = nearest(windows, windows, query_groups=groups[owners], reference_groups=groups[owners])
    counts = np.zeros((len(lengths), len(lengths)))
    np.add.at(counts, (owners, owners[found]), 1)
    return np.asarray(counts / lengths[:, None])


def identification(sequences: Sequence[Floats], speakers: Ints, *, overlap: int) -> float:
    """The speaker probe: how often a late window's nearest early window is its own speaker's.

    `overlap` rows are skipped between the halves of each sequence, so that the two share no sound.
    """
    halves = [(len(rows) - overlap) // 2 for rows in sequences]
    kept = [
        (rows, half, who) for rows, half, who in zip(sequences, halves, speakers, strict=True) if half > 0
    ]
    if not kept:
        return np.nan
    early = np.concatenate([rows[:half] for rows, half, _ in kept])
    late = np.concatenate([rows[-half:] for rows, half, _ in kept])
    owners = np.concatenate([np.full(half, who) for _, half, who in kept])
    return float(np.mean(owners[nearest(late, early)] == owners))
