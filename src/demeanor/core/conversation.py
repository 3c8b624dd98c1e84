"""A recording after listening: who spoke when, and each speaker's primitives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Self

from demeanor.core.arrays import Floats
from demeanor.core.emotions import EMOTIONS, PROSODY
from demeanor.core.errors import DemeanorError
from demeanor.core.frames import Frames
from demeanor.core.recording import Recording
from demeanor.core.spans import Spans
from demeanor.core.turns import Turns


class Status(StrEnum):
    OK = "ok"
    LITTLE_SPEECH = "too little speech"
    NOISY = "too noisy"
    DAMAGED = "damaged file"
    NO_WORDS = "no transcript"
    DOUBTFUL = "voices hard to tell apart"
    NO_SOUND = "no sound"
    TRAINED_ON = "trained on this recording"
    NEW_ROLE = "role never rated"
    OTHER_WORDS = "words found another way"
    UNFAMILIAR = "unlike the training recordings"
    UNRELIABLE = "cannot be automated yet"
    NO_STANDARD = "coders disagree too much"


class Problem(NamedTuple):
    """A row of problems.csv."""

    recording: str
    problem: str
    remedy: str

    @classmethod
    def of(cls, error: DemeanorError, recording: str = "") -> Self:
        return cls(recording, error.problem, error.remedy)


class Note(NamedTuple):
    """A row of notes.csv: how something was read, or what was passed over without harm."""

    recording: str
    note: str


@dataclass(frozen=True, eq=False)
class Voice:
    """One speaker in one recording. `speech` leaves out pauses and overlaps; `primitives` is by encoder."""

    speech: Spans
    snr_db: float
    level_db: float
    status: Status
    primitives: Mapping[str, Frames]
    channel: int | None = None
    """Their own microphone, if they have one."""

    @cached_property
    def emotions(self) -> Frames:
        """Each second's seven probabilities, which lead the tone encoder's columns."""
        tone = self.primitives.get("tone")
        return tone.select(slice(len(EMOTIONS))) if tone else Frames.empty(EMOTIONS)

    @cached_property
    def prosody(self) -> Frames:
        """For the same seconds as `emotions`."""
        return self.primitives.get("prosody") or Frames.empty(PROSODY)


@dataclass(frozen=True, eq=False)
class Conversation:
    """`content` is a hash of the sound files, or else of the words.

    `source` says how the speakers were found, and `file` in what.
    `named` is False if we numbered the speakers ourselves. `recogniser` found the words, unless a person typed
    them. `fingerprint` changes whenever the turns, the voices or their primitives may have.
    """

    recording: Recording
    content: str
    seconds: float
    turns: Turns
    source: str
    named: bool
    voices: Mapping[str, Voice]
    problems: tuple[Problem, ...] = ()
    notes: tuple[Note, ...] = ()
    file: str = ""
    recogniser: str = ""
    language: str = ""
    doubtful: bool = False
    """Whether the voices could not be told apart well."""
    fingerprint: str = ""
    summaries: dict[object, Floats] = field(default_factory=dict, init=False, repr=False)
    """Where recipes keep what they pool for each turn, so that each fold need not."""

    @property
    def id(self) -> str:
        return self.recording.id
