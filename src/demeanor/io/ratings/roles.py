"""What each column of a ratings sheet is for, judged by its header."""

import math
from collections.abc import Iterable, Mapping

from demeanor.core.errors import StudyError
from demeanor.core.prose import listed
from demeanor.io.cells import UNITS, to_seconds, words
from demeanor.io.events import time_columns, time_role
from demeanor.io.tables import Table


def _tiers(*tiers: str) -> list[list[str]]:
    return [tier.split() for tier in tiers]


# For each role, tiers of usual headers, surest first. Two headers in one tier are ambiguous.
# Roles take their columns in this order, so `couple` is the recording only when nothing else is.
_USUAL = {
    "recording": _tiers(
        "recording",
        "file filename audio audiofile video videofile clip tape",
        "media mediafile mediafilepath filepath path audiopath videopath audiourl videourl",
        "session interaction conversation interview call observation",
        "record",
        "couple dyad family",
        "participant subject person pid",
        "id",
    ),
    "speaker": _tiers("speaker", "target ratee who partner spouse role observed"),
    "rater": _tiers("rater", "coder judge annotator observer evaluator ra", "by"),
    "group": _tiers("group", "couple dyad pair family therapist team"),
    "start": [],
    "end": [],
    "code": _tiers("code", "codename item variable dimension behavior behaviour scale measure"),
    "value": _tiers("value", "score rating label"),
    "person": _tiers("person", "participant subject pid"),
}
ROLES = tuple(_USUAL)
_ROLE_OF = {name: role for role, tiers in reversed(_USUAL.items()) for tier in tiers for name in tier}
_FILLER = {*UNITS, "id", "number", "no", "nr", "num", "name", "initials", "code"}
_FILLER |= {"please", "enter", "what", "which", "is", "the", "your", "being", "rated", "coded"}

# Columns that describe a person or a visit, though they may hold numbers: by any word, and as a whole.
_DESCRIBING = {"id", "age", "sex", "gender", "race", "ethnicity", "education", "income", "dob", "ses"}
_DESCRIBING |= {"date", "timestamp", "year", "years", "unnamed"}
_OCCASIONS = {"time", "timepoint", "wave", "visit", "week", "month", "day", "phase", "occasion", "assessment"}
_OCCASIONS |= {"condition", "task", "topic", "part", "segment", "epoch", "trial", "discussion", "episode"}
_DESCRIPTIVE = {*_OCCASIONS, "order", "index", "row", "line", "turn", "utterance", "ordinal", "column"}
_DESCRIPTIVE |= {"fold", "site", "arm", "cohort", "duration", "length", "filter", "number"}
_DESCRIPTIVE |= {"note", "notes", "comment", "comments"}


def gist(header: str) -> str:
    """`Your coder ID` is coder, and `Session #` is session."""
    parts = words(header)
    return "".join(part for part in parts if part not in _FILLER) or "".join(parts)


def usual_role(header: str) -> str | None:
    return _ROLE_OF.get(gist(header))


def names_file(header: str) -> bool:
    """Whether it names the recording itself, rather than the people in it."""
    return any(gist(header) in tier for tier in _USUAL["recording"][:4])


def is_occasion(header: str) -> bool:
    return gist(header) in _OCCASIONS


def is_descriptive(header: str) -> bool:
    keylike = usual_role(header) not in (None, "value", "code") or time_role(header) is not None
    return (
        keylike
        or gist(header).rstrip("0123456789") in _DESCRIPTIVE
        or not _DESCRIBING.isdisjoint(words(header))
    )


def find_roles(table: Table, columns: Mapping[str, str], *, reserved: Iterable[str] = ()) -> dict[str, str]:
    """The header for each role that the table has. A role mapped to a blank is absent.

    `columns` are the user's choices; `reserved` headers take no role.
    """
    roles = {role: table.require(header) for role, header in columns.items() if header and role in ROLES}
    taken = {*roles.values(), *filter(None, map(table.find, reserved))}
    rivals = {}
    for role in (role for role in ROLES if role not in columns):
        # A program's column for media is blank where the coding was live.
        free = [h for h in table.columns if h not in taken and (not len(table) or {*table[h]} - {"", "NA"})]
        for tier in _USUAL[role]:
            if found := [header for header in free if gist(header) in tier]:
                roles[role], rivals[role] = found[0], found
                taken.add(found[0])
                break
    if "recording" not in roles:
        raise StudyError(
            f"{table.name} has no column that names the recording; it has {listed(table.columns)}.",
            "Name that column `recording`, or map it with --columns recording=HEADER.",
        )
    # Alone, `score` is a code.
    if "value" in roles and "code" not in roles and "value" not in columns:
        del roles["value"]
    roles |= _times(table, roles, columns)
    if "end" in roles and "start" not in roles:
        raise StudyError(f"{table.name} gives only the end of each stretch.", "Map both start and end.")
    for role, found in rivals.items():
        if role in roles and len(found) > 1:
            raise StudyError(
                f"{table.name} has several columns that could be the {role}: {listed(found)}.",
                f"Choose one with --columns {role}=HEADER.",
            )
    return roles


def _times(table: Table, roles: Mapping[str, str], columns: Mapping[str, str]) -> dict[str, str]:
    """The start and the end, or duration, where the user has not chosen them."""
    found = time_columns(table.without(list(roles.values())))
    start = roles.get("start") or ("" if "start" in columns else found.get("start") or found.get("time"))
    end = "" if "end" in columns else found.get("end") or found.get("duration")
    if not start:
        return {}
    if "start" not in roles and "end" not in roles and not ("start" in found and "end" in found):
        # It may be the hour of a visit, or its wave. Times within a recording are many for one coder.
        who = [roles[role] for role in ("recording", "speaker", "rater") if role in roles]
        cells = set(table[start]) - {""}
        waves = "start" not in found and all(map(str.isdigit, cells)) and len(cells) <= 12
        once = table.n_distinct([start, *who]) == table.n_distinct(who)
        if waves or once or 2 * sum(math.isnan(to_seconds(cell)) for cell in cells) > len(cells):
            return {}
    return {"start": start} | ({"end": end} if end else {})
