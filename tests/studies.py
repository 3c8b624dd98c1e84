"""Synthetic studies whose primitives are made up, so that recipes can be tested without audio."""

from pathlib import Path

import numpy as np

from demeanor.core.conversation import Conversation, Status, Voice
from demeanor.core.frames import Frames, numbered
from demeanor.core.recording import Recording
from demeanor.core.spans import Spans
from demeanor.core.subject import Subject
from demeanor.core.turns import Turns
from demeanor.study.codes import Code, Scale
from demeanor.study.study import Study


class AnyEncoder(dict):
    """The same rows under every encoder's name, repeated sideways to the width that ER's layers must have."""

    WIDTHS = {"er0": 8400, "er1": 96 * 46, "er2": 96 * 21, "er3": 96 * 9}  # noqa: RUF012

    def __init__(self, rows):
        self.rows = np.asarray(rows, np.float32)

    def __missing__(self, encoder):
        width = self.WIDTHS.get(encoder, self.rows.shape[1])
        values = self.rows[:, np.arange(width) * self.rows.shape[1] // width]
        start = np.arange(len(values), dtype=float)
        return Frames(values, start, start + 1, numbered("x", width))


def subject(rows, name="r", **attributes):
    speech = Spans([(0, len(rows))])
    voice = Voice(speech, 30.0, -25.0, Status.OK, AnyEncoder(rows))
    recording = Recording(name, (Path(f"{name}.wav"),))
    turns = Turns.from_spans({"A": speech})
    conversation = Conversation(recording, name, len(rows) + 1.0, turns, "made up", True, {"A": voice})
    return Subject(conversation, "A", attributes=attributes)


def study(sequences, ratings, groups=None):
    """`ratings` is (subjects,), (subjects, codes) or (subjects, codes, raters)."""
    ratings = np.asarray(ratings, float)
    ratings = ratings.reshape(ratings.shape + (1,) * (3 - ratings.ndim))
    subjects = tuple(subject(rows, f"r{index}") for index, rows in enumerate(sequences))
    binary = [bool(np.isin(own[~np.isnan(own)], (0, 1)).all()) for own in ratings.swapaxes(0, 1)]
    codes = tuple(
        Code(f"code_{i}", Scale(np.nanmin(ratings), np.nanmax(ratings), each))
        for i, each in enumerate(binary)
    )
    return Study(subjects, codes, ratings, np.arange(len(subjects)) if groups is None else np.asarray(groups))


def planted(n=60, *, seconds=8, width=10, raters=1, rater_noise=0.0, seed=0):
    """A study of one code, which shifts the first half of the columns, and its true values."""
    rng = np.random.default_rng(seed)
    truth = rng.normal(size=n)
    shift = np.arange(width) < width // 2
    sequences = [
        rng.normal(size=(seconds + i % 3, width)) + 2 * value * shift for i, value in enumerate(truth)
    ]
    ratings = 5 + truth[:, None, None] + rng.normal(0, rater_noise, (n, 1, raters))
    return study(sequences, ratings, np.arange(n) // 2), truth
