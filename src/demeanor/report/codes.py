"""A recording's scores, each with its course and the moments behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.conversation import Status
from demeanor.core.frames import Frames
from demeanor.core.recipe import Model
from demeanor.core.subject import Subject
from demeanor.report.moments import telling_moments
from demeanor.report.page import Data


@dataclass(frozen=True, eq=False)
class Codebook:
    """A model, with its codes' names, verdicts and `limits`, shape (2, codes), and the subjects that it scored."""

    model: Model
    codes: Sequence[str]
    verdicts: Sequence[str]
    limits: Floats
    subjects: Sequence[Subject]

    @cached_property
    def _subjects(self) -> dict[tuple[str, str], Subject]:
        return {(subject.conversation.id, subject.speaker): subject for subject in self.subjects}

    def scales(self) -> list[Data]:
        return [
            {"code": code, "verdict": verdict, "limits": limits}
            for code, verdict, limits in zip(self.codes, self.verdicts, self.limits.T.tolist(), strict=True)
        ]

    def explain(self, recording: str, rows: Sequence[Data]) -> list[Data]:
        """One entry for each speaker and code, from the recording's rows of codes.csv."""
        entries = []
        for speaker in dict.fromkeys(row["speaker"] for row in rows):
            own = [row for row in rows if row["speaker"] == speaker]
            if "start" in own[0]:
                entries += [_stretches([row for row in own if row["code"] == code]) for code in self.codes]
            elif own[0]["score"] is None:
                entries += own
            else:
                course = self.model.course(self._subjects[recording, speaker])
                entries += [row | _course(course, self.codes.index(row["code"])) for row in own]
        return entries


def packed_times(frames: Frames) -> Data:
    """In hundredths of a second."""
    start, end = (np.column_stack([frames.start, frames.end]) * 100).round().astype(int).T.tolist()
    return {"start": start, "end": end}


def _stretches(rows: Sequence[Data]) -> Data:
    """A model that rates stretches has them as its course, and their mean has no interval."""
    if not (scored := [row for row in rows if row["score"] is not None]):
        return rows[0]
    start, end, scores = np.array([(row["start"], row["end"], row["score"]) for row in scored]).T
    statuses = [row["status"] for row in scored if row["status"] != Status.OK]
    return scored[0] | {
        **{"score": round(scores.mean(), 3), "low": None, "high": None, "stretches": len(scored)},
        "status": statuses[0] if statuses else Status.OK,
        **_course(Frames(scores[:, None], start, end, ()), 0),
    }


def _course(course: Frames, column: int) -> Data:
    scores = course.values[:, column].astype(float)
    raised, lowered = telling_moments(course.start, course.end, scores)
    return {
        "course": packed_times(course) | {"values": scores.round(2).tolist()},
        "raised": np.round(raised, 5).tolist(),
        "lowered": np.round(lowered, 5).tolist(),
    }
