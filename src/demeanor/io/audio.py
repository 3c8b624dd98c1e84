"""Decoding any audio or video file to 16 kHz, with times true to the file."""

import io
import itertools
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import av
import numpy as np
import soxr
from av.container import InputContainer

from demeanor.core.arrays import Floats
from demeanor.core.errors import RecordingError
from demeanor.core.signal import RATE
from demeanor.io.channels import Audio, distinct_tracks, side_by_side
from demeanor.io.clock import runs
from demeanor.io.damage import Packets, find_damage
from demeanor.io.names import CLOSED

MAX_HOURS = 24
MAX_CHANNELS = 32
# In Hz. A header that says less would blow a small file up to days of sound.
LOWEST_RATE, _HIGHEST_RATE = 4_000, 768_000
_BLOCK = 2**16
# WAV otherwise comes in packets so small that handling them costs ten times as much as reading them.
_LARGE_PACKETS = {"max_size": str(2**17), "max_probe_packets": "1"}
# Before version 19, PyAV fails on a tag that is not UTF-8 unless told otherwise. Since then it has no such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
_EXPORT_AGAIN = "Check that it plays, and copy or export it again."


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
    """Decode a file. Time 0 is where a player starts, so a late track opens with silence.

    Tracks that hold different sound, as OBS and field recorders write them, become channels.
    """
    try:
        if path.stat().st_size == 0:
            raise RecordingError(f"{path.name} is empty (0 bytes).", _EXPORT_AGAIN)
        if path.suffix.lower() in CLOSED:
            problem = f"{path.name} is in a dictation format that only its maker's program reads."
            raise RecordingError(problem, "Export it as WAV with the program that came with the recorder.")
        with open_media(path) as source:
            readable = [index for index, track in enumerate(source.streams.audio) if track.codec_context]
            if not readable:
                raise RecordingError(f"{path.name} has no audio track that can be read.", _EXPORT_AGAIN)
            n_tracks, audio = len(source.streams.audio), _decode(source, path, readable[0])
        return audio if n_tracks == 1 else _with_other_tracks(audio, path, readable, n_tracks)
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


def holds_sound(path: Path) -> bool:
    """Whether it is media, whatever its suffix says."""
    try:
        with open_media(path) as source:
            tracks = [track for track in source.streams.audio if track.codec_context]
            return bool(tracks) and len(list(itertools.islice(source.decode(tracks[0]), 2))) == 2
    except (av.FFmpegError, OSError):
        return False


def _with_other_tracks(first: Audio, path: Path, readable: Sequence[int], n_tracks: int) -> Audio:
    with ExitStack() as stack:
        tracks, unread, warnings = [first], sorted({*range(n_tracks)} - {*readable}), []
        for index in readable[1:]:
            try:
                with open_media(path) as source:
                    tracks.append(stack.enter_context(_decode(source, path, index)))
            except RecordingError as error:
                warnings.append((f"Track {index + 1} was left out. {error.problem}", error.remedy))
        distinct = distinct_tracks(tracks)
        audio = first
        if distinct not in ([first], []):
            signals = [signal for track in distinct for signal in stack.enter_context(track).microphones()]
            _check_limits(path, 0, len(signals))
            audio = side_by_side(signals, [0] * len(signals))
            audio.damage = next(filter(None, (track.damage for track in distinct)), None)
            stack.enter_context(first)
    audio.warnings += warnings
    audio.notes.append(
        f"Of the {n_tracks} audio tracks in {path.name}, {len(distinct)} with sound of their own were used."
        + "".join(f" Track {index + 1} is in a format that cannot be read." for index in unread)
    )
    return audio


def _decode(source: InputContainer, path: Path, index: int) -> Audio:
    track = source.streams.audio[index]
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
    if not LOWEST_RATE <= first.rate <= _HIGHEST_RATE:
        raise RecordingError(
            f"{path.name} states a sample rate of {first.rate:,} Hz; "
            f"recordings of speech have {LOWEST_RATE:,} to {_HIGHEST_RATE:,}.",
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
