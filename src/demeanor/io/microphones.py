"""A file per person as one `Audio`, lined up by what each microphone hears of the others."""

from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np
import soxr

from demeanor.core.arrays import Floats
from demeanor.core.errors import RecordingError
from demeanor.core.recording import Recording
from demeanor.core.signal import RATE, Signal
from demeanor.io.audio import MAX_CHANNELS, open_audio
from demeanor.io.channels import Audio, side_by_side
from demeanor.io.names import PER_PERSON

_SLOW_RATE = 3200
# In seconds: how much of each file is searched, and the pieces, short enough that two clocks do not drift apart.
_SEARCHED, _PIECE = 300, 25
# How many times its surroundings a peak must be: on its own, or where another piece has one at the same lag.
_SURE, _LIKELY = 12, 6
# Sound takes up to this many seconds to cross a room, and an echo this many to come back over a call.
_ROOM, _CALL = 0.05, 1.0


def open_recording(recording: Recording) -> Audio:
    """A file per person becomes a channel per person, in the order of `paths`. Time 0 is the earliest start."""
    if len(recording.paths) == 1:
        return open_audio(recording.paths[0])
    if not 0 < len(recording.paths) <= MAX_CHANNELS:
        raise RecordingError(
            f"{recording.id}{PER_PERSON} holds {len(recording.paths)} audio files.",
            f"Put one file per person in it, {MAX_CHANNELS} at most.",
        )
    with ExitStack() as stack:
        files = [stack.enter_context(open_audio(path)) for path in recording.paths]
        found = find_starts(files)
        earliest = min(found.values())
        audio = side_by_side(files, [round((found.get(i, 0) - earliest) * RATE) for i in range(len(files))])
    audio.damage = " ".join(file.damage for file in files if file.damage) or None
    longest = max(file.seconds for file in files)
    for index, (path, file) in enumerate(zip(recording.paths, files, strict=True)):
        if found.get(index, earliest) > earliest:
            late = found[index] - earliest
            audio.notes.append(
                f"{path.name!r} starts {late:.2f} s late, by what its microphone hears of the others."
            )
        elif index not in found and longest - file.seconds > _CALL:
            problem = (
                f"The files of {recording.id} differ in length by {longest - file.seconds:.1f} s and may not start "
                f"together. {path.name!r} hears too little of the others to be lined up."
            )
            remedy = "Add that much silence to its start, or to its end if they did start together."
            audio.warnings.append((problem, remedy))
        elif index not in found:
            audio.notes.append(
                f"{path.name!r} hears too little of the others to check that they start together."
            )
    return audio


def find_starts(files: Sequence[Signal]) -> dict[int, float]:
    """Seconds after the longest file, by index, for each file that bleed ties to that one."""
    slow = [soxr.resample(file[: _SEARCHED * RATE], RATE, _SLOW_RATE) for file in files]
    tied = [max(range(len(files)), key=lambda index: len(files[index]))]
    starts = {tied[0]: 0.0}
    for known in tied:
        for index in [index for index in range(len(files)) if index not in starts]:
            if (lag := _lag(slow[known], slow[index])) is not None:
                slack = _CALL if abs(len(files[index]) - len(files[known])) < _ROOM * RATE else _ROOM
                starts[index] = starts[known] + lag * (abs(lag) > slack)
                tied.append(index)
    return starts


def _lag(first: Floats, second: Floats) -> float | None:
    """By cross-correlation with the phase transform, which gives a sharp peak however faint or coloured the bleed."""
    from scipy import fft, ndimage

    piece = _PIECE * _SLOW_RATE
    size = fft.next_fast_len(len(first) + piece, real=True)
    # At an even level, faint bleed counts for as much as a person's own voice.
    even = [
        x / np.sqrt(np.abs(ndimage.uniform_filter1d(x**2, _SLOW_RATE // 10)) + 1e-12) for x in (first, second)
    ]
    whole = fft.rfft(even[0], size)
    peaks: list[int] = []
    for start in range(0, len(second), piece):
        cross = whole * fft.rfft(even[1][start : start + piece], size).conj()
        match = fft.irfft(cross / (np.abs(cross) + 1e-20), size) ** 2
        # Loud stretches match a little by chance, so each lag is judged against those around it.
        height = match / (ndimage.uniform_filter1d(match, _SLOW_RATE, mode="wrap") + match.mean() + 1e-30)
        top = int(height.argmax())
        lag = (top if top < len(first) else top - size) - start
        if height[top] < _LIKELY**2:
            continue
        if height[top] >= _SURE**2 or any(abs(lag - other) < _ROOM * _SLOW_RATE for other in peaks):
            return None if _is_copy(first[max(lag, 0) :], second[max(-lag, 0) :]) else lag / _SLOW_RATE
        peaks.append(lag)
    return None


def _is_copy(first: Floats, second: Floats) -> bool:
    """The same sound twice is not two microphones, and says nothing of when they started."""
    first, second = first[: len(second)], second[: len(first)]
    return bool(abs(first @ second) > 0.98 * np.linalg.norm(first) * np.linalg.norm(second))
