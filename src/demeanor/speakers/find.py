"""Who speaks when, by the best way that a recording allows."""

from pathlib import Path

from demeanor.core.errors import RecordingError
from demeanor.core.recording import Recording
from demeanor.core.turns import Turns
from demeanor.io.audio import Audio
from demeanor.io.networks import Download
from demeanor.io.turns import is_timed, read_turns
from demeanor.speakers.activity import Activity
from demeanor.speakers.speakers import Speakers, numbered

__all__ = ["DOWNLOADS", "VERSION", "Speakers", "find_speakers"]

VERSION = "1"
"""Changes whenever the results do, so that cached ones are found again."""
DOWNLOADS: tuple[Download, ...] = ()


def find_speakers(
    recording: Recording, audio: Audio, activity: Activity, *, speakers: int | None
) -> Speakers:
    """`activity` is that of `audio` as one channel. `speakers` is how many people talk, if that is known."""
    if recording.transcript and is_timed(recording.transcript):
        return _from_turn_file(recording.transcript, recording.id, audio.seconds)
    if speakers == 1:
        return Speakers(Turns.from_spans({numbered(0): activity.speech}), "one speaker", named=False)
    raise RecordingError(f"{recording.id} has no timed turns.", "Add a turn file, or pass --speakers 1.")


def _from_turn_file(path: Path, recording_id: str, seconds: float) -> Speakers:
    turns = read_turns(path, recording_id)
    inside = Turns(turn._replace(end=min(turn.end, seconds)) for turn in turns if turn.start < seconds)
    last = max((turn.end for turn in turns), default=0)
    overrun = (
        f"{path.name} has turns up to {last:.1f} s, but the sound ends at {seconds:.1f} s.",
        "Check that the file belongs to this recording, and that its times are in the right unit.",
    )
    if len(turns) and not len(inside):
        raise RecordingError(*overrun)
    return Speakers(inside, f"turn file {path.name}", named=True, warnings=[overrun] * (last > seconds + 1))
