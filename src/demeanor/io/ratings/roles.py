"""What each column of a ratings sheet is for, judged by its header."""

from collections.abc import Iterable, Mapping

from demeanor.core.errors import StudyError
from demeanor.io.cells import words
from demeanor.io.tables import UNITS, Table, listed


def _tiers(*tiers: str) -> list[list[str]]:
    return [tier.split() for tier in tiers]


# For each role, tiers of usual headers, surest first. Two headers in one tier are ambiguous.
# Roles take their columns in this order, so `couple` is the recording only when nothing else is.
_USUAL = {
    "recording": _tiers(
        "recording",
        "file filename audio audiofile video videofile clip tape",
        "session interaction conversation interview call",
        "record",
        "couple dyad family",
        "participant subject person pid",
        "id",
    ),
    "speaker": _tiers("speaker", "target ratee who partner spouse role observed"),
    "rater": _tiers("rater", "coder judge annotator observer evaluator ra"),
    "group": _tiers("group", "couple dyad pair family therapist team"),
    "start": _tiers("start", "starttime onset begin begintime"),
    "end": _tiers("end", "endtime offset stop stoptime"),
    "code": _tiers("code", "codename item variable dimension behavior behaviour scale measure"),
    "value": _tiers("value", "score rating"),
    "person": _tiers("person", "participant subject pid"),
}
ROLES = tuple(_USUAL)
_ROLE_OF = {key: role for role, tiers in reversed(_USUAL.items()) for tier in tiers for key in tier}
_FILLER = {*UNITS, "id", "number", "no", "nr", "num", "name", "initials", "code"}
_FILLER |= {"please", "enter", "what", "which", "is", "the", "your", "being", "rated", "coded"}

# Columns that describe a person or a visit, though they may hold numbers: by any word, and as a whole.
_DESCRIBING = {"id", "age", "sex", "gender", "race", "ethnicity", "education", "income", "dob", "ses"}
_DESCRIBING |= {"date", "timestamp", "year", "years", "note", "notes", "comment", "comments", "unnamed"}
_DESCRIPTIVE = {"time", "timepoint", "wave", "visit", "week", "month", "day", "order", "index", "row"}
_DESCRIPTIVE |= {"column", "site", "condition", "arm", "cohort", "task", "topic", "segment", "duration"}
_DESCRIPTIVE |= {"length", "fold"}


def key(header: str) -> str:
    """A header's gist: `Your coder ID` is coder, and `Session #` is session."""
    parts = words(header)
    return "".join(part for part in parts if part not in _FILLER) or "".join(parts)


def names_recording(header: str) -> bool:
    return _ROLE_OF.get(key(header)) == "recording"


def is_descriptive(header: str) -> bool:
    parts = words(header)
    stem = key(header).rstrip("0123456789")
    keylike = _ROLE_OF.get(key(header), "value") not in ("value", "code")
    return keylike or stem in _DESCRIPTIVE or not _DESCRIBING.isdisjoint(parts)


def find_roles(table: Table, columns: Mapping[str, str], *, reserved: Iterable[str] = ()) -> dict[str, str]:
    """The header for each role that the table has. A role mapped to a blank is absent.

    `columns` are the user's choices; `reserved` headers take no role.
    """
    roles = {role: table.require(header) for role, header in columns.items() if header and role in ROLES}
    taken = {*roles.values(), *filter(None, map(table.find, reserved))}
    rivals = {}
    for role in (role for role in ROLES if role not in columns):
        free = [header for header in table.columns if header not in taken]
        for tier in _USUAL[role]:
            if found := [header for header in free if key(header) in tier]:
                roles[role], rivals[role] = found[0], found
                taken.add(found[0])
                break
    if "recording" not in roles:
        raise StudyError(
            f"{table.name} has no column that names the recording; it has {listed(table.columns)}.",
            "Name that column `recording`, or map it with --columns recording=HEADER.",
        )
    # Alone, `score` is a code and `start` is a description.
    for role, partner in [("value", "code"), ("start", "end"), ("end", "start")]:
        if role in roles and partner not in roles and role not in columns:
            del roles[role]
    if ("start" in roles) != ("end" in roles):
        raise StudyError(f"{table.name} gives only one end of each stretch.", "Map both start and end.")
    for role, found in rivals.items():
        if role in roles and len(found) > 1:
            raise StudyError(
                f"{table.name} has several columns that could be the {role}: {listed(found)}.",
                f"Choose one with --columns {role}=HEADER.",
            )
    return roles
