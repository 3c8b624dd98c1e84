"""What a model has seen, and so the status of each score that it gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from demeanor.core.conversation import Conversation, Status
from demeanor.core.keys import key_of
from demeanor.core.names import spelled
from demeanor.core.spans import Spans
from demeanor.core.stored import Stored
from demeanor.core.subject import Subject
from demeanor.core.turns import Turn
from demeanor.models.familiarity import Envelope, Familiarity
from demeanor.models.recipe import Model
from demeanor.study.codes import Code, Unit
from demeanor.study.study import Study

# Half of what the quietest rated speakers said is enough to score, and this many seconds always are.
_ENOUGH_SPEECH = 10.0
# A model that had words, or sound, for this share of its subjects cannot do without.
_NEARLY_ALL = 0.8
_SHORT_TURN = 1.5


@dataclass(frozen=True, eq=False)
class Scope(Stored, kind="scope"):
    """Of the rated recordings it keeps only hashes."""

    familiarity: tuple[Envelope | Familiarity, ...]
    least_speech_seconds: float
    needs_words: bool
    needs_sound: bool = True
    recordings: tuple[str, ...] = ()
    other_roles: tuple[str, ...] = ()
    """Those that were heard beside the rated ones."""
    recognisers: tuple[str, ...] = ()
    """What found the words that it read. A blank is a person typing."""

    @classmethod
    def of(cls, model: Model, study: Study) -> Self:
        reads = [encoder.reads_words for encoder in study.encoders if encoder.name in model.encoders]
        by_turn, conversations = study.codes[0].unit == Unit.TURN, study.conversations
        speakers = [
            Subject(*who) for who in dict.fromkeys((s.conversation, s.speaker) for s in study.subjects)
        ]
        subjects = speakers if by_turn else study.subjects
        quietest = float(np.quantile([subject.speech.seconds for subject in subjects], 0.05))
        names = [name for each in conversations if each.named for name in each.voices]
        return cls(
            familiarity=Envelope.around(model, subjects, study),
            least_speech_seconds=0 if by_turn else min(quietest / 2, _ENOUGH_SPEECH),
            needs_words=any(reads) and bool(np.mean([each.has_words for each in speakers]) > _NEARLY_ALL),
            needs_sound=not all(reads),
            recordings=tuple(sorted({key_of(each.content) for each in conversations})),
            # A name that is heard in few recordings may be a person's.
            other_roles=tuple(
                sorted(name for name in set(names) if 4 * names.count(name) > max(len(conversations), 8))
            ),
            recognisers=tuple(sorted({each.recogniser for each in conversations if any(reads)})),
        )

    def fault(self, subject: Subject) -> Status | None:
        """Why the subject gets no score, if so."""
        faults = {
            subject.status: subject.status != Status.OK,
            Status.NO_SOUND: self.needs_sound and not subject.conversation.recording.paths,
        }
        faults[Status.LITTLE_SPEECH] = (
            faults.get(Status.LITTLE_SPEECH) or subject.speech.seconds < self.least_speech_seconds
        )
        faults[Status.NO_WORDS] = self.needs_words and not subject.has_words
        return next((status for status, found in faults.items() if found), None)

    def turn_faults(self, conversation: Conversation) -> list[Status | None]:
        """For each turn, what it lacks to be coded. A short one may be missed by a recogniser, or in noise."""
        sound = Spans(np.concatenate([voice.speech.pairs for voice in conversation.voices.values()]))
        silent = {name: conversation.turns.alone(name) - sound for name in conversation.voices}

        def fault(turn: Turn) -> Status | None:
            short = turn.end - turn.start < _SHORT_TURN
            if self.needs_words and not turn.text and not (short and conversation.recogniser):
                return Status.NO_WORDS
            unheard = (silent[turn.speaker] & Spans([turn[:2]])).seconds > 0.99 * (turn.end - turn.start)
            return Status.NO_SOUND if self.needs_sound and unheard and not short else None

        return list(map(fault, conversation.turns))

    def doubt(self, subject: Subject, code: Code) -> Status:
        """Why its score needs care, or `OK`."""
        conversation = subject.conversation
        doubts = {
            Status.TRAINED_ON: self.trained_on(subject),
            Status.DOUBTFUL: conversation.doubtful,
            Status.NEW_ROLE: not self._was_rated(subject, code),
            Status.OTHER_WORDS: bool(self.recognisers)
            and subject.has_words
            and conversation.recogniser not in self.recognisers,
            Status.UNFAMILIAR: not all(each.covers([subject])[0] for each in self.familiarity),
        }
        return next((status for status, found in doubts.items() if found), Status.OK)

    def trained_on(self, subject: Subject) -> bool:
        return key_of(subject.conversation.content) in self.recordings

    def is_for_others(self, speaker: str, code: Code) -> bool:
        """Whether the coders heard this role, and used the code only for another."""
        return bool(code.roles) and _among(speaker, self.other_roles) and not _among(speaker, code.roles)

    def _was_rated(self, subject: Subject, code: Code) -> bool:
        if not code.roles or not subject.speaker:
            return True
        # A voice with no name has one of the roles that were heard.
        return (
            _among(subject.speaker, code.roles)
            if subject.conversation.named
            else {*self.other_roles} <= {*code.roles}
        )


def _among(name: str, roles: Sequence[str]) -> bool:
    return spelled(name) in map(spelled, roles)
