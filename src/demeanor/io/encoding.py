"""Writing sound."""

from pathlib import Path
from typing import BinaryIO

import av
import numpy as np

from demeanor.core.signal import RATE, Signal, blocks


def encode(signal: Signal, target: Path | BinaryIO, *, container: str, codec: str, bit_rate: int = 0) -> None:
    """Any length of sound, with FFmpeg's names for the container and the codec."""
    with av.open(target, "w", format=container, container_options={"fflags": "bitexact"}) as file:
        stream = file.add_stream(codec, rate=RATE, layout="mono", bit_rate=bit_rate)
        assert isinstance(stream, av.AudioStream)
        for block in blocks(signal, 60 * RATE):
            pcm = np.round(block.clip(-1, 1) * 32767).astype(np.int16)
            frame = av.AudioFrame.from_ndarray(pcm[None], format="s16", layout="mono")
            frame.rate = RATE
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
