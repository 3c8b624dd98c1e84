"""What an encoder is given."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from demeanor.core.frames import Frames
from demeanor.core.signal import Joined, Signal
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn


@dataclass(frozen=True, eq=False)
class Speech:
    """One speaker's part of a signal, with their turns for the words."""

    signal: Signal
    spans: Spans
    turns: tuple[Turn, ...] = ()
    language: str = ""
    """Its code, such as "en", if that is known."""
    others: Spans = field(default_factory=Spans)
    """When anyone else talks."""

    @cached_property
    def joined(self) -> Joined:
        return Joined(self.signal, self.spans)

    @cached_property
    def kaldi84(self) -> Frames:
        """Of the joined speech, and on its clock. Kept, as several encoders start from it."""
        from demeanor.acoustics.kaldi84 import kaldi84

        return kaldi84(self.joined)

    def on_file_clock(self, frames: Frames) -> Frames:
        """Move rows from the joined speech's clock to the file's."""
        start, end = self.joined.file_times(frames.start, frames.end)
        return replace(frames, start=start, end=end)
