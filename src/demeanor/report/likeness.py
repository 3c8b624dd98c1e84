"""What sounds like what: samples of each speaker's speech in the manifold, and a map of the recordings."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.conversation import Conversation
from demeanor.encoders.manifold import SAMPLES
from demeanor.report.page import Data, to_json
from demeanor.stats.pca import principal_axes

_MOST_SAMPLES = 50_000


class Likeness:
    """The samples of every recording that has any, thinned evenly where a study has too many."""

    def __init__(self, conversations: Sequence[Conversation]) -> None:
        self._samples = {
            (conversation.id, name): frames
            for conversation in conversations
            for name, voice in conversation.voices.items()
            if (frames := voice.primitives.get(SAMPLES))
        }
        self.recordings = list(dict.fromkeys(recording for recording, _ in self._samples))

    def places(self) -> dict[str, list[float]]:
        """Each recording's mean on the two principal axes. Empty with fewer than three recordings."""
        if len(self.recordings) < 3:
            return {}
        windows: dict[str, list[Floats]] = {recording: [] for recording in self.recordings}
        for (recording, _), frames in self._samples.items():
            windows[recording].append(frames.values)
        means = np.array([np.concatenate(parts).mean(axis=0, dtype=float) for parts in windows.values()])
        means -= means.mean(axis=0)
        points = means @ principal_axes(means)[1][:, :2]
        return dict(zip(windows, (points / (np.abs(points).max() or 1)).round(3).tolist(), strict=True))

    def write_script(self, path: Path, links: Mapping[str, tuple[str, Data]]) -> None:
        """The samples at a byte for each axis, which a page searches. `links` are to each page and its sound."""
        step = -(-sum(map(len, self._samples.values())) // _MOST_SAMPLES)
        kept = {voice: frames[::step] for voice, frames in self._samples.items()}
        points = np.concatenate([frames.values for frames in kept.values()], dtype=np.float32)
        points -= points.mean(axis=0)
        points *= 127 / (np.abs(points).max() or 1)
        voices = [
            [*voice, np.column_stack([frames.start, frames.end]).round(1).tolist()]
            for voice, frames in kept.items()
        ]
        packed = base64.b64encode(points.round().astype(np.int8).tobytes()).decode()
        data = {"links": links, "voices": voices, "axes": points.shape[1], "points": packed}
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"window.samples = {to_json(data)};\n", encoding="ascii")
