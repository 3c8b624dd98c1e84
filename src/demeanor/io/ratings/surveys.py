"""Reducing Qualtrics and REDCap exports to plain sheets."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from demeanor.io.cells import plain, words
from demeanor.io.tables import Table

_QUALTRICS = frozenset(
    {"startdate", "enddate", "recordeddate", "status", "progress", "durationinseconds", "finished"}
    | {"responseid", "responseset", "distributionchannel", "userlanguage", "lastmodifieddate"}
)
# These identify the respondent and must travel no further, even from an export that was edited by hand.
_PERSONAL = re.compile(
    r"ipaddress|recipient.*|external(data)?reference|location(latitude|longitude|accuracy)"
)
_QUALTRICS_EXTRA = re.compile(r"Q_.*|.*_DO(_.*)?|.*_((First|Last) ?Click|Page ?Submit|Click ?Count)")
_NOT_REAL = re.compile(r"1|2|8|9|12|17|.*(preview|test|spam).*", re.IGNORECASE)


def is_survey_header(header: str) -> bool:
    return plain(header) in ("responseid", "redcaprepeatinstrument", "redcapeventname") or header == "V1"


def from_qualtrics(table: Table, named: Collection[str]) -> Table:
    """Finished, real responses without Qualtrics' own columns. Other tables lose only personal data.

    A column such as `Q4` takes its name from a short question, unless it is among the `named`.
    """
    if not len(table):
        return table
    first = {header: cells[0] for header, cells in table.columns.items()}
    # Legacy exports head their own columns V1, V2, … and name them in the second row.
    own = {plain(first[header] if re.fullmatch(r"V\d+", header) else header): header for header in first}
    personal = {header for name, header in own.items() if _PERSONAL.fullmatch(name)}
    table = replace(table, columns={header: table[header] for header in first if header not in personal})
    if "responseid" not in own:
        return table
    ids = table[own["responseid"]]
    keep = [plain(response) != "responseid" and "importid" not in plain(response) for response in ids]
    questions = {} if keep[0] else first
    if "finished" in own:
        keep = [
            k and plain(done) not in ("0", "false")
            for k, done in zip(keep, table[own["finished"]], strict=True)
        ]
    if "status" in own:
        keep = [
            k and not _NOT_REAL.fullmatch(kind) for k, kind in zip(keep, table[own["status"]], strict=True)
        ]

    private = {
        header for name, header in own.items() if name in _QUALTRICS or re.fullmatch(r"V(\d|10)", header)
    }
    headers = [
        header for header in table.columns if header not in private and not _QUALTRICS_EXTRA.fullmatch(header)
    ]
    names = {
        header: _short_name(questions.get(header, "")) or header
        for header in headers
        if re.fullmatch(r"(?i)Q(ID)?[\d._]+", header) and header not in map(table.find, named)
    }
    uses = Counter(map(plain, [*headers, *names.values()]))
    names = {header: name for header, name in names.items() if uses[plain(name)] == 1}
    return replace(table, columns={names.get(header, header): table[header] for header in headers}).where(
        keep
    )


def _short_name(question: str) -> str:
    """`Warmth, from 0 to 6.` and `Rate the wife. - Warmth` are both warmth; a long question has no name."""
    gist = words(re.split(r"[,.:?(\n]", question.rpartition(" - ")[2])[0])
    return "_".join(gist) if len(gist) <= 4 else ""


def from_redcap(table: Table) -> tuple[Table, set[str]]:
    """The rows of repeating forms, with their record's fields filled in; and the columns that are not codes.

    With several events, the record id gains the event's name, and is kept as the group.
    Any other table is returned as it is.
    """
    record = table.find("record_id") or next(iter(table.columns), "")
    own = [header for header in table.columns if plain(header).startswith("redcap")]
    if record in own or (not own and plain(record) != "recordid"):
        return table, set()
    forms = [header for header in table.columns if words(header)[-1:] == ["complete"] and header != record]
    columns = {header: cells for header, cells in table.columns.items() if header not in own + forms}
    descriptive = {header for header in columns if "___" in header}
    blank = [""] * len(table)
    events, repeats = (
        table[name] if table.find(name) else blank
        for name in ("redcap_event_name", "redcap_repeat_instrument")
    )
    visits = list(zip(table[record], events, strict=True))
    for header, cells in columns.items() if any(repeats) else ():
        if not any(cell and form for cell, form in zip(cells, repeats, strict=True)):
            base = {visit: cell for visit, cell in zip(visits, cells, strict=True) if cell}
            columns[header] = [base.get(visit, "") for visit in visits]
            descriptive.add(header)
    ids = columns.pop(record)
    if len(set(events)) > 1:
        columns |= {"record_id": [f"{name}_{event}" for name, event in visits], "record_group": ids}
    else:
        columns["record_id"] = ids
    if plain(record) != "recordid":
        columns[record] = ids
        descriptive.add(record)
    return replace(table, columns=columns).where(
        [bool(form) or not any(repeats) for form in repeats]
    ), descriptive
