"""A person's corrections of who spoke and what was said. They are tied to times, so they outlast the turns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from demeanor.core.errors import RecordingError
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn, Turns
from demeanor.io.cells import plain
from demeanor.io.tables import read_table
from demeanor.listening.keeping import cut
from demeanor.speakers.roles import Role, role_names
from demeanor.speakers.speakers import Speakers

# Edges this many seconds apart are the same edge, found twice.
_SLACK = 0.3


class Correction(NamedTuple):
    """`what` is "speaker" or "words". A blank speaker is nobody. `stretches` tell their voice, as in roles.csv."""

    start: float
    end: float
    what: str
    value: str
    stretches: str = ""


Corrections = Mapping[str, Sequence[Correction]]
"""By recording, in the order in which they were made."""


def read_corrections(paths: Iterable[Path]) -> Corrections:
    found = defaultdict(list)
    for path in paths:
        table = read_table(path, lambda header: plain(header) == "recording")
        table = table if table.find("stretches") else table.adding({"stretches": [""] * len(table)})
        columns: list[Sequence[Any]] = [
            *map(table.seconds, Correction._fields[:2]),
            *(table[name] for name in Correction._fields[2:]),
        ]
        for row, (recording, *cells) in enumerate(zip(table["recording"], *columns, strict=True)):
            each = Correction(*cells)
            if not each.start < each.end or each.what not in ("speaker", "words"):
                remedy = "Give it a start, a later end, and either speaker or words under `what`."
                raise table.problem(row, "this is not a correction.", remedy)
            found[recording].append(each)
    return dict(found)


def corrected(speakers: Speakers, corrections: Sequence[Correction], *, words: bool = True) -> Speakers:
    """Without `words`, only speakers are corrected."""
    if not (corrections := [each for each in corrections if words or each.what == "speaker"]):
        return speakers
    turns, lost = list(speakers.turns), []
    voice = cache(lambda name, stretches: voice_now(speakers.turns, name, stretches, named=speakers.named))
    for each in corrections:
        value = voice(each.value, each.stretches) if each.what == "speaker" else each.value
        if value is None:
            lost.append(each)
        else:
            turns = _with(turns, each._replace(value=value))
    warnings = [
        (
            f"The turn at {each.start:.1f} s was corrected to {each.value!r}, whose voice is no longer clear.",
            "Correct it again in the workbench.",
        )
        for each in lost
    ]
    source = f"{speakers.source}, with corrections"
    return replace(speakers, turns=Turns(turns), source=source, warnings=speakers.warnings + warnings)


def voice_now(turns: Turns, name: str, stretches: str, *, named: bool) -> str | None:
    """What that voice is called now. Names change, and diarizing again may swap our numbers."""
    if not (pairs := re.findall(r"([\d.]+)s-([\d.]+)s", stretches)):
        return name
    try:
        return next(iter(role_names(turns, [Role("", name, Spans(pairs), "")])))
    except RecordingError:
        return name if named and name in turns.speakers else None


def _with(turns: list[Turn], correction: Correction) -> list[Turn]:
    """The stretch becomes one turn. If one turn holds all of it, whoever talks over that is left alone."""
    start, end, what, value, _ = correction
    touched = [
        turn
        for turn in turns
        if min(turn.end, end) - max(turn.start, start)
        > min(_SLACK, (turn.end - turn.start) / 2, (end - start) / 2)
    ]
    if holding := [turn for turn in touched if turn.start < start + _SLACK and turn.end > end - _SLACK]:
        touched = [min(holding, key=lambda turn: abs(turn.start - start) + abs(turn.end - end))]
    kept, inside = [turn for turn in turns if turn not in touched], []
    for turn in sorted(touched):
        first = turn.start if turn.start > start - _SLACK else start
        last = turn.end if turn.end < end + _SLACK else end
        inside.append(cut(turn, first, last))
        kept += [cut(turn, *side) for side in ((turn.start, first), (last, turn.end)) if side[0] < side[1]]
    if not inside or (what == "speaker" and not value):
        return kept
    speaker = value if what == "speaker" else max(inside, key=lambda turn: turn.end - turn.start).speaker
    text = value if what == "words" else " ".join(turn.text for turn in inside if turn.text)
    return [*kept, Turn(inside[0].start, max(turn.end for turn in inside), speaker, text)]
