"""Which tiers are someone's speech, judged by what they hold. The rest are annotation."""

import re
from collections.abc import Sequence

from demeanor.core.names import spelled
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn
from demeanor.io.cells import words
from demeanor.io.tables import listed
from demeanor.io.turns.contents import GAPS, Holds, holds
from demeanor.io.turns.source import TurnFile
from demeanor.io.turns.tiers import CODED, NOBODY, SPEECH, Tier

_ANNOTATION = re.compile(
    r"cod(es?|ing)|gaze|gestures?|events?|noise|music|laughter|overlap|silence|vad|task|trial"
)
_WORDS = re.compile(
    r"(?:^|[ _@-]+)(words?|silences|speech|utterances?|transcript(ion)?|text|default)$|^(words|utt|tx)[@_]",
    re.I,
)
_WHO = re.compile(r"speakers?|turns?|who|diari[sz]ation", re.IGNORECASE)


def speaker_of(tier: Tier) -> str:
    name = tier.parent or tier.name
    return " ".join((tier.speaker or ("" if name == NOBODY else _WORDS.sub("", name))).split())


def speech_in(file: TurnFile, tiers: Sequence[Tier], chosen: Sequence[str]) -> list[Turn]:
    """The turns on the tiers that are `chosen` by name or, if it has none of those, on those that hold speech."""
    tiers = [tier for tier in tiers if tier.labels]
    kinds = [
        Holds.WORDS
        if tier.spoken and any(x.text for x in tier.labels)
        else Holds.MARKS
        if tier.spoken
        else holds(tier)
        for tier in tiers
    ]
    wanted = set(map(spelled, chosen))
    taken = [index for index, tier in enumerate(tiers) if spelled(tier.name) in wanted]
    if wanted and not taken and not all(tier.spoken for tier in tiers):
        file.notes.append(f"{file.path.name} has none of the tiers that --tiers names.")
    taken = taken or _guess(file, tiers, kinds)
    others = [
        t.name
        for i, t in enumerate(tiers)
        if i not in taken and not (kinds[i] is Holds.ASIDE and CODED.fullmatch(t.name))
    ]
    if others:
        used = (
            f"{listed(repr(tiers[index].name) for index in taken)} as speech"
            if taken
            else "nothing as speech"
        )
        file.notes.append(
            f"{file.path.name} gave {used}; {listed(map(repr, others))} was passed over. --tiers overrules that."
        )
    return [turn for index in taken for turn in _turns(tiers[index], kinds[index])]


def _turns(tier: Tier, kind: Holds) -> list[Turn]:
    labels = [label for label in tier.labels if label.text not in GAPS or tier.spoken]
    if names_speakers(tier, kind):
        return [Turn(label.start, label.end, label.text) for label in labels]
    speaker = tier.speaker if tier.spoken else speaker_of(tier)
    wordless = kind in (Holds.MARKS, Holds.LABELS)
    return [
        Turn(start, end, speaker, "" if wordless or text == SPEECH else text)
        for start, end, _, text in labels
    ]


def names_speakers(tier: Tier, kind: Holds) -> bool:
    return not tier.speaker and kind in (Holds.LABELS, Holds.UNCLEAR) and bool(_WHO.fullmatch(tier.name))


def _guess(file: TurnFile, tiers: Sequence[Tier], kinds: Sequence[Holds]) -> list[int]:
    """Tiers of words and of bare stretches, less any that mostly lies over the others: nobody talks like that."""
    worded = {tier.name for tier, kind in zip(tiers, kinds, strict=True) if kind is Holds.WORDS}
    # Words may be typed on a child of the tier that has the times.
    bare = {tier.name for tier in tiers if not tier.parent} - worded
    parents = {tier.parent for tier, kind in zip(tiers, kinds, strict=True) if kind is Holds.WORDS} & bare
    who = [index for index, tier in enumerate(tiers) if names_speakers(tier, kinds[index])]
    spans = {
        index: Spans([label[:2] for label in tier.labels if label.text not in GAPS])
        for index, (tier, kind) in enumerate(zip(tiers, kinds, strict=True))
        if index not in who
        and (tier.spoken or tier.name not in parents)
        and (
            (kind is Holds.WORDS and tier.parent in bare | {""})
            or (
                kind in (Holds.MARKS, Holds.UNCLEAR)
                and not tier.parent
                and not any(map(_ANNOTATION.fullmatch, words(tier.name)))
            )
        )
    }
    while 1 < len(spans) <= 100:
        over = {index: _lies_over(index, spans, tiers[index], kinds[index]) for index in spans}
        worst = max(
            spans,
            key=lambda i: (
                over[i] > 0 and kinds[i] is not Holds.WORDS,
                over[i] > 0 and kinds[i] is Holds.UNCLEAR,
                round(over[i], 1),
                spelled(tiers[i].name) == "speech",
                i,
            ),
        )
        if not over[worst]:
            break
        del spans[worst]
        if kinds[worst] is Holds.WORDS and speaker_of(tiers[worst]) not in {
            "",
            *(speaker_of(tiers[i]) for i in spans),
        }:
            problem = f"In {file.path.name}, the words of {tiers[worst].name!r} lie over the others' and were left out."
            file.warnings.append((problem, "Name the tiers that are speech with --tiers."))
    return who + list(spans)


def _lies_over(index: int, spans: dict[int, Spans], tier: Tier, kind: Holds) -> float:
    """The seconds that it shares with the others, if that is too many for a speaker; otherwise 0."""
    own, rest = (
        spans[index],
        Spans([pair for other, found in spans.items() if other != index for pair in found]),
    )
    shared = (own & rest).seconds
    if kind is Holds.MARKS and spelled(tier.name) == "speech":
        return shared
    if tier.spoken:
        # People may talk over each other for most of a short clip, but no one is heard whenever anyone is.
        umbrella = shared >= 0.9 * max(own.seconds, rest.seconds) and len(spans) > 2
        return shared if kind is Holds.MARKS and umbrella else 0
    if kind is Holds.WORDS or any(label.text == SPEECH for label in tier.labels):
        return (
            shared
            if shared >= 0.8 * own.seconds and shared >= 0.4 * rest.seconds and kind is Holds.WORDS
            else 0
        )
    least = 0.3 if kind is Holds.MARKS else 0
    return shared if shared >= 0.5 * own.seconds and shared >= least * rest.seconds else 0
