"""Writing sound."""

from pathlib import Path
from typing import BinaryIO

import av
import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE


def encode(
    samples: Floats, target: Path | BinaryIO, *, container: str, codec: str, bit_rate: int = 0
) -> None:
    """Mono samples at `RATE`, with FFmpeg's names for the container and the codec."""
    pcm = np.round(samples.clip(-1, 1) * 32767).astype(np.int16)
    frame = av.AudioFrame.from_ndarray(pcm[None], format="s16", layout="mono")
    frame.rate = RATE
    with av.open(target, "w", format=container, container_options={"fflags": "bitexact"}) as file:
        stream = file.add_stream(codec, rate=RATE, layout="mono", bit_rate=bit_rate)
        assert isinstance(stream, av.AudioStream)
        file.mux(stream.encode(frame) + stream.encode(None))
