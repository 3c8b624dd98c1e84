"""Decoding any audio or video file to 16 kHz, with times true to the file."""

import io
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from types import TracebackType
from typing import Any, Self

import av
import numpy as np
import soxr
from av.container import InputContainer

from demeanor.core.arrays import Floats
from demeanor.core.errors import RecordingError
from demeanor.core.signal import RATE
from demeanor.io.clock import runs
from demeanor.io.damage import Packets, find_damage

MAX_HOURS = 24
MAX_CHANNELS = 32
# In Hz. A header that says less would blow a small file up to days of sound.
_LOWEST_RATE, _HIGHEST_RATE = 4_000, 768_000
_BYTES_IN_MEMORY = 48 * 2**20
_BLOCK = 2**16
# WAV otherwise comes in packets so small that handling them costs ten times as much as reading them.
_LARGE_PACKETS = {"max_size": str(2**17), "max_probe_packets": "1"}
# Before version 19, PyAV fails on a tag that is not UTF-8 unless told otherwise. Since then it has no such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
_EXPORT_AGAIN = "Check that it plays, and copy or export it again."


class Audio:
    """A decoded file. As a `Signal` it is the mean of its live channels, with inverted ones turned over.

    Long audio waits in a temporary file, which the system removes when it is closed.
    """

    def __init__(self, n_channels: int) -> None:
        self.n_channels = n_channels
        self.damage: str | None = None
        """A sentence, if part of the file is missing or unreadable."""
        self._store = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._length = 0
        self._products = np.zeros((n_channels, n_channels))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._store.close()

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, samples: slice, /) -> Floats:
        block = self.read(samples)
        if self.n_channels == 1:
            return block[:, 0]
        return block @ self._mix()

    @property
    def seconds(self) -> float:
        return self._length / RATE

    def channel(self, index: int) -> "Channel":
        return Channel(self, index)

    def read(self, samples: slice) -> Floats:
        """Every channel, shape (n_samples, n_channels)."""
        start, stop, _ = samples.indices(self._length)
        block = np.empty((max(stop - start, 0), self.n_channels), np.float32)
        self._store.seek(start * self.n_channels * block.itemsize)
        self._store.readinto(block.reshape(-1).data)
        return block

    def append(self, block: Floats) -> None:
        """Add float32 samples, shape (n_samples, n_channels)."""
        self._store.seek(0, 2)
        self._store.write(block.ravel().data)
        self._length += len(block)
        if self.n_channels > 1:
            self._products += block.T @ block

    def _mix(self) -> Floats:
        """Each channel's weight. A miswired one would cancel its twin, and a dead one halve the level."""
        power = self._products.diagonal()
        loudest = power.argmax()
        inverted = self._products[loudest] < -0.3 * np.sqrt(power * power[loudest])
        live = power >= 1e-4 * power[loudest]
        return np.asarray(np.where(inverted, -1, 1) * live / max(live.sum(), 1), np.float32)


@dataclass(frozen=True)
class Channel:
    """One channel of decoded audio, as a `Signal`."""

    audio: Audio
    index: int

    def __len__(self) -> int:
        return len(self.audio)

    def __getitem__(self, samples: slice, /) -> Floats:
        return np.ascontiguousarray(self.audio.read(samples)[:, self.index])


class _File(io.BufferedReader):
    def seek(self, offset: int, whence: int = 0, /) -> int:
        """A corrupt file may send FFmpeg to an impossible place. It expects -1 then, not an exception."""
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    """Reading through Python, with no protocol allowed, keeps a playlist from opening anything else."""
    options = {"protocol_whitelist": "none"} | (_LARGE_PACKETS if path.suffix.lower() == ".wav" else {})
    with (
        _File(io.FileIO(path)) as file,
        av.open(file, "r", container_options=options, **_ANY_TAGS) as source,
    ):
        yield source


def open_audio(path: Path) -> Audio:
    """Decode the first audio track. Time 0 is where a player starts, so a late track opens with silence."""
    try:
        if path.stat().st_size == 0:
            raise RecordingError(f"{path.name} is empty (0 bytes).", _EXPORT_AGAIN)
        with open_media(path) as source:
            return _decode(source, path)
    except av.FFmpegError as error:
        raise RecordingError(
            f"{path.name} is corrupt or truncated, or is not audio or video.", _EXPORT_AGAIN
        ) from error
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise RecordingError(f"{path} cannot be opened: {error.strerror}.", "Check the path.") from error


def read_samples(path: Path) -> Floats:
    """A whole short clip, in mono."""
    with open_audio(path) as audio:
        return audio[:]


def _decode(source: InputContainer, path: Path) -> Audio:
    if not source.streams.audio or source.streams.audio[0].codec_context is None:
        raise RecordingError(f"{path.name} has no audio track that can be read.", _EXPORT_AGAIN)
    track = source.streams.audio[0]
    declared = float(track.duration * track.time_base) if track.duration and track.time_base else 0.0
    # A WAV file that was streamed declares the longest length that its header can hold.
    _check_limits(path, 0 if source.format.name == "wav" else declared, track.codec_context.channels)
    if track.codec_context.channels == 0:
        raise RecordingError(f"{path.name} is corrupt, or is not audio or video.", _EXPORT_AGAIN)

    # The track's own layout follows the decoder, which may change it partway.
    layout = av.AudioLayout(track.codec_context.layout)
    audio, packets = Audio(layout.nb_channels), Packets(source, track)
    for start, frames in runs(source, track, iter(packets)):
        _check_limits(path, start, audio.n_channels)
        for missing in range(round(start * RATE) - len(audio), 0, -_BLOCK):
            audio.append(np.zeros((min(missing, _BLOCK), audio.n_channels), np.float32))
        for block in _resampled(path, frames, layout):
            audio.append(_without_wild_samples(block))
            _check_limits(path, audio.seconds, audio.n_channels)

    if not len(audio):
        raise RecordingError(f"{path.name} is empty: it holds no sound.", _EXPORT_AGAIN)
    audio.damage = find_damage(path, packets, declared_seconds=declared, decoded_seconds=audio.seconds)
    return audio


def _check_limits(path: Path, seconds: float, n_channels: int) -> None:
    if seconds > MAX_HOURS * 3600:
        raise RecordingError(f"{path.name} is longer than the limit of {MAX_HOURS} hours.", "Split it.")
    if n_channels > MAX_CHANNELS:
        raise RecordingError(
            f"{path.name} has {n_channels} channels; the limit is {MAX_CHANNELS}.",
            "Export only the channels that hold speech.",
        )


def _without_wild_samples(block: Floats) -> Floats:
    """A corrupt packet may decode to NaN, or to numbers whose squares overflow."""
    sane = np.abs(block) < 1e10
    return block if sane.all() else np.where(sane, block, 0)


def _resampled(path: Path, frames: Iterator[av.AudioFrame], layout: av.AudioLayout) -> Iterator[Floats]:
    """Blocks at `RATE`, shape (n_samples, n_channels), from frames of one format."""
    first = next(frames)
    if not _LOWEST_RATE <= first.rate <= _HIGHEST_RATE:
        raise RecordingError(
            f"{path.name} states a sample rate of {first.rate:,} Hz; "
            f"recordings of speech have {_LOWEST_RATE:,} to {_HIGHEST_RATE:,}.",
            _EXPORT_AGAIN,
        )
    to_float = av.AudioResampler("flt", layout)
    resampler = soxr.ResampleStream(first.rate, RATE, layout.nb_channels)
    # Codec frames last a few milliseconds; converting them in bulk is several times faster.
    queue = av.AudioFifo()
    for frame in itertools.chain([first], frames, [None]):
        if frame is not None:
            frame.pts = None
            queue.write(frame)
        if (frame is None or queue.samples >= _BLOCK) and (bulk := queue.read()) is not None:
            for converted in to_float.resample(bulk):
                block = converted.to_ndarray().reshape(-1, layout.nb_channels).astype(np.float32, copy=False)
                yield block if first.rate == RATE else resampler.resample_chunk(block)
    yield resampler.resample_chunk(np.empty((0, layout.nb_channels), np.float32), last=True)
