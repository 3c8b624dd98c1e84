"""A recording's sound and picture, in forms that a browser plays."""

import io
import math
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av

from demeanor.io.audio import open_media
from demeanor.report.playback import copy_name, film_of, write_copy
from demeanor.workbench.folder import RESULTS
from demeanor.workbench.survey import Survey

FILM_TYPE = "multipart/x-mixed-replace; boundary=frame"
_WIDTH, _FRAMES_A_SECOND = 480, 15
# In seconds: how far behind the sound a frame may be, and how long a slow computer may go without one.
_LATE, _LONGEST_WAIT = 0.15, 1.0
_copying = threading.Lock()


def sound_of(survey: Survey, name: str) -> Path:
    """The recording's own file, or the report's copy. Until there is a report, a copy is made here."""
    recording, playback, content = survey.playable(name)
    if playback.sound:
        return recording.paths[0]
    folder = survey.folder
    reported, own = (place / copy_name(content) for place in (folder.own / RESULTS, folder.state_folder))
    for copy in (reported, own):
        if folder.inside(copy).is_file():
            return copy
    with _copying:
        if not own.is_file():
            write_copy(recording, own)
    return own


def film(path: Path, start: float, *, playing: bool) -> Iterator[bytes]:
    """The picture at `start` and, if `playing`, on from there in real time: JPEGs, for a format that browsers lack."""
    began = sent = time.monotonic()
    shown = -math.inf
    yield b"--frame\r\n"
    with suppress(av.FFmpegError), open_media(path) as source:
        if not (track := film_of(source)):
            return
        track.thread_type = "AUTO"
        start += (source.start_time or 0) / av.time_base
        source.seek(int(start * av.time_base))
        for frame in source.decode(track):
            due = (frame.time or 0) - start
            if due < max(-0.05, shown + 1 / _FRAMES_A_SECOND):
                continue
            now = time.monotonic()
            if playing and now > began + due + _LATE and now < sent + _LONGEST_WAIT:
                continue
            picture = _jpeg(frame)
            time.sleep(playing * min(max(began + due - time.monotonic(), 0), _LONGEST_WAIT))
            # A browser shows a frame once the next boundary has come.
            yield b"Content-Type: image/jpeg\r\n\r\n%s\r\n--frame\r\n" % picture
            if not playing:
                return
            shown, sent = due, time.monotonic()


def _jpeg(frame: av.VideoFrame) -> bytes:
    small = frame.to_image(width=_WIDTH, height=max(_WIDTH * frame.height // frame.width, 1))  # type: ignore[no-untyped-call]
    small.rotate(frame.rotation, expand=True).save(file := io.BytesIO(), "JPEG", quality=80)
    return file.getvalue()
