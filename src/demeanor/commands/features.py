"""The acoustic features of a whole recording."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from demeanor.acoustics.kaldi84 import kaldi84
from demeanor.acoustics.lld420 import lld420
from demeanor.core.errors import DemeanorError, RecordingError
from demeanor.core.frames import Frames
from demeanor.core.options import AnyPath
from demeanor.core.signal import Signal
from demeanor.io.atomic import replacing
from demeanor.io.samples import open_sound

FEATURE_SETS: dict[str, Callable[[Signal], Frames]] = {"kaldi84": kaldi84, "lld420": lld420}


def features(
    recording: AnyPath | ArrayLike,
    *,
    rate: int | None = None,
    set: str = "kaldi84",
    out: AnyPath | None = None,
) -> Frames:
    """Compute one feature set over the whole file, silence and every speaker included.

    Parameters
    ----------
    recording : path of an audio or video file, or samples at `rate`, as in `encode`. Its channels are averaged.
    set : "kaldi84" (84 columns every 10 ms) or "lld420" (420 columns over 5 s, every second)
    out : a `.npy` file for the values, float32 of shape (frames, columns)
    """
    if set not in FEATURE_SETS:
        raise DemeanorError(f"There is no feature set {set!r}.", f"Choose {' or '.join(FEATURE_SETS)}.")
    if out is not None and Path(out).suffix != ".npy":
        raise DemeanorError(f"{out} does not end in .npy.", "Name a NumPy file, such as features.npy.")
    with open_sound(recording, rate) as audio:
        frames = FEATURE_SETS[set](audio)
    if not len(frames):
        raise RecordingError(
            f"The recording is too short for {set}: it lasts {audio.seconds:.2f} s.",
            "Use a longer recording.",
        )
    if out is not None:
        with replacing(Path(out)) as draft:
            np.save(draft, frames.values)
    return frames
