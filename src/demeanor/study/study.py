"""Rated subjects: what a recipe learns from."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.conversation import Conversation, Note, Problem
from demeanor.core.errors import StudyError
from demeanor.core.subject import Subject
from demeanor.encoders.encoder import Encoder, find_encoders
from demeanor.listening.batch import Batch
from demeanor.listening.copies import altered_copies
from demeanor.study.codes import Code, Scale, columns_of
from demeanor.study.views import Pooled
from demeanor.study.voices import VOICE

_SHORTEST_COPY = 3.0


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
    people: Ints | None = None
    """A number that the subjects who are one person share."""
    voices: Ints | None = None
    """The same for voices, if they recur in other groups."""
    links: pd.DataFrame | None = None
    seed: int = 0
    """For every random choice that is made on this study."""
    problems: tuple[Problem, ...] = ()
    notes: tuple[Note, ...] = ()
    left_out: Counter[str] = field(default_factory=Counter)
    """How many were rated and could not be used, by cause."""
    batch: Batch | None = None
    """Where the recordings are, so that they can be heard by more `encoders`."""
    encoders: tuple[Encoder, ...] = ()
    copies: tuple[tuple[Subject, Subject], ...] = ()
    """Some stretches of speakers, each with its altered copy."""

    def __len__(self) -> int:
        return len(self.subjects)

    def __getitem__(self, rows: Bools | Ints) -> "Study":
        subjects = tuple(self.subjects[row] for row in np.arange(len(self))[rows])
        arrays = {name: getattr(self, name) for name in ("ratings", "groups", "people", "voices")}
        return replace(
            self, subjects=subjects, **{name: a[rows] for name, a in arrays.items() if a is not None}
        )

    def __repr__(self) -> str:
        return f"<Study of {', '.join(self.names)}: {len(self)} subjects in {len(set(self.groups))} groups>"

    def to_arrays(
        self, encoder: str = "tone", poolings: tuple[str, ...] = ("mean",)
    ) -> tuple[Floats, Floats, Ints]:
        """`X, y, groups`, as scikit-learn takes them, with a row for each of `subjects`.

        X holds the encoder's primitives, pooled over time. y is the coders' mean, with a column for each code or
        category, or flat if there is only one. NaN marks a missing rating, or a subject with no primitives.
        """
        table = Pooled(encoder, poolings).table(self.encoded([encoder]).subjects)
        return table, self.means[:, 0] if self.means.shape[1] == 1 else self.means, self.groups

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

    def in_use(self, names: Collection[str]) -> list[Encoder]:
        """Those of these encoders that found anything: sound, or words."""
        voices = [voice for conversation in self.conversations for voice in conversation.voices.values()]
        return [
            each
            for each in self.encoders
            if each.name in names and any(voice.primitives[each.name] for voice in voices)
        ]

    def with_copies(self) -> "Study":
        if self.batch is None:
            return self
        encoders = [each for each in self.encoders if each != VOICE]
        pairs = [
            (
                Subject(copy.original, name, copy.start, copy.end),
                Subject(copy.altered, name, copy.start, copy.end),
            )
            for copy in altered_copies(self.conversations, encoders, self.batch.workers)
            for name in copy.original.voices
        ]
        usable = [pair for pair in pairs if all(each.speech.seconds > _SHORTEST_COPY for each in pair)]
        return replace(self, copies=tuple(usable))

    @cached_property
    def altered_pairs(self) -> list[tuple[Subject, Subject]]:
        """The `copies` of this study's own recordings, so that a fold learns nothing from another's."""
        own = set(self.conversations)
        return [pair for pair in self.copies if pair[0].conversation in own]

    @property
    def names(self) -> list[str]:
        """Of the codes."""
        return [code.name for code in self.codes]

    @property
    def conversations(self) -> list[Conversation]:
        return list(dict.fromkeys(subject.conversation for subject in self.subjects))

    @property
    def size(self) -> str:
        """Such as "48 rated speakers, in 24 independent groups"."""
        units = {code.unit for code in self.codes}
        unit = f"{units.pop()}s".replace("chs", "ches") if len(units) == 1 else "speakers and stretches"
        groups = "independent groups" if self.voices is None else "groups"
        return f"{len(self):,} rated {unit}, in {len(np.unique(self.groups)):,} {groups}"

    @property
    def columns(self) -> list[slice]:
        """Where each code lies in `means`, and in a model's scores: a column for a scale, and one for each category."""
        return columns_of(self.codes)

    @property
    def scales(self) -> dict[str, int]:
        """The column of each code whose ratings are numbers."""
        columns = zip(self.codes, self.columns, strict=True)
        return {code.name: at.start for code, at in columns if isinstance(code.kind, Scale)}

    @cached_property
    def means(self) -> Floats:
        """The coders' consensus, shape (subjects, columns); NaN where nobody rated."""
        return np.hstack([code.kind.consensus(self.ratings[:, at]) for at, code in enumerate(self.codes)])

    @property
    def limits(self) -> Floats:
        """Each column's lowest and highest rating, shape (2, columns)."""
        seen = np.array([extreme.reduce(self.ratings, axis=(0, 2)) for extreme in (np.fmin, np.fmax)])
        return np.where(
            self.binary, [[0], [1]], seen.repeat([code.kind.width for code in self.codes], axis=1)
        )

    @property
    def binary(self) -> Bools:
        """For each column, whether it lies between two classes."""
        return np.repeat([code.kind.binary for code in self.codes], [code.kind.width for code in self.codes])

    def rated_groups(self, coders: int = 1) -> list[int]:
        """For each code, the groups in which someone was rated by this many coders."""
        rated = np.sum(~np.isnan(self.ratings), axis=2) >= coders
        return [len(np.unique(self.groups[rows])) for rows in rated.T]

    def attribute(self, name: str) -> NDArray[np.str_]:
        return np.array([subject.attributes.get(name, "") for subject in self.subjects])

    def numbers(self, name: str) -> Floats | None:
        """An attribute as numbers, NaN where it is blank; None if it is not numeric."""
        try:
            return np.array([float(text or "nan") for text in self.attribute(name)])
        except ValueError:
            return None
