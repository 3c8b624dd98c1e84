"""Test recordings, made from the demo's synthetic speech."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import soxr

import demeanor
from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples

CONVERSATION = Path(demeanor.__file__).parent / "demo_study" / "new" / "synthetic_25.opus"


def speech(seconds=8):
    return read_samples(CONVERSATION)[: int(seconds * RATE)]


def write(
    path,
    samples,
    *,
    codec="pcm_s16le",
    rate=RATE,
    layout="mono",
    container=None,
    audio_from=None,
    options=None,
    codec_options=None,
    title=None,
):
    """With `audio_from`, a video track starts at 0 and the sound that many seconds later."""
    sound = np.tile(soxr.resample(samples, RATE, rate), (av.AudioLayout(layout).nb_channels, 1))
    with av.open(path, "w", format=container, container_options=options) as file:
        file.metadata.update({"title": title} if title else {})
        track = file.add_stream(codec, rate=rate, layout=layout, options=codec_options)
        if codec in ("wmav2", "mp3"):
            track.codec_context.bit_rate = 96_000
        if audio_from is not None:
            video = file.add_stream(
                "mpeg4" if container is None else "mpeg2video", rate=25, width=32, height=32
            )
            for _ in range(25):
                file.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
            file.mux(video.encode(None))
        frame = av.AudioFrame.from_ndarray(
            sound.T.reshape(1, -1).astype(np.float32), format="flt", layout=layout
        )
        frame.rate, frame.time_base, frame.pts = rate, Fraction(1, rate), round((audio_from or 0) * rate)
        file.mux(track.encode(frame) + track.encode(None))
    return path


def state_length(wav, length):
    """As a program does that streams a WAV file, and cannot go back to its header."""
    data = bytearray(wav.read_bytes())
    for place in (4, data.index(b"data") + 4):
        data[place : place + 4] = length.to_bytes(4, "little")
    wav.write_bytes(data)
