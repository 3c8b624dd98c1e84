"""The acoustic features of a whole recording."""

import warnings
from importlib import import_module
from os import PathLike
from pathlib import Path

import numpy as np

from demeanor.core.errors import DemeanorError, RecordingError
from demeanor.core.frames import Frames
from demeanor.io.atomic import replacing
from demeanor.io.audio import open_audio

FEATURE_SETS = ("kaldi84", "lld420")


def features(
    recording: str | PathLike[str], *, set: str = "kaldi84", out: str | PathLike[str] | None = None
) -> Frames:
    """Compute one feature set over the whole file, silence and every speaker included.

    Parameters
    ----------
    recording : path of an audio or video file. Its channels are averaged.
    set : "kaldi84" (84 columns every 10 ms) or "lld420" (420 columns over 5 s, every second)
    out : a `.npy` file for the values, float32 of shape (frames, columns)
    """
    if set not in FEATURE_SETS:
        raise DemeanorError(f"There is no feature set {set!r}.", f"Choose {' or '.join(FEATURE_SETS)}.")
    if out is not None and Path(out).suffix != ".npy":
        raise DemeanorError(f"{out} does not end in .npy.", "Name a NumPy file, such as features.npy.")
    compute = getattr(import_module(f"demeanor.acoustics.{set}"), set)
    path = Path(recording)
    with open_audio(path) as audio:
        if audio.damage:
            warnings.warn(audio.damage, stacklevel=2)
        frames: Frames = compute(audio)
    if not len(frames):
        raise RecordingError(
            f"{path.name} is too short for {set}: it lasts {audio.seconds:.2f} s.", "Use a longer recording."
        )
    if out is not None:
        with replacing(Path(out)) as draft:
            np.save(draft, frames.values)
    return frames
