"""Reducing a REDCap export, of raw values or of labels, to a plain sheet."""

import re
from collections.abc import Collection

from demeanor.core.errors import StudyError
from demeanor.core.prose import listed
from demeanor.io.cells import plain, words
from demeanor.io.ratings.export import Export
from demeanor.io.ratings.roles import is_descriptive, usual_role
from demeanor.io.ratings.values import Values
from demeanor.io.ratings.wide import split_rater
from demeanor.io.tables import Table

OWN = re.compile(r"(?:redcap)?(eventname|repeatinstrument|repeatinstance|dataaccessgroup|surveyidentifier)")
_CODING = re.compile(r"cod(e|ing)|\brating|observ", re.IGNORECASE)


def from_redcap(export: Export, named: Collection[str]) -> None:
    """Keep the rows of the forms that hold ratings, with their record's other fields filled in as descriptions."""
    table = export.table
    record = table.find("record_id") or next(iter(table.columns), "")
    own = {match[1]: header for header in table.columns if (match := OWN.fullmatch(plain(header)))}
    statuses = [
        h for h in table.columns if re.search(r"(^|\W|_)complete\W*\d*$", h, re.IGNORECASE) and h != record
    ]
    marked = "repeatinstance" in own or any(plain(header).startswith("redcap") for header in own.values())
    if record in own.values() or not (marked or statuses[:1] == ["Complete?"] or plain(record) == "recordid"):
        return
    ids = table[record]
    events, forms = table.get(own.get("eventname")), table.get(own.get("repeatinstrument"))
    fields = [header for header in table.columns if header not in (record, *own.values(), *statuses)]
    kinds = list(zip(events, forms, strict=True))
    homes = {h: {kind for kind, cell in zip(kinds, table[h], strict=True) if cell} for h in fields}
    rated = {kind for header in _anchors(table, homes, statuses, named) for kind in homes[header]}

    visits = list(zip(ids, events, strict=True))
    elsewhere = [header for header in fields if homes[header].isdisjoint(rated)]
    for header in elsewhere:
        by_visit = {visit: cell for visit, cell in zip(visits, table[header], strict=True) if cell}
        # A field of one event alone, such as enrolment, describes the record in all.
        once = len({event for event, _ in homes[header]}) == 1
        by_record = {name: cell for (name, _), cell in by_visit.items() if once}
        table = table.adding(
            {header: [by_visit.get(visit) or by_record.get(visit[0], "") for visit in visits]}
        )
    table = table.adding({table.find("record_id") or "record_id": ids}).without(statuses)
    export.table = table.where([kind in rated for kind in kinds])
    checkboxes = [header for header in fields if "___" in header or "(choice=" in header]
    export.described |= {record, *own.values(), *elsewhere, *checkboxes}
    if len(set(events)) > 1:
        export.event = own["eventname"]
    if not any(usual_role(header) == "rater" for header in fields):
        _find_raters(export)


def _anchors(
    table: Table, homes: dict[str, set[tuple[str, str]]], statuses: list[str], named: Collection[str]
) -> list[str]:
    """Fields that are filled only where ratings are: those asked for, the rater's, or a coding form's."""
    numeric = [h for h in homes if not is_descriptive(h) and Values(()).hold_ratings(table[h])]
    order = list(table.columns)
    form = {h: next((s for s in statuses if order.index(s) > order.index(h)), "") for h in numeric}
    found = (
        [header for header in numeric if header in map(table.find, named)]
        or [header for header in homes if usual_role(header) == "rater" and homes[header]]
        or [
            h for h in numeric if _CODING.search(" ".join([*words(form[h]), *(name for _, name in homes[h])]))
        ]
    )
    if not found and len({name for header in numeric for _, name in homes[header]}) > 1:
        raise StudyError(
            f"{table.name} has several forms that could hold the ratings, with the fields {listed(numeric)}.",
            "Name the codes with --codes.",
        )
    return found or numeric or list(homes)


def _find_raters(export: Export) -> None:
    """Events may be named for coders, and double data entry calls the two entries of record 7 `7--1` and `7--2`."""
    table, record = export.table, export.table.require("record_id")
    if export.event and all(split_rater(event)[1] for event in set(table[export.event])):
        export.columns["rater"] = export.event
    entries = [re.fullmatch(r"(.+)--([12])", name) for name in table[record]]
    if doubled := {entry[1] for entry in entries if entry}:
        ids = [entry[1] if entry else name for entry, name in zip(entries, table[record], strict=True)]
        raters = [f"entry {entry[2] if entry else 1}" for entry in entries]
        unmerged = [name not in doubled for name in table[record]]
        export.table = table.adding({record: ids, "rater": raters}).where(unmerged)
        if len(export.table) < len(table):
            export.notes.append(
                "Records that were merged from two entries were left out in favour of the entries."
            )
