"""Where a page finds its sound: the recording itself or, if browsers cannot play that, a copy."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer
from av.stream import Disposition

from demeanor.core.conversation import Conversation
from demeanor.core.keys import key_of, source_key
from demeanor.core.recording import Recording
from demeanor.io.atomic import replacing
from demeanor.io.audio import open_media
from demeanor.io.cache import Cache
from demeanor.io.encoding import encode
from demeanor.io.microphones import open_recording
from demeanor.io.outputs import Draft
from demeanor.report.page import Data, to_url

AUDIO = "audio"
"""The folder of playable copies."""
# MP3 is absent, as browsers guess where a time lies in it, and miss by seconds.
_CODECS = {
    ".wav": ("pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_s32le", "pcm_f32le"),
    ".flac": ("flac",),
    **dict.fromkeys((".m4a", ".m4v", ".mov", ".mp4"), ("aac",)),
    **dict.fromkeys((".oga", ".ogg", ".opus", ".webm"), ("opus", "vorbis")),
}
_PICTURE_CODECS, _PICTURE_FORMATS = ("h264", "vp8", "vp9"), ("yuv420p", "yuvj420p")
# Browsers disagree on where time begins if a track starts late. Up to this many seconds, nobody hears that.
_LATEST_START = 0.1


class Playback(NamedTuple):
    """What browsers make of a recording's own file."""

    sound: bool = False
    """Whether they play all of its sound, from the time that is asked for."""
    picture: bool = False
    """Whether they show its picture with that."""
    filmed: bool = False
    """Whether it has a picture at all."""
    seconds: float | None = None
    """The length that the file states, which is more than its sound's if the picture runs on."""


def playback_of(recording: Recording, content: str) -> Playback:
    """Cached, so that a rerun opens no sound file. `content` is the hash of the recording."""
    key = key_of(source_key("report"), content, [path.suffix for path in recording.paths], "playback")
    return Playback(*Cache.open().data(key, partial(probe, recording)))


def probe(recording: Recording) -> Playback:
    if len(recording.paths) != 1:
        return Playback()
    with open_media(path := recording.paths[0]) as source:
        first, *more = (track for track in source.streams.audio if track.codec_context)
        starts = (source.start_time or 0) / av.time_base, (first.start_time or 0) * (first.time_base or 0)
        sound = bool(
            not more
            and first.codec_context.codec.canonical_name in _CODECS.get(path.suffix.lower(), ())
            and first.codec_context.channels <= 2
            and max(starts) <= _LATEST_START
            and source.duration
        )
        film = (track := film_of(source)) and track.codec_context
        shown = film and film.codec.canonical_name in _PICTURE_CODECS and film.pix_fmt in _PICTURE_FORMATS
        return Playback(sound, sound and bool(shown), bool(film), (source.duration or 0) / av.time_base)


def film_of(source: InputContainer) -> av.VideoStream | None:
    """The track of moving pictures, which an album's cover is not."""
    moving = (track for track in source.streams.video if Disposition.attached_pic not in track.disposition)
    return next((track for track in moving if track.codec_context), None)


def media_data(seconds: float, playback: Playback, urls: Sequence[str]) -> Data:
    """For the player. `lengths` are those that a browser may find in the right file."""
    lengths = [round(each, 2) for each in (seconds, playback.seconds) if each]
    return {"urls": urls, "lengths": lengths, "picture": playback.picture and bool(urls)}


def playable_copy(conversation: Conversation, draft: Draft) -> Path:
    """Make a copy, unless the last run did, and say where it will lie."""
    if draft.needs(name := copy_name(conversation.content), conversation.content):
        write_copy(conversation.recording, draft.path / name)
    return draft.out / name


def copy_name(content: str) -> str:
    return f"{AUDIO}/{content}.flac"


def write_copy(recording: Recording, path: Path) -> None:
    with open_recording(recording) as audio, replacing(path) as draft:
        # FLAC seeks to the sample, and takes a fifth of MP3's time to write.
        encode(audio, draft, container="flac", codec="flac")


def sound_urls(sound: Path, folder: Path, out: Path) -> Sequence[str]:
    """From a page in `folder`: a relative link, then a full one in case `out` is moved on its own."""
    sound = sound.parent.resolve() / sound.name
    try:
        relative = to_url(os.path.relpath(sound, folder.resolve()))
    except ValueError:  # On Windows there is no relative path to another drive.
        return [sound.as_uri()]
    return [relative] if sound.is_relative_to(out.resolve()) else [relative, sound.as_uri()]
