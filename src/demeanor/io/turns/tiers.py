"""How speakers map to the tiers of Praat and ELAN, in both directions."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from demeanor.core.turns import Turn, Turns

_EMOTION = " (emotion)"
_NOBODY = "(nobody)"
# An interval needs a label to differ from a gap.
_SPEECH = "(speech)"
_WORDLESS = frozenset({_SPEECH, "sounding"})
_GAPS = frozenset({"silent", "sil", "sp", "<sil>", "<p:>", "<eps>"})
_NOT_SPEECH = re.compile(r"(.* - )?(phones?|phonemes?|syllables?)|notes?|comments?|events?", re.IGNORECASE)
_WORDS = re.compile(r"( - |^)(words?|silences|utterances?|transcript(ion)?|default)$", re.IGNORECASE)


class Tier(NamedTuple):
    """Labelled stretches that do not overlap, with times rounded to a millisecond."""

    name: str
    speaker: str
    labels: list[Turn]


def to_tiers(turns: Turns, emotions: Turns | None) -> list[Tier]:
    """A tier for each speaker, followed by one for their emotions if there are any."""
    tiers = []
    for speaker in turns.speakers or [""]:
        name = speaker or _NOBODY
        tiers.append(Tier(name, speaker, _labels(turns, speaker)))
        if emotions is not None and (felt := _labels(emotions, speaker, join=False)):
            tiers.append(Tier(name + _EMOTION, speaker, felt))
    return tiers


def _labels(turns: Turns, speaker: str, *, join: bool = True) -> list[Turn]:
    """A tier cannot hold an overlap, so the later turn is joined to the earlier, or else starts after it."""
    labels: list[Turn] = []
    for turn in turns:
        start, end = round(max(turn.start, 0), 3), round(turn.end, 3)
        if turn.speaker != speaker or end <= start:
            continue
        if join and labels and start < labels[-1].end:
            last = labels.pop()
            labels.append(Turn(last.start, max(last.end, end), speaker, f"{last.text} {turn.text}".strip()))
        elif (start := max(start, labels[-1].end if labels else 0)) < end:
            labels.append(Turn(start, end, speaker, turn.text))
    return [label._replace(text=label.text.strip() or _SPEECH) for label in labels]


def from_tier(name: str, labels: Iterable[Turn], *, speaker: str = "") -> list[Turn]:
    """The turns on a tier, which is named after its speaker unless `speaker` says otherwise."""
    name = " ".join(name.split())
    if name.endswith(_EMOTION) or _NOT_SPEECH.fullmatch(name):
        return []
    spoken = [label for label in labels if label.text not in _GAPS]
    if not speaker and name.casefold() in ("speaker", "speakers") and any(x.text != _SPEECH for x in spoken):
        return [Turn(label.start, label.end, label.text) for label in spoken]
    speaker = " ".join(speaker.split()) or ("" if name == _NOBODY else _WORDS.sub("", name))
    return [Turn(start, end, speaker, "" if text in _WORDLESS else text) for start, end, _, text in spoken]
