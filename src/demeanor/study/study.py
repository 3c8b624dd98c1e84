"""Rated subjects: what a recipe learns from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from demeanor.core.arrays import Bools, Floats, Ints, mean_of_known
from demeanor.core.conversation import Conversation, Note, Problem
from demeanor.core.errors import StudyError
from demeanor.core.subject import Subject
from demeanor.encoders.encoder import Encoder, find_encoders
from demeanor.listening.batch import Batch
from demeanor.study.codes import Code
from demeanor.study.views import Pooled


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """`ratings` has shape (subjects, codes, coders), NaN where there is none.

    Subjects who share a number in `groups` (a couple, a therapist) are never split between folds.
    """

    subjects: tuple[Subject, ...]
    codes: tuple[Code, ...]
    ratings: Floats
    groups: Ints
    coders: tuple[str, ...] = ()
    seed: int = 0
    """For every random choice that is made on this study."""
    problems: tuple[Problem, ...] = ()
    notes: tuple[Note, ...] = ()
    batch: Batch | None = None
    """Where the recordings are, so that they can be heard by more `encoders`."""
    encoders: tuple[Encoder, ...] = ()

    def __len__(self) -> int:
        return len(self.subjects)

    def __getitem__(self, rows: Bools | Ints) -> "Study":
        subjects = tuple(self.subjects[row] for row in np.arange(len(self))[rows])
        return replace(self, subjects=subjects, ratings=self.ratings[rows], groups=self.groups[rows])

    def __repr__(self) -> str:
        return f"<Study of {', '.join(self.names)}: {len(self)} subjects in {len(set(self.groups))} groups>"

    def to_arrays(
        self, encoder: str = "tone", poolings: tuple[str, ...] = ("mean",)
    ) -> tuple[Floats, Floats, Ints]:
        """`X, y, groups`, as scikit-learn takes them, with a row for each of `subjects`.

        X holds the encoder's primitives, pooled over time. y is the coders' mean, with a column for each code,
        or flat if there is only one. NaN marks a missing rating, or a subject with no primitives.
        """
        table = Pooled(encoder, poolings).table(self.encoded([encoder]).subjects)
        return table, self.means[:, 0] if len(self.codes) == 1 else self.means, self.groups

    def encoded(self, encoders: Iterable[Encoder | str]) -> "Study":
        """With these encoders' primitives too."""
        found = (find_encoders([each])[0] if isinstance(each, str) else each for each in encoders)
        wanted = tuple({each.name: each for each in (*self.encoders, *found)}.values())
        if self.batch is None or wanted == self.encoders:
            return self
        conversations, problems = self.batch.listen(wanted, [each.recording for each in self.conversations])
        heard = {conversation.id: conversation for conversation in conversations}
        if lost := [problem for problem in problems if problem.recording not in heard]:
            raise StudyError(f"{lost[0].recording}: {lost[0].problem}", lost[0].remedy)
        subjects = tuple(replace(each, conversation=heard[each.conversation.id]) for each in self.subjects)
        return replace(self, subjects=subjects, encoders=wanted)

    @property
    def names(self) -> list[str]:
        """Of the codes."""
        return [code.name for code in self.codes]

    @property
    def conversations(self) -> list[Conversation]:
        return list(dict.fromkeys(subject.conversation for subject in self.subjects))

    @cached_property
    def means(self) -> Floats:
        """The coders' mean, shape (subjects, codes); NaN where nobody rated."""
        return mean_of_known(self.ratings, axis=2)

    @property
    def limits(self) -> Floats:
        """Each code's lowest and highest rating, shape (2, codes)."""
        return np.array([extreme.reduce(self.ratings, axis=(0, 2)) for extreme in (np.fmin, np.fmax)])

    @property
    def binary(self) -> Bools:
        """For each code, whether it has two classes."""
        return np.array([code.kind.binary for code in self.codes])

    def attribute(self, name: str) -> NDArray[np.str_]:
        return np.array([subject.attributes.get(name, "") for subject in self.subjects])

    def numbers(self, name: str) -> Floats | None:
        """An attribute as numbers, NaN where it is blank; None if it is not numeric."""
        try:
            return np.array([float(text or "nan") for text in self.attribute(name)])
        except ValueError:
            return None
