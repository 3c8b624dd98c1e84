"""Speech detection, with its noise estimate, against WebRTC's detector, the fastest in common use."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.harness import Speech, call_cost, peer_module
from benchmarks.tables import Comparison
from demeanor.core.signal import RATE
from demeanor.speakers.activity import detect_activity

_FRAME_BYTES = 2 * 480


def run(speech: Sequence[Speech]) -> Iterator[Comparison]:
    detector = peer_module("webrtcvad").Vad(2)

    def theirs(pcm: bytes) -> list[bool]:
        ends = range(_FRAME_BYTES, len(pcm) + 1, _FRAME_BYTES)
        return [detector.is_speech(pcm[end - _FRAME_BYTES : end], RATE) for end in ends]

    for name, samples, _ in speech:
        pcm = (samples * 32767).astype(np.int16).tobytes()
        yield Comparison(
            "Speech detection and SNR",
            name,
            "webrtcvad",
            call_cost(detect_activity, samples),
            call_cost(theirs, pcm),
        )
