"""What ER and the manifold are taught on: passages of one speaker, through a random channel, beside a teacher.

The teacher hears each passage clean. The features are made once and wait on disk, as they cost more than an epoch.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from tempfile import TemporaryFile

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import ArrayLike

from demeanor.core.arrays import Floats, Ints
from demeanor.core.progress import progress
from demeanor.core.signal import RATE, Signal
from demeanor.core.spans import Spans
from demeanor.encoders.encoder import Encoder
from demeanor.encoders.speech import Speech
from demeanor.encoders.tone import STATES
from demeanor.stats.pca import principal_axes
from demeanor.training.augment import change_speed
from demeanor.training.channels import Channels, between
from demeanor.training.loop import tensor

_CHANNELS = Channels(echoing=0.4, telephones=0.4, colour_db=3.5, worst_snr_db=10)
_SPEED_RANGE = 0.12
# Speech is repeated through new channels until there is about this much of it.
_ENOUGH_HOURS, _MOST_REPEATS = 30, 6
_N_COMPONENTS, _PASSAGES_FOR_AXES = 64, 500


@dataclass(frozen=True, eq=False)
class Passage:
    """Samples before and after the channel, and the clip that each second came from."""

    clean: Floats
    altered: Floats
    clips: Ints

    def states(self, teacher: Encoder | None) -> Floats:
        """The teacher's, for each second. With no teacher, one column of zeros."""
        if teacher is None:
            return np.zeros((len(self.clips), 1), np.float16)
        return teacher(Speech(self.clean, Spans([(0, len(self.clips))]))).values[:, STATES]


def passages(
    speech: Sequence[Signal], speakers: ArrayLike, emotions: ArrayLike, *, seconds: int
) -> Iterator[Passage]:
    """Each speaker's clips, joined and cut. Half of the time, the clips of one emotion stay together."""
    speakers, emotions, rng = np.asarray(speakers), np.asarray(emotions, str), np.random.default_rng(0)
    torch.manual_seed(0)
    hours = sum(map(len, speech)) / RATE / 3600
    repeats = int(np.clip(round(_ENOUGH_HOURS / hours), 1, _MOST_REPEATS))
    for speaker in progress(np.unique(speakers).tolist() * repeats, "Computing features"):
        clips = rng.permutation(np.flatnonzero(speakers == speaker))
        if rng.random() < 0.5:
            clips = clips[np.argsort(emotions[clips], kind="stable")]
        yield from _cut([speech[clip][:] for clip in clips.tolist()], clips, seconds, rng)


def _cut(sounds: Sequence[Floats], clips: Ints, seconds: int, rng: Generator) -> Iterator[Passage]:
    speed = np.exp(rng.uniform(-_SPEED_RANGE, _SPEED_RANGE))
    joined, ends = change_speed(np.concatenate(sounds), speed), np.cumsum(list(map(len, sounds))) / speed
    count = max(round(len(joined) / RATE / seconds), 1)
    for start in rng.integers(len(joined)) + np.arange(count) * seconds * RATE:
        places = (start + np.arange(seconds * RATE)) % len(joined)
        clean = joined[places]
        clean /= 20 * clean.std() + 1e-9
        altered = _CHANNELS(tensor(clean)[None])
        # Above a telephone's band, a file holds nothing but its own rounding or codec's noise.
        altered += torch.randn_like(altered) * altered.std() * 10 ** (between(1, -90, -45) / 20)
        altered *= 10 ** (between(1, -20, 10) / 20)
        sources = np.searchsorted(ends[:-1], places[RATE // 2 :: RATE])
        yield Passage(clean, altered[0].cpu().numpy(), clips[sources])


def stacked_on_disk(rows: Iterable[tuple[Floats | Ints, ...]]) -> list[np.ndarray]:
    """For each place in the tuples, its arrays stacked along a new first axis."""
    first = next(rows := iter(rows))
    with ExitStack() as opened:
        files = [opened.enter_context(TemporaryFile(buffering=0)) for _ in first]
        for row in chain([first], rows):
            for file, part in zip(files, row, strict=True):
                part.tofile(file)
        return [
            np.memmap(file, part.dtype).reshape(-1, *part.shape)
            for file, part in zip(files, first, strict=True)
        ]


def leading_components(states: Floats) -> Floats:
    """The teacher's states, (passages, seconds, width), on their first principal axes, with a mean variance of 1."""
    sample = np.concatenate(states[:: len(states) // _PASSAGES_FOR_AXES + 1].astype(np.float32))
    centre, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-6
    axes = principal_axes((sample - centre) / spread)[1][:, :_N_COMPONENTS] / spread[:, None]
    axes /= ((sample - centre) @ axes).std() + 1e-6
    return np.array([(each - centre) @ axes for each in states], np.float32)
