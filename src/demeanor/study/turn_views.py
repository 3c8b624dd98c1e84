"""Views of one turn and those around it. Each is worked out for a whole conversation at once."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.conversation import Conversation
from demeanor.core.subject import Subject
from demeanor.study.views import Pooled, View


class TurnView(View):
    @abstractmethod
    def of_turns(self, conversation: Conversation) -> Floats:
        """Shape (turns, n_columns), with NaN for what is unknown, or (turns, 0) if everything is."""

    @property
    def whole(self) -> View | None:
        return None

    def kept(self, conversation: Conversation) -> Floats:
        if self not in conversation.summaries:
            conversation.summaries[self] = self.of_turns(conversation).astype(np.float16)
        return conversation.summaries[self]

    def summarise(self, subject: Subject) -> Floats:
        return np.asarray(self.kept(subject.conversation)[subject.turn])

    def rows(self, subjects: Sequence[Subject]) -> list[Floats]:
        return list(map(self.summarise, subjects))


@dataclass(frozen=True)
class TurnMean(TurnView, kind="turn-mean"):
    """The mean of an encoder's columns over a turn, or over the one that lies `offset` turns on.

    With a `reach`, everyone's turns count: by the root of their length, and less by a factor of e for each
    `reach` turns away.
    """

    encoder: str
    first: int = 0
    last: int | None = None
    offset: int = 0
    reach: float = 0.0

    @property
    def encoders(self) -> tuple[str, ...]:
        return (self.encoder,)

    @property
    def whole(self) -> View | None:
        return Pooled(self.encoder, ("mean",), self.last, first=self.first)

    def of_turns(self, conversation: Conversation) -> Floats:
        if not (self.offset or self.reach):
            return self._own(conversation)
        own = TurnMean(self.encoder, self.first, self.last).kept(conversation).astype(np.float32)
        if self.offset:
            places = np.arange(len(own)) + self.offset
            return np.where(((places >= 0) & (places < len(own)))[:, None], own[places % len(own)], np.nan)
        lengths = np.sqrt([turn.end - turn.start for turn in conversation.turns], dtype=np.float32)
        weighted = np.c_[np.nan_to_num(own), ~np.isnan(own).any(axis=1)] * lengths[:, None]
        sums = _decayed(weighted, self.reach) + _decayed(weighted[::-1], self.reach)[::-1] - weighted
        return np.asarray(sums[:, :-1] / np.where(sums[:, -1:] > 0, sums[:, -1:], np.nan))

    def _own(self, conversation: Conversation) -> Floats:
        bounds = np.array([turn[:2] for turn in conversation.turns])
        speakers, means = np.array([turn.speaker for turn in conversation.turns]), np.empty((len(bounds), 0))
        for name, voice in conversation.voices.items():
            if frames := voice.primitives[self.encoder]:
                frames = frames[np.argsort(frames.centres)]
                values = frames.values[:, self.first : self.last]
                means = means if means.size else np.full((len(bounds), values.shape[1]), np.nan)
                totals = np.pad(values.cumsum(axis=0, dtype=float), [(1, 0), (0, 0)])
                first, last = np.searchsorted(frames.centres, bounds[speakers == name]).T
                means[speakers == name] = (totals[last] - totals[first]) / np.where(
                    last > first, last - first, np.nan
                )[:, None]
        return means


@dataclass(frozen=True)
class TurnTiming(TurnView, kind="turn-timing"):
    """The length of a turn and of its neighbours, in time and in words, and how it follows the one before."""

    def of_turns(self, conversation: Conversation) -> Floats:
        start, end, speakers, texts = map(np.array, zip(*conversation.turns, strict=True))
        lengths = np.log1p(np.column_stack([end - start, [len(text.split()) for text in texts]]))
        around = np.pad(lengths, [(1, 1), (0, 0)], constant_values=np.nan)
        gaps = np.r_[np.nan, (start[1:] - end[:-1]).clip(-3, 3)]
        replies = np.r_[np.nan, speakers[1:] != speakers[:-1]]
        return np.column_stack([lengths, lengths**2, around[:-2], around[2:], gaps, replies])


def _decayed(rows: Floats, reach: float) -> Floats:
    from scipy.signal import lfilter

    return np.asarray(lfilter([1], [1, -np.exp(-1 / reach)], rows, axis=0))
