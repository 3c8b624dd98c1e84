"""A package that adds an encoder and a recipe, as it lies once installed. Its citations are made up."""

import os
from dataclasses import dataclass

import numpy as np

from demeanor import Citation, Encoder, Frames, Model, Recipe


def contour(speech):
    """How much the level swings in each second, and the process that measured it."""
    samples = speech.joined[:]
    seconds = samples[: len(samples) // 16000 * 16000].reshape(-1, 20, 800)
    swing = np.log(seconds.std(axis=2) + 1e-4).std(axis=1)
    start = np.arange(len(swing), dtype=float)
    values = np.column_stack([swing, np.full(len(swing), os.getpid())])
    return speech.on_file_clock(Frames(values, start, start + 1, ("swing", "process id")))


def swings(subjects):
    return np.array([[1, subject.frames("contour").values[:, 0].mean()] for subject in subjects])


@dataclass(frozen=True)
class FittedLine(Model, kind="tiny-lab/line"):
    weights: np.ndarray
    encoders = ("contour",)

    def predict(self, subjects):
        return swings(subjects) @ self.weights


class Line(Recipe):
    name, description, encoders = "line", "a straight line", ("contour",)
    citation = Citation("Test, 1805", "Test (1805). On lines.")

    def fit(self, study):
        return FittedLine(np.linalg.lstsq(swings(study.subjects), study.means)[0])


CONTOUR = Encoder(
    "contour", contour, "swings in level", citation=Citation("Test, 1933", "Test (1933). On level.")
)
LINE = Line()
