"""Where a page finds its sound: the recording itself or, if browsers cannot play that, a copy."""

import os
from collections.abc import Sequence
from pathlib import Path

from demeanor.core.conversation import Conversation
from demeanor.core.recording import Recording
from demeanor.io.audio import open_media
from demeanor.io.encoding import encode
from demeanor.io.outputs import Draft
from demeanor.io.recordings import open_recording
from demeanor.report.page import to_url

AUDIO = "audio"
"""The folder of playable copies."""
_CODECS = {
    ".wav": ("pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_s32le", "pcm_f32le"),
    ".flac": ("flac",),
    ".mp3": ("mp3",),
    **dict.fromkeys((".m4a", ".m4v", ".mov", ".mp4"), ("aac",)),
    **dict.fromkeys((".oga", ".ogg", ".opus", ".webm"), ("opus", "vorbis")),
}


def browsers_play(recording: Recording) -> bool:
    """Whether it is one file, of a kind that browsers play, with no channel that they would drop."""
    path, *others = recording.paths
    if others or path.suffix.lower() not in _CODECS:
        return False
    with open_media(path) as source:
        first, *more = (track.codec_context for track in source.streams.audio if track.codec_context)
        return not more and first.codec.canonical_name in _CODECS[path.suffix.lower()] and first.channels <= 2


def playable_copy(conversation: Conversation, draft: Draft) -> Path:
    """Make a copy, unless the last run did, and say where it will lie."""
    name = f"{AUDIO}/{conversation.content}.flac"
    if draft.needs(name, conversation.content):
        (draft.path / AUDIO).mkdir(exist_ok=True)
        with open_recording(conversation.recording) as audio:
            # FLAC seeks to the sample, and takes a fifth of MP3's time to write.
            encode(audio, draft.path / name, container="flac", codec="flac")
    return draft.out / name


def sound_urls(sound: Path, folder: Path, out: Path) -> Sequence[str]:
    """From a page in `folder`: a relative link, then a full one in case `out` is moved on its own."""
    sound = sound.parent.resolve() / sound.name
    try:
        relative = to_url(os.path.relpath(sound, folder.resolve()))
    except ValueError:  # On Windows there is no relative path to another drive.
        return [sound.as_uri()]
    return [relative] if sound.is_relative_to(out.resolve()) else [relative, sound.as_uri()]
