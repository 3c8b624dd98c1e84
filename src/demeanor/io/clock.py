"""Where decoded sound lies in time. Time 0 is where a player starts."""

import itertools
import math
from collections.abc import Iterator

import av
from av.container import InputContainer

# Containers round their timestamps, so only a jump longer than this many seconds is a real gap.
_GAP = 0.15


def runs(
    source: InputContainer, track: av.AudioStream, frames: Iterator[av.AudioFrame]
) -> Iterator[tuple[float, Iterator[av.AudioFrame]]]:
    """Split frames where the clock jumps ahead or the format changes. Yields each run with its start."""
    if (first := next(frames, None)) is None:
        return iter(())
    opening, length = (source.start_time or 0) / av.time_base, first.samples / first.rate
    if _opens_with_priming(source, track, opening):
        origin = opening + length
    else:
        # Without a picture, a first timestamp above zero is only the codec's delay.
        origin = opening if source.streams.video else first.time or 0
    if first.time is None or first.time + length / 2 > origin:
        frames = itertools.chain([first], frames)
    start = clock = -math.inf

    def run_of(frame: av.AudioFrame) -> tuple[float, int, str, int]:
        nonlocal start, clock
        stamp = max(clock, 0.0) if frame.time is None else frame.time - origin
        if stamp > clock + _GAP:
            start = clock = stamp
        clock += frame.samples / frame.rate
        return start, frame.rate, frame.format.name, frame.layout.nb_channels

    return ((key[0], run) for key, run in itertools.groupby(frames, run_of))


def _opens_with_priming(source: InputContainer, track: av.AudioStream, opening: float) -> bool:
    """Whether the file's clock starts a frame before the sound that was encoded, and the file does not say so."""
    match track.codec_context.codec.canonical_name:
        case "aac":
            unstated = source.format.name in ("aac", "mpegts")
        case "wmav1" | "wmav2":
            # Microsoft's encoder has the delay that the decoder allows for. FFmpeg's has half of it.
            unstated = source.metadata.get("encoder", "").startswith("Lavf")
        case _:
            return False
    return unstated and float((track.start_time or 0) * (track.time_base or 0)) - opening < 1e-3
