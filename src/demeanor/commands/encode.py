"""One person's primitives, from a file or from samples."""

from typing import Unpack

from numpy.typing import ArrayLike

from demeanor.core.command import command
from demeanor.core.errors import ModelError
from demeanor.core.frames import Frames
from demeanor.core.options import AnyPath, WeightOptions, as_paths
from demeanor.encoders.encoder import find_encoders
from demeanor.encoders.speech import Speech
from demeanor.io.samples import open_sound
from demeanor.speakers.activity import detect_activity


@command
def encode(
    sound: AnyPath | ArrayLike,
    *,
    rate: int | None = None,
    encoder: str = "tone",
    **options: Unpack[WeightOptions],
) -> Frames:
    """The rows that `analyze --speakers 1` would use: about one for each second of speech, and none for pauses.

    Parameters
    ----------
    sound : a path, or samples of shape (n,), (n, channels) or (channels, n)
    rate : the samples in a second, which a file states for itself
    """
    (found,) = find_encoders([encoder], as_paths(options.get("weights")))
    if found.reads_words:
        raise ModelError(f"{encoder!r} reads words, not sound.", "Use load_study(...).to_arrays.")
    with open_sound(sound, rate) as audio:
        frames = found(Speech(audio, detect_activity(audio).speech))
    return Frames(frames.values.astype("float32"), frames.start, frames.end, frames.columns)
