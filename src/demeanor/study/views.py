"""Views: ways to sum a subject up in one row of numbers. None of them sees a rating."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.frames import Frames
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


# Each gives a term per row whose mean is the statistic, so a linear model's score splits exactly into moments.
# The mean and the peak keep a person who is hostile throughout; spread and trend are relative to the speaker.
POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda rows: rows,
    "spread": _spread,
    "trend": _trend,
    "peak": _peak,
}


class View(Stored, ABC):
    @property
    def encoders(self) -> tuple[str, ...]:
        return ()

    @abstractmethod
    def summarise(self, subject: Subject) -> Floats:
        """Shape (n_columns,), with NaN for what is unknown, or (0,) if everything is."""

    def terms(self, subject: Subject) -> Frames | None:
        """Rows whose mean is the summary, if it is made of the subject's own moments."""
        return None

    def table(self, subjects: Sequence[Subject]) -> Floats:
        """Shape (subjects, n_columns)."""
        for subject in subjects:
            if self not in subject.summaries:
                subject.summaries[self] = self.summarise(subject)
        rows = [subject.summaries[self] for subject in subjects]
        unknown = np.full(max(map(len, rows), default=0), np.nan, np.float32)
        return np.array([row if len(row) else unknown for row in rows])


@dataclass(frozen=True)
class Pooled(View, kind="pooled"):
    """An encoder's primitives, up to column `last`, the subject's or their partner's, pooled over time."""

    encoder: str
    poolings: tuple[str, ...] = ("mean", "spread")
    last: int | None = None
    partner: bool = False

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
        rows = frames.values[:, : self.last].astype(np.float32)
        return [POOLINGS[name](rows) for name in self.poolings]


@dataclass(frozen=True)
class Timing(View, kind="timing"):
    """Talk time, pauses, overlaps and response latency."""

    def summarise(self, subject: Subject) -> Floats:
        return np.array(turn_taking(subject))


@dataclass(frozen=True)
class Confounds(View):
    """Talk time, loudness and noise, with the attributes named: as numbers, or as (name, category) pairs."""

    numbers: tuple[str, ...] = ()
    categories: tuple[tuple[str, str], ...] = ()

    def summarise(self, subject: Subject) -> Floats:
        quality = np.nanmean([(voice.level_db, voice.snr_db) for voice in subject.voices], axis=0)
        numbers = [float(subject.attributes.get(name) or "nan") for name in self.numbers]
        categories = [subject.attributes.get(name) == value for name, value in self.categories]
        return np.array([np.log1p(subject.speech.seconds), *quality, *numbers, *categories])
