"""A trained model with all that it needs to score new recordings. This is what a model folder holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.conversation import Conversation, Status
from demeanor.core.stored import Stored
from demeanor.core.subject import EVERYONE, Subject
from demeanor.encoders.encoder import Encoder
from demeanor.models.familiarity import Familiarity
from demeanor.models.folder import read_model
from demeanor.models.recipe import Model
from demeanor.study.codes import Code
from demeanor.study.study import Study

# Half of what the quietest rated speakers said is enough to score, and this many seconds always are.
_ENOUGH_SPEECH = 10.0
_COLUMNS = ["recording", "speaker", "code", "score", "low", "high", "status"]


@dataclass(frozen=True, eq=False)
class Scorer(Stored, kind="scorer"):
    """The encoders travel with the model, so that new weights in a later release cannot change its scores."""

    provenance: dict[str, Any]
    codes: tuple[Code, ...]
    verdicts: tuple[str, ...]
    model: Model
    encoders: tuple[Encoder, ...]
    half_widths: Floats
    familiarity: Familiarity
    per_speaker: bool
    stretch_seconds: float | None
    least_speech_seconds: float
    needs_words: bool

    @classmethod
    def of(
        cls, recipe: str, model: Model, study: Study, verdicts: tuple[str, ...], half_widths: Floats
    ) -> Self:
        subjects = study.subjects
        stretch = float(np.median([subject.end - subject.start for subject in subjects]))
        quietest = float(np.quantile([subject.speech.seconds for subject in subjects], 0.05))
        encoders = tuple(each for each in study.encoders if each.name in ("tone", *model.encoders))
        return cls(
            provenance={
                "demeanor": version("demeanor"),
                "recipe": recipe,
                "subjects": len(study),
                "groups": len(np.unique(study.groups)),
            },
            codes=study.codes,
            verdicts=verdicts,
            model=model,
            encoders=encoders,
            half_widths=half_widths,
            familiarity=Familiarity.of(subjects),
            per_speaker=all(subject.speaker != EVERYONE for subject in subjects),
            stretch_seconds=stretch if np.isfinite(stretch) else None,
            least_speech_seconds=min(quietest / 2, _ENOUGH_SPEECH),
            needs_words=any(each.reads_words for each in encoders)
            and bool(np.mean([subject.has_words for subject in subjects]) > 0.8),
        )

    @property
    def limits(self) -> Floats:
        """Shape (2, codes)."""
        return np.array([(code.kind.low, code.kind.high) for code in self.codes]).T

    @property
    def columns(self) -> list[str]:
        """Those of codes.csv."""
        return [*_COLUMNS, "start", "end"] if self.stretch_seconds else _COLUMNS

    def subjects(self, conversation: Conversation) -> list[Subject]:
        """The same kind of thing that was rated: speakers or the whole recording, whole or in stretches."""
        speakers = list(conversation.voices) if self.per_speaker else [EVERYONE]
        if not (length := self.stretch_seconds):
            return [Subject(conversation, speaker) for speaker in speakers]
        starts = np.arange(0, conversation.seconds, length).tolist()
        return [Subject(conversation, who, start, start + length) for who in speakers for start in starts]

    def score(self, subjects: Sequence[Subject]) -> pd.DataFrame:
        """The rows of codes.csv. A subject without enough clean speech has a status and no score."""
        statuses = np.array([self._status(subject) for subject in subjects], object)
        scores = np.full((len(subjects), len(self.codes)), np.nan)
        if len(rows := np.flatnonzero(statuses == Status.OK)):
            scored = [subjects[row] for row in rows.tolist()]
            scores[rows] = self.model.predict(scored)
            statuses[rows[~self.familiarity.covers(scored)]] = Status.UNFAMILIAR
        failed = (np.array(self.verdicts) == Status.UNRELIABLE) & ~np.isnan(scores)
        table = subject_columns(subjects, [code.name for code in self.codes]).assign(
            score=scores.ravel(),
            low=(scores - self.half_widths).clip(*self.limits).ravel(),
            high=(scores + self.half_widths).clip(*self.limits).ravel(),
            status=list(map(str, np.where(failed, Status.UNRELIABLE.value, statuses[:, None]).ravel())),
        )
        return table.reindex(columns=self.columns).round(3)

    def _status(self, subject: Subject) -> Status:
        if subject.status != Status.OK:
            return subject.status
        if subject.speech.seconds < self.least_speech_seconds:
            return Status.LITTLE_SPEECH
        return Status.NO_WORDS if self.needs_words and not subject.has_words else Status.OK


def subject_columns(subjects: Sequence[Subject], codes: Sequence[str]) -> pd.DataFrame:
    """A row for each subject and code, saying who is meant. `start` and `end` appear only for stretches."""
    rows = [(s.conversation.id, s.speaker, code, s.start, s.end) for s in subjects for code in codes]
    table = pd.DataFrame(rows, columns=["recording", "speaker", "code", "start", "end"])
    return table if any(np.isfinite(s.end) for s in subjects) else table.drop(columns=["start", "end"])


def load_scorer(folder: Path) -> Scorer:
    scorer: Scorer = read_model(folder)
    return scorer
