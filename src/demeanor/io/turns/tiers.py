"""Tiers, as Praat and ELAN have them, and how demeanor names its own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from demeanor.core.turns import Turn, Turns

NOBODY = "(nobody)"
# An interval needs a label to differ from a gap.
SPEECH = "(speech)"
CODED = re.compile(r"(?P<speaker>.+) \((?:emotion|(?P<code>.+), (?P<rater>[^,()]+))\)")
"""`wife (affect, model)` holds the model's labels, and becomes a coder's when they put their name for `model`."""


class Tier(NamedTuple):
    name: str
    speaker: str
    """Whom it is about, if the file says."""
    labels: list[Turn]
    spoken: bool = False
    """Whether the format itself says that it is a speaker's turns."""
    parent: str = ""
    rater: str = ""


def by_speaker(turns: Iterable[Turn]) -> list[Tier]:
    own = defaultdict(list)
    for turn in turns:
        own[turn.speaker].append(turn)
    return [Tier(speaker, speaker, labels, spoken=True) for speaker, labels in own.items()]


def to_tiers(turns: Turns, extra: Mapping[str, Turns]) -> list[Tier]:
    """A tier for each speaker, followed by their share of each `extra` one."""
    tiers = []
    for speaker in turns.speakers or [""]:
        name = speaker or NOBODY
        tiers.append(Tier(name, speaker, _labels(turns, speaker)))
        for kind, labelled in extra.items():
            if labels := _labels(labelled, speaker, join=False):
                tiers.append(Tier(f"{name} ({kind})", speaker, labels))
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
    return [label._replace(text=label.text.strip() or SPEECH) for label in labels]
