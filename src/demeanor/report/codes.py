"""A recording's scores, each with its course and the moments behind it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from demeanor.core.conversation import Conversation, Status
from demeanor.core.frames import Frames
from demeanor.core.subject import Subject
from demeanor.models.scorer import Scorer
from demeanor.report.moments import telling_moments
from demeanor.report.page import Data
from demeanor.study.codes import Categories, columns_of


def scales(scorer: Scorer) -> list[Data]:
    """A categorical code has `labels`, each with its own verdict. Any other has `limits`."""
    return [
        {"code": code.name, "unit": code.unit, "verdict": verdict, "reason": reason}
        | (
            {"labels": code.kind.labels, "verdicts": scorer.column_verdicts[columns]}
            if isinstance(code.kind, Categories)
            else {"limits": [code.kind.low, code.kind.high]}
        )
        for code, verdict, reason, columns in zip(
            scorer.codes, scorer.verdicts, scorer.reasons, columns_of(scorer.codes), strict=True
        )
    ]


def explain(scorer: Scorer, conversation: Conversation, rows: Sequence[Data]) -> list[Data]:
    """The `headlines` of a recording's rows of codes.csv, each with its course if it has a score."""
    course_of = cache(lambda speaker: scorer.model.course(Subject(conversation, speaker)))

    def course(own: Sequence[Data]) -> Data:
        if not (scored := _scored(own)):
            return {}
        if "start" not in own[0]:
            column = columns_of(scorer.codes)[
                [code.name for code in scorer.codes].index(own[0]["code"])
            ].start
            return _course(course_of(own[0]["speaker"]), column)
        # A model that rates stretches has them as its course.
        start, end, scores = np.array([(row["start"], row["end"], row["score"]) for row in scored]).T
        return _course(Frames(scores[:, None], start, end, ()), 0)

    return [_headline(own) | course(own) for own in _by_speaker_and_code(rows)]


def headlines(rows: Sequence[Data]) -> list[Data]:
    """One entry for each speaker and code, from a recording's rows of codes.csv."""
    return list(map(_headline, _by_speaker_and_code(rows)))


def packed_times(frames: Frames) -> Data:
    """In hundredths of a second."""
    start, end = (np.column_stack([frames.start, frames.end]) * 100).round().astype(int).T.tolist()
    return {"start": start, "end": end}


def _by_speaker_and_code(rows: Sequence[Data]) -> Iterable[list[Data]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["speaker"], row["code"]].append(row)
    return groups.values()


def _scored(rows: Sequence[Data]) -> list[Data]:
    return [row for row in rows if row["score"] is not None]


def _headline(rows: Sequence[Data]) -> Data:
    """The only row, or the mean of rated stretches, which has no interval."""
    if "start" not in rows[0] or not (scored := _scored(rows)):
        return rows[0]
    mean = round(np.mean([row["score"] for row in scored]), 3)
    status = next((row["status"] for row in scored if row["status"] != Status.OK), Status.OK)
    return scored[0] | {"score": mean, "low": None, "high": None, "stretches": len(scored), "status": status}


def _course(course: Frames, column: int) -> Data:
    scores = course.values[:, column].astype(float)
    raised, lowered = telling_moments(course.start, course.end, scores)
    return {
        "course": packed_times(course) | {"values": scores.round(2).tolist()},
        "raised": np.round(raised, 5).tolist(),
        "lowered": np.round(lowered, 5).tolist(),
    }
