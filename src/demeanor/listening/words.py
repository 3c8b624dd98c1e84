"""The step that gives turns their words."""

from dataclasses import replace

from demeanor.core.options import RecordingOptions
from demeanor.listening.sound import Sound
from demeanor.speakers.speakers import Speakers


def find_words(sound: Sound, speakers: Speakers, options: RecordingOptions) -> Speakers:
    """A lab's own transcript comes first."""
    if options.get("no_words"):
        return replace(speakers, turns=speakers.turns.without_words())
    return replace(speakers, language=options.get("language") or "")
