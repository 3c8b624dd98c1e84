"""Views: ways to sum a subject up in one row of numbers. None of them sees a rating."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.frames import Frames
from demeanor.core.spans import Spans
from demeanor.core.stored import Stored
from demeanor.core.subject import Subject
from demeanor.encoders.turn_taking import turn_taking

_PEAK_ROWS = 3


def _spread(rows: Floats) -> Floats:
    squares = np.square(rows - rows.mean(axis=0))
    return np.asarray(squares / np.sqrt(squares.mean(axis=0) + 1e-12))


def _trend(rows: Floats) -> Floats:
    return np.asarray((rows - rows.mean(axis=0)) * np.linspace(-1, 1, len(rows), dtype=np.float32)[:, None])


def _peak(rows: Floats) -> Floats:
    top = np.argsort(rows, axis=0)[-_PEAK_ROWS:]
    weights = np.zeros_like(rows)
    np.put_along_axis(weights, top, len(rows) / len(top), axis=0)
    return np.asarray(rows.mean(axis=0) + weights * (rows - rows.mean(axis=0)))


def _high(rows: Floats) -> Floats:
    """The fourth-power mean, which a burst raises. Unlike the peak, it does not grow with a recording's length."""
    powers = np.square(np.square(rows))
    return np.asarray(powers / (powers.mean(axis=0) + 1e-12) ** 0.75)


# Each gives a term per row whose mean is the statistic, so a linear model's score splits exactly into moments.
# The mean and the peak keep a person who is hostile throughout; spread and trend are relative to the speaker.
POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda rows: rows,
    "spread": _spread,
    "trend": _trend,
    "peak": _peak,
    "high": _high,
}


class View(Stored, ABC):
    @property
    def encoders(self) -> tuple[str, ...]:
        return ()

    @property
    def whole(self) -> "View | None":
        """The view of a whole speaker that has the same columns."""
        return self

    @abstractmethod
    def summarise(self, subject: Subject) -> Floats:
        """Shape (n_columns,), with NaN for what is unknown, or (0,) if everything is."""

    def terms(self, subject: Subject) -> Frames | None:
        """Rows whose mean is the summary, if it is made of the subject's own moments."""
        return None

    def rows(self, subjects: Sequence[Subject]) -> list[Floats]:
        for subject in subjects:
            if self not in subject.summaries:
                subject.summaries[self] = self.summarise(subject)
        return [subject.summaries[self] for subject in subjects]

    def table(self, subjects: Sequence[Subject]) -> Floats:
        """Shape (subjects, n_columns)."""
        rows = self.rows(subjects)
        unknown = np.full(max(map(len, rows), default=0), np.nan, np.float32)
        return np.array([row if len(row) else unknown for row in rows], np.float32).reshape(
            len(rows), len(unknown)
        )

    def drift(self, pairs: Sequence[tuple[Subject, Subject]]) -> Floats:
        """How the view changes from each subject to its altered copy. Empty if it reads what was not altered."""
        copied = pairs and all(name in pairs[0][1].voices[0].primitives for name in self.encoders)
        if not (copied and self.whole):
            return np.empty(0)
        before, after = np.split(
            self.whole.table([subject for side in zip(*pairs, strict=True) for subject in side]), 2
        )
        return np.nan_to_num(after - before)


@dataclass(frozen=True)
class Pooled(View, kind="pooled"):
    """An encoder's primitives, from column `first` to `last`, the subject's or their partner's, pooled over time."""

    encoder: str
    poolings: tuple[str, ...] = ("mean", "spread")
    last: int | None = None
    partner: bool = False
    first: int = 0
    by_time: bool = False
    """Whether rows count by their length, so that many a "yeah" does not swamp one long turn."""

    @property
    def encoders(self) -> tuple[str, ...]:
        return (self.encoder,)

    def summarise(self, subject: Subject) -> Floats:
        frames = subject.partner_frames(self.encoder) if self.partner else subject.frames(self.encoder)
        return (
            np.concatenate([terms.mean(axis=0) for terms in self._terms(frames)])
            if len(frames)
            else np.empty(0)
        )

    def terms(self, subject: Subject) -> Frames | None:
        frames = subject.frames(self.encoder)
        if self.partner or not len(frames):
            return None
        return replace(frames, values=np.hstack(self._terms(frames)), columns=())

    def _terms(self, frames: Frames) -> list[Floats]:
        rows = frames.values[:, self.first : self.last].astype(np.float32)
        lengths = (frames.end - frames.start + 1e-6).astype(np.float32)[:, None]
        rows = rows * (lengths / lengths.mean()) if self.by_time else rows
        return [POOLINGS[name](rows) for name in self.poolings]


@dataclass(frozen=True)
class TurnTaking(View, kind="turn-taking"):
    """Shares and rates of talk, pauses, overlaps and replies, none of which follows the recording's length."""

    def summarise(self, subject: Subject) -> Floats:
        spoken = (Spans([turn[:2] for turn in subject.conversation.turns]) & subject.stretch).pairs.ravel()
        if not len(spoken):
            return np.empty(0)
        timing = turn_taking(replace(subject, start=spoken[0], end=spoken[-1]))
        # With nobody to answer, one turn is the whole recording.
        return np.array(timing if timing.talk_share < 1 else timing._replace(mean_turn_seconds=np.nan))


@dataclass(frozen=True)
class Timing(View, kind="timing"):
    """What model folders of format 1 read in place of `TurnTaking`."""

    def summarise(self, subject: Subject) -> Floats:
        return np.array(turn_taking(subject))
