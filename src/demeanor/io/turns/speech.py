"""Which tiers are someone's speech, judged by what they hold. The rest are annotation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from demeanor.core.names import spelled
from demeanor.core.prose import listed
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn
from demeanor.io.cells import plain, words
from demeanor.io.turns.contents import GAPS, SPEAKING, Holds, holds
from demeanor.io.turns.source import TurnFile
from demeanor.io.turns.tiers import CODED, NOBODY, SPEECH, Tier

# What is seen is no speech, even where it is described in sentences.
_SEEN = re.compile(r"gaze|gestures?|nonverbal|actions?|posture")
_ANNOTATION = re.compile(r"cod(es?|ing)|events?|laughter|overlap|vad|task|trial")
_NO_ONE = re.compile(r"sil(ences?)?|pauses?|gaps?|noise|music|(no|non|not)speech")
_WORDS = re.compile(
    r"(?:^|[ _@-]+)(words?|silences|speech|utterances?|transcript(ion)?|text|default)$|^(words|utt|tx)[@_]",
    re.I,
)
_WHO = re.compile(r"speakers?|turns?|who|diari[sz]ation", re.IGNORECASE)
_MOST_COMPARED = 100


def speaker_of(tier: Tier) -> str:
    name = tier.parent or tier.name
    return " ".join((tier.speaker or ("" if name == NOBODY else _WORDS.sub("", name))).split())


def _is_no_one(name: str) -> bool:
    return bool(_NO_ONE.fullmatch(plain(name)))


def names_speakers(tier: Tier, kind: Holds) -> bool:
    return not tier.speaker and kind in (Holds.LABELS, Holds.UNCLEAR) and bool(_WHO.fullmatch(tier.name))


@dataclass(frozen=True, eq=False)
class _Candidate:
    tier: Tier
    kind: Holds

    @classmethod
    def of(cls, tier: Tier) -> Self:
        if not tier.spoken:
            return cls(tier, holds(tier))
        return cls(tier, Holds.WORDS if any(label.text for label in tier.labels) else Holds.MARKS)

    @cached_property
    def spans(self) -> Spans:
        return Spans([label[:2] for label in self.tier.labels if label.text not in GAPS])

    def turns(self) -> list[Turn]:
        tier = self.tier
        labels = [label for label in tier.labels if label.text not in GAPS or tier.spoken]
        if names_speakers(tier, self.kind):
            return [
                Turn(label.start, label.end, label.text) for label in labels if not _is_no_one(label.text)
            ]
        speaker = tier.speaker if tier.spoken else speaker_of(tier)
        wordless = self.kind in (Holds.MARKS, Holds.LABELS)
        return [
            Turn(start, end, speaker, "" if wordless or text == SPEECH else text)
            for start, end, _, text in labels
        ]

    def lies_over(self, everyone: Sequence[Self]) -> float:
        """The seconds that it shares with the others, if that is too many for a speaker; otherwise 0."""
        others = Spans([pair for other in everyone if other is not self for pair in other.spans])
        shared, own, rest = (self.spans & others).seconds, self.spans.seconds, others.seconds
        marks = self.kind is Holds.MARKS
        if marks and spelled(self.tier.name) == "speech":
            too_many = True
        elif self.tier.spoken:
            # People may talk over each other for most of a short clip, but no one is heard whenever anyone is.
            too_many = marks and shared >= 0.9 * max(own, rest) and len(everyone) > 2
        elif self.kind is Holds.WORDS:
            too_many = shared >= 0.4 * rest and shared >= (0.5 if shared >= 0.95 * rest else 0.8) * own
        elif any(label.text == SPEECH for label in self.tier.labels):
            too_many = False
        else:
            too_many = shared >= 0.5 * own and (not marks or shared >= 0.3 * rest)
        return shared if too_many else 0


def speech_in(file: TurnFile, tiers: Sequence[Tier], chosen: Sequence[str]) -> list[Turn]:
    """The turns on the tiers that are `chosen` by name or, if it has none of those, on those that hold speech."""
    candidates = [_Candidate.of(tier) for tier in tiers if tier.labels]
    wanted = set(map(spelled, chosen))
    taken = [each for each in candidates if spelled(each.tier.name) in wanted]
    if wanted and not taken and not all(each.tier.spoken for each in candidates):
        file.notes.append(f"{file.path.name} has none of the tiers that --tiers names.")
    taken = taken or _guess(file, candidates)
    ours = (each for each in candidates if each.kind is Holds.ASIDE and CODED.fullmatch(each.tier.name))
    settled = {*taken, *ours}
    if others := [each for each in candidates if each not in settled]:
        used, passed = (listed(repr(each.tier.name) for each in some) for some in (taken, others))
        file.notes.append(
            f"{file.path.name} gave {used or 'nothing'} as speech; {passed} was passed over. --tiers overrules that."
        )
    return [turn for each in taken for turn in each.turns()]


def _guess(file: TurnFile, candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """Tiers of words and of bare stretches, less any that mostly lies over the others: nobody talks like that."""
    worded = [each.tier for each in candidates if each.kind is Holds.WORDS]
    # Words may be typed on a child of the tier that has the times.
    bare = {each.tier.name for each in candidates if not each.tier.parent} - {tier.name for tier in worded}
    parents = {tier.parent for tier in worded} & bare
    named = {
        spelled(speaker_of(each.tier._replace(speaker=""))) for each in candidates if each.kind is Holds.MARKS
    }
    people = {spelled(speaker_of(tier)) for tier in worded} | named

    def may_be_speech(tier: Tier, kind: Holds) -> bool:
        if names_speakers(tier, kind) or (tier.name in parents and not tier.spoken):
            return False
        name = words(tier.name)
        if any(map(_SEEN.fullmatch, name)):
            return False
        if kind is Holds.WORDS:
            return not tier.parent or tier.parent in bare
        annotation = any(_ANNOTATION.fullmatch(word) or _is_no_one(word) for word in [*name, tier.name])
        return kind in (Holds.MARKS, Holds.UNCLEAR) and not (tier.parent or annotation or is_further(tier))

    def is_further(tier: Tier) -> bool:
        """Whether it is like `Ana_smile`, where Ana's speech has a tier of its own."""
        name = _WORDS.sub("", tier.name)
        parts = set(map(spelled, re.split("[_@.-]", name)))
        owners = people & {spelled(tier.speaker), *parts} - {"", spelled(name)}
        rest = [part for part in parts - owners if part[2:].isalpha() and not SPEAKING.fullmatch(part)]
        return bool(owners and rest) and not tier.spoken

    speech = [each for each in candidates if may_be_speech(each.tier, each.kind)]
    while 1 < len(speech) <= _MOST_COMPARED and (worst := _least_like_speech(speech)):
        speech.remove(worst)
        heard = {"", *(speaker_of(each.tier) for each in speech)}
        if worst.kind is Holds.WORDS and speaker_of(worst.tier) not in heard:
            problem = f"In {file.path.name}, the words of {worst.tier.name!r} lie over the others' and were left out."
            file.warnings.append((problem, "Name the tiers that are speech with --tiers."))
    return [each for each in candidates if names_speakers(each.tier, each.kind)] + speech


def _least_like_speech(speech: Sequence[_Candidate]) -> _Candidate | None:
    """The one to leave out first, if any lies over the others. Of equals, the last."""
    over = {each: each.lies_over(speech) for each in speech}

    def suspicion(each: _Candidate) -> tuple[bool, bool, float, bool]:
        return (
            over[each] > 0 and each.kind is not Holds.WORDS,
            over[each] > 0 and each.kind is Holds.UNCLEAR,
            round(over[each], 1),
            spelled(each.tier.name) == "speech",
        )

    worst = max(reversed(speech), key=suspicion)
    return worst if over[worst] else None
