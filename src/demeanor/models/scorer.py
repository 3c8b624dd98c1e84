"""A trained model with all that it needs to score new recordings. This is what a model folder holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.conversation import Conversation, Status
from demeanor.core.stored import Stored
from demeanor.core.subject import EVERYONE, Subject
from demeanor.encoders.channel import CHANNEL
from demeanor.encoders.encoder import Encoder
from demeanor.encoders.prosody import TIMELINE
from demeanor.models.folder import read_model
from demeanor.models.recipe import Model
from demeanor.models.scope import Scope
from demeanor.study.calibration import Calibration
from demeanor.study.codes import Categories, Code, Unit, as_probabilities, columns_of
from demeanor.study.predictions import Predictions

_SCORE_COLUMNS = ["recording", "speaker", "code", "score", "low", "high", "status"]
LABEL_COLUMNS = ["recording", "speaker", "start", "end", "code", "label", "probability", "status"]
_FAILED = (Status.UNRELIABLE, Status.NO_STANDARD)
Row = dict[str, Any]
Options = TypeVar("Options", bound=Mapping[str, Any])


@dataclass(frozen=True, eq=False)
class Scorer(Stored, kind="scorer"):
    """The encoders travel with the model, so that new weights in a later release cannot change its scores.

    There is a verdict and a reason for each code, and `column_verdicts` has each category's own.
    """

    provenance: dict[str, Any]
    options: dict[str, Any]
    """Those that decide what it hears, which `analyze` takes as its defaults."""
    codes: tuple[Code, ...]
    verdicts: tuple[str, ...]
    reasons: tuple[str, ...]
    column_verdicts: tuple[str, ...]
    model: Model
    encoders: tuple[Encoder, ...]
    calibration: Calibration
    scope: Scope
    per_speaker: bool
    stretch_seconds: float | None

    @classmethod
    def of(
        cls,
        recipe: str,
        model: Model,
        held_out: Predictions,
        codes: pd.DataFrame,
        labels: pd.DataFrame | None,
    ) -> Self:
        """`codes` and `labels` are the evaluation of the `held_out` predictions, by code and by category."""
        study, by_label = held_out.study, iter([] if labels is None else labels["verdict"])
        options: dict[str, Any] = dict(study.batch.options if study.batch else {})
        stretch = float(np.median([subject.end - subject.start for subject in study.subjects]))
        size = {"subjects": len(study), "groups": len(np.unique(study.groups))}
        return cls(
            provenance={"demeanor": version("demeanor"), "recipe": recipe, **size},
            options={name: str(options[name]) for name in ("transcribe", "language") if options.get(name)},
            codes=study.codes,
            verdicts=tuple(codes["verdict"]),
            reasons=tuple(codes["reason"]),
            column_verdicts=tuple(
                next(by_label) if isinstance(code.kind, Categories) else verdict
                for code, verdict in zip(study.codes, codes["verdict"], strict=True)
                for _ in range(code.kind.width)
            ),
            model=model,
            encoders=tuple(
                each for each in study.encoders if each.name in (*TIMELINE, CHANNEL.name, *model.encoders)
            ),
            calibration=Calibration.of(held_out.scores, study.means, study.groups, study),
            scope=Scope.of(model, study),
            per_speaker=all(subject.speaker != EVERYONE for subject in study.subjects),
            stretch_seconds=stretch if np.isfinite(stretch) else None,
        )

    def with_defaults(self, options: Options) -> Options:
        return cast(Options, {**self.options, **options})

    @property
    def units(self) -> set[str]:
        return {code.unit for code in self.codes}

    @property
    def columns(self) -> list[str]:
        """Those of codes.csv."""
        return [*_SCORE_COLUMNS, "start", "end"] if self.units & {Unit.STRETCH, Unit.TURN} else _SCORE_COLUMNS

    def subjects(self, conversation: Conversation) -> list[Subject]:
        """The same kind of thing that was rated: turns, speakers or the whole recording, whole or in stretches."""
        if Unit.TURN in self.units:
            turns = enumerate(conversation.turns)
            return [Subject(conversation, turn.speaker, turn.start, turn.end, turn=at) for at, turn in turns]
        speakers = list(conversation.voices) if self.per_speaker else [EVERYONE]
        if not (length := self.stretch_seconds):
            return [Subject(conversation, speaker) for speaker in speakers]
        starts = np.arange(0, conversation.seconds, length).tolist()
        return [Subject(conversation, who, start, start + length) for who in speakers for start in starts]

    def predict(self, subjects: Sequence[Subject]) -> Floats:
        """Laid out as a study's `means`."""
        return as_probabilities(self.model.predict(subjects), self.codes)

    def score(self, conversation: Conversation) -> Iterator[Row]:
        """A row for each subject and code: with a score and its interval, or a label and its probability.

        A subject without enough clean speech has only a status. A turn also has the status of its speaker.
        """
        subjects = self.subjects(conversation)
        speakers = {name: Subject(conversation, name) for name in conversation.voices}
        judged = [subject if subject.turn is None else speakers[subject.speaker] for subject in subjects]
        shared = {each: self.scope.fault(each) for each in dict.fromkeys(judged)}
        doubts = {
            each: [self.scope.doubt(each, code) for code in self.codes] for each in shared if not shared[each]
        }
        own = self.scope.turn_faults(conversation) if Unit.TURN in self.units else [None] * len(subjects)
        faults = [shared[each] or fault for each, fault in zip(judged, own, strict=True)]
        scored = [subject for subject, fault in zip(subjects, faults, strict=True) if not fault]
        scores = dict(zip(scored, self.predict(scored) if scored else (), strict=True))
        for subject, each, fault in zip(subjects, judged, faults, strict=True):
            who = {"recording": conversation.id, "speaker": subject.speaker, "start": subject.start}
            who["end"] = conversation.seconds if np.isinf(subject.end) else subject.end
            for index, (code, columns) in enumerate(zip(self.codes, columns_of(self.codes), strict=True)):
                if code.unit != Unit.TURN or not self.scope.is_for_others(subject.speaker, code):
                    doubt = str(fault or doubts[each][index])
                    values = {} if fault else self._values(index, columns, scores[subject])
                    yield who | {"code": code.name, "status": doubt, "doubt": doubt} | values

    def failure(self, index: int, column: int) -> str | None:
        """The verdict of a code, or of the category in one of its columns, if that failed its evaluation."""
        return next(
            (each for each in (self.verdicts[index], self.column_verdicts[column]) if each in _FAILED), None
        )

    def _values(self, index: int, columns: slice, scores: Floats) -> Row:
        kind, column = self.codes[index].kind, columns.start
        if isinstance(kind, Categories):
            column += int(self.calibration.preferences(scores)[columns].argmax())
            values: Row = {
                "label": kind.labels[column - columns.start],
                "probability": round(scores[column], 3),
                "chances": scores[columns].round(4).tolist(),
            }
        else:
            bounds = scores[column] + np.array(
                [-self.calibration.below[column], self.calibration.above[column]]
            )
            figures = np.r_[scores[column], bounds.clip(kind.low, kind.high)].round(3).tolist()
            values = dict(zip(("score", "low", "high"), figures, strict=True))
        return values | ({"status": failed} if (failed := self.failure(index, column)) else {})


def load_scorer(folder: Path) -> Scorer:
    scorer: Scorer = read_model(folder)
    return scorer
