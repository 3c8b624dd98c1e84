"""What may go with a code's ratings, and be heard by a model, without being behaviour."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.errors import StudyError
from demeanor.core.subject import Subject
from demeanor.encoders.channel import CHANNEL, COLUMNS
from demeanor.io.cells import plain, words
from demeanor.stats.adjustment import Variable, adjust
from demeanor.study.codes import Unit
from demeanor.study.study import Study

_ALWAYS = re.compile(
    "role|sex|gender|site|lab|cent(re|er)|clinic|hospital|location|city|country|room|recorder|mic(rophone)?|device|camera"
)
_CHANNEL = {"gain": "the gain", "echo": "the echo"} | dict.fromkeys(
    ("bandwidth", "bass", "treble"), "the bandwidth"
)
_TALK_TIME = "talk_time"
# A column of numbers with this few values is of categories.
_FEW_VALUES = 6


@dataclass(frozen=True, eq=False)
class Confounds:
    """A verdict allows for those that are `counted`. The `others` may be behaviour, and are only reported."""

    counted: list[Variable]
    others: list[Variable]

    @classmethod
    def of(cls, study: Study, asked: Sequence[str] = ()) -> Self:
        described = dict(_described(study))
        asked = [plain(name) for name in asked]
        if unknown := [name for name in asked if name not in (*map(plain, described), "speaker", "role")]:
            raise StudyError(
                f"{unknown[0]!r} cannot be a confound.", f"Choose from: {', '.join(['speaker', *described])}."
            )
        counts = {
            name for name in described if plain(name) in asked or any(map(_ALWAYS.fullmatch, words(name)))
        }
        return cls(
            [*_unasked(study), *((name, values) for name, values in described.items() if name in counts)],
            # A column with a name for nearly everyone would explain anything.
            [
                (n, v)
                for n, v in described.items()
                if n not in counts and (v.dtype.kind != "U" or 4 * len(set(v)) < len(v))
            ],
        )

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.counted))

    def baseline(self, target: Floats, folds: np.ndarray) -> Floats:
        """What the confounds alone predict for each fold, from the others."""
        rated, scores = ~np.isnan(target[:, 0]), np.zeros(target.shape)
        for fold in np.unique(folds):
            if (known := rated & (folds != fold)).any():
                scores[folds == fold] = adjust(self.counted, target, known).fitted(target)[folds == fold]
        return scores


def _unasked(study: Study) -> Iterator[Variable]:
    subjects = study.subjects
    names = np.array([subject.speaker if subject.conversation.named else "" for subject in subjects])
    # A person is in one group, so a name that is in several is a role.
    groups_of = Counter(name for name, _ in set(zip(names, study.groups, strict=True)))
    roles = np.where([groups_of[name] > 1 for name in names], names, "")
    if len(set(roles)) > 1:
        yield "the role", roles
    if study.voices is not None:
        pairs = np.unique(np.column_stack([study.voices, study.groups]), axis=0)
        recurs = np.bincount(pairs[:, 0])[study.voices] > 1
        yield "whose voice it is", np.where(recurs, study.voices, -1).astype(str)
    yield "the recording's length", np.log([subject.conversation.seconds for subject in subjects])
    if any(code.unit == Unit.TURN for code in study.codes):
        yield "the turn's length", np.log([subject.end - subject.start + 0.1 for subject in subjects])
        yield (
            "the turn's position",
            np.array([subject.start / subject.conversation.seconds for subject in subjects]),
        )
    if CHANNEL in study.encoders:
        speakers = {(subject.conversation, subject.speaker): None for subject in subjects}
        channels = {speaker: Subject(*speaker).frames(CHANNEL.name).values[:1] for speaker in speakers}
        if all(map(len, channels.values())):
            table = np.concatenate([channels[subject.conversation, subject.speaker] for subject in subjects])
            yield from zip((_CHANNEL.get(name, "the background") for name in COLUMNS), table.T, strict=True)


def _described(study: Study) -> Iterator[Variable]:
    if all(subject.turn is None for subject in study.subjects):
        yield _TALK_TIME, np.log1p([subject.speech.seconds for subject in study.subjects])
    for name in study.subjects[0].attributes:
        labels, numbers = study.attribute(name), study.numbers(name)
        categories = (
            numbers is None or len(set(labels)) <= _FEW_VALUES or any(map(_ALWAYS.fullmatch, words(name)))
        )
        yield name, labels if categories or numbers is None else numbers
