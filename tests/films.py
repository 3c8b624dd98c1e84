"""Videos of the demo's synthetic couples: two shapes, of which the one who speaks is lit."""

import av
import numpy as np

from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples

_CODECS = {".mp4": ("libx264", "aac"), ".avi": ("mpeg4", "pcm_s16le")}


def turns_of(sound):
    """Start, end and speaker, from the RTTM file beside it."""
    lines = [line.split() for line in sound.with_suffix(".rttm").read_text().splitlines()]
    return [(float(line[3]), float(line[3]) + float(line[4]), line[7]) for line in lines]


def film(path, sound, *, size=48, rate=2):
    samples, turns = read_samples(sound), turns_of(sound)
    with av.open(path, "w") as file:
        picture = file.add_stream(_CODECS[path.suffix][0], rate=rate, width=4 * size // 3, height=size)
        track = file.add_stream(_CODECS[path.suffix][1], rate=RATE, layout="mono")
        for time in np.arange(0, len(samples) / RATE, 1 / rate):
            image = np.full((size, 4 * size // 3, 3), 40, np.uint8)
            for half, name in zip(np.split(image, 2, axis=1), ("Partner_A", "Partner_B"), strict=True):
                speaks = any(start <= time < end and who == name for start, end, who in turns)
                half[size // 4 :, size // 8 : -size // 8] = 230 if speaks else 90
            file.mux(picture.encode(av.VideoFrame.from_ndarray(image)))
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.rate, frame.pts = RATE, 0
        file.mux(picture.encode(None) + track.encode(frame) + track.encode(None))
    return path
