"""What one rating is about."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.conversation import Conversation, Status, Voice
from demeanor.core.frames import Frames
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn

EVERYONE = ""
MIN_SPEECH_SECONDS = 1.0


@dataclass(frozen=True, eq=False)
class Subject:
    """A speaker in a recording, or `EVERYONE` in it, from `start` to `end` seconds."""

    conversation: Conversation
    speaker: str
    start: float = 0.0
    end: float = np.inf
    attributes: Mapping[str, str] = field(default_factory=dict)
    """What the sheet says of them, such as sex, by lower-case column name."""
    turn: int | None = None
    """Its place among the conversation's turns, if it is one turn."""
    summaries: dict[object, Floats] = field(default_factory=dict, init=False, repr=False)
    """Where recipes keep what they pool from this subject alone, so that each fold need not."""

    @property
    def stretch(self) -> Spans:
        return Spans([(self.start, self.end)])

    @property
    def voices(self) -> list[Voice]:
        return [voice for name, voice in self.conversation.voices.items() if self.speaker in (name, EVERYONE)]

    @property
    def speech(self) -> Spans:
        return Spans(np.concatenate([voice.speech.pairs for voice in self.voices])) & self.stretch

    @property
    def turns(self) -> list[Turn]:
        own = (turn for turn in self.conversation.turns if self.speaker in (turn.speaker, EVERYONE))
        return [turn for turn in own if turn.end > self.start and turn.start < self.end]

    @property
    def has_words(self) -> bool:
        return any(turn.text for turn in self.turns)

    @property
    def status(self) -> Status:
        """Whether there is enough clean speech to score."""
        faults = [voice.status for voice in self.voices if voice.status in (Status.DAMAGED, Status.NOISY)]
        if len(faults) == len(self.voices):
            return faults[0]
        # A turn of "mhm" has a label too.
        enough = self.turn is not None or self.speech.seconds >= MIN_SPEECH_SECONDS
        return Status.OK if enough else Status.LITTLE_SPEECH

    def frames(self, encoder: str) -> Frames:
        """This subject's primitives, in order of time."""
        return self._merged(self.voices, encoder)

    def partner_frames(self, encoder: str) -> Frames:
        """Everyone else's primitives. No rows if nobody else speaks."""
        others = [voice for voice in self.conversation.voices.values() if voice not in self.voices]
        return self._merged(others, encoder) if others else self.frames(encoder)[:0]

    def _merged(self, voices: Iterable[Voice], encoder: str) -> Frames:
        parts = [voice.primitives[encoder] for voice in voices]
        if self.start > 0 or self.end < np.inf:
            parts = [part[(part.end > self.start) & (part.start < self.end)] for part in parts]
        return Frames.merged(parts)
