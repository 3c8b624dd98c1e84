"""Roles: the names that a lab gives to the voices that demeanor found."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from demeanor.core.errors import RecordingError
from demeanor.core.names import loosely, spelled
from demeanor.core.prose import listed
from demeanor.core.spans import Spans
from demeanor.core.turns import Turns
from demeanor.io.cells import plain
from demeanor.io.names import one_spelling, recording_id
from demeanor.io.tables import read_table
from demeanor.speakers.speakers import Speakers
from demeanor.speakers.voiceprint import unit

log = logging.getLogger(__name__)

_STRETCH = re.compile(r"(\d+(?:\.\d*)?)s?-(\d+(?:\.\d*)?)s?")
# The share of the speech in a role's stretches that must be one voice's.
_CLEARLY = 0.75
_AGAIN = "Run `demeanor roles` again, or correct that line."


class Role(NamedTuple):
    """`stretches` are times when only this person talks. If there are any, they overrule `speaker`."""

    name: str
    speaker: str
    stretches: Spans
    place: str


Roles = Mapping[str, Sequence[Role]]
"""By recording."""


def read_roles(path: Path) -> Roles:
    """Columns recording, speaker, role and, optionally, stretches. A row with no role is skipped."""
    table = read_table(path, lambda header: plain(header) == "recording")
    times = table.get("stretches")
    roles = defaultdict(list)
    rows = zip(table["recording"], table["speaker"], one_spelling(table["role"]), times, strict=True)
    for row, (recording, speaker, name, cell) in enumerate(rows):
        found = [_STRETCH.fullmatch(stretch) for stretch in cell.split()]
        pairs = [(float(match[1]), float(match[2])) for match in found if match]
        if len(pairs) < len(found) or any(start >= end for start, end in pairs):
            raise table.problem(
                row, f"{cell!r} is not a list of stretches.", "Write them as 12.5s-15s 40s-44s."
            )
        if name:
            roles[recording].append(
                Role(name, speaker, Spans(pairs), f"{table.name}, line {table.lines[row]}")
            )
    return dict(roles)


def format_stretches(stretches: Spans) -> str:
    # The unit keeps a spreadsheet from reading a date or a subtraction.
    return " ".join(f"{start:.2f}s-{end:.2f}s" for start, end in stretches)


def apply_roles(speakers: Speakers, roles: Roles, recording: str) -> Speakers:
    """Rename each voice that has a role. Voices with one role become one speaker."""
    given = role_names(speakers.turns, roles.get(recording, ()))
    if not given:
        return speakers
    names = {speaker: given.get(speaker, speaker) for speaker in speakers.turns.speakers}
    channels, voices = defaultdict(list), defaultdict(list)
    for speaker, name in names.items():
        channels[name].append(speakers.channels.get(speaker))
        if speaker in speakers.voices:
            voices[name].append(speakers.voices[speaker])
    return replace(
        speakers,
        turns=Turns(turn._replace(speaker=names[turn.speaker]) for turn in speakers.turns),
        named=True,
        channels={name: own for name, (own, *others) in channels.items() if own is not None and not others},
        voices={name: unit(np.mean(prints, axis=0)).tolist() for name, prints in voices.items()},
    )


def role_names(turns: Turns, roles: Sequence[Role]) -> dict[str, str]:
    """The role of each speaker who has one. Any doubt is an error."""
    given: dict[str, Role] = {}
    for role in roles:
        speaker = _speaker_of(role, turns)
        if (other := given.setdefault(speaker, role)).name != role.name:
            raise RecordingError(
                f"{role.place}: {speaker!r} would be both {other.name!r} and {role.name!r}.",
                f"If two people were taken for one, say how many there are with --speakers. {_AGAIN}",
            )
    for speaker, role in given.items():
        if role.name in turns.speakers and role.name not in given:
            raise RecordingError(
                f"{role.place}: {speaker!r} would take the name of another speaker, {role.name!r}.",
                "If they are one person, give both that role; if not, give the other a role too.",
            )
    return {speaker: role.name for speaker, role in given.items()}


def _speaker_of(role: Role, turns: Turns) -> str:
    if not len(role.stretches):
        alike = [speaker for speaker in turns.speakers if spelled(speaker) == spelled(role.speaker)]
        if not alike:
            problem = f"{role.place}: there is no {role.speaker!r} among {listed(turns.speakers)}."
            raise RecordingError(problem, _AGAIN)
        return role.speaker if role.speaker in alike else alike[0]
    seconds = {speaker: (turns.alone(speaker) & role.stretches).seconds for speaker in turns.speakers}
    for speaker, own in seconds.items():
        if own > max(_CLEARLY * sum(seconds.values()), 0.3 * role.stretches.seconds):
            return speaker
    raise RecordingError(f"{role.place}: the stretches of {role.name!r} are not one speaker's.", _AGAIN)


def roles_by_id(roles: Roles, ids: Collection[str]) -> Roles:
    """Letter case and a file's ending do not matter. A looser likeness may be another recording, so is only named."""
    spellings, lookalikes = ({key(name): name for name in ids} for key in (spelled, loosely))
    matched: dict[str, list[Role]] = {}
    for name, given in roles.items():
        own = spellings.get(spelled(name)) or spellings.get(spelled(recording_id(name)))
        matched.setdefault(own or name, []).extend(given)
        if not own and (twin := lookalikes.get(loosely(name))) and twin not in roles:
            log.warning(
                "%s: there is no recording %r. Write %r if that is meant.", given[0].place, name, twin
            )
    return matched
