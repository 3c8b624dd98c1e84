"""Reducing a Qualtrics export to a plain sheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from demeanor.io.cells import plain, words
from demeanor.io.ratings.export import Export
from demeanor.io.ratings.roles import usual_role

_OWN = frozenset(
    {"startdate", "enddate", "recordeddate", "status", "progress", "durationinseconds", "finished"}
    | {"responseid", "responseset", "distributionchannel", "userlanguage", "lastmodifieddate"}
)
# These identify the respondent and must travel no further, even from an export that was edited by hand.
_PERSONAL = re.compile(
    r"ipaddress|recipient.*|external(data)?reference|location(latitude|longitude|accuracy)"
)
_EXTRA = re.compile(r"V(\d|10)|SC\d+|Q_.*|.*_DO(_.*)?|.*_((First|Last) ?Click|Page ?Submit|Click ?Count)")
_NUMBERED = re.compile(r"(\d+_)?Q(ID)?[\d._#]+", re.IGNORECASE)
_PRONOUNS = {"he", "she", "him", "her", "his"}
_NOT_REAL = re.compile(r"1|2|8|9|12|17|.*(preview|vorschau|previa|aperçu|test|spam).*", re.IGNORECASE)
_UNFINISHED = re.compile(r"0|fals(e|o|ch)|faux", re.IGNORECASE)


def from_qualtrics(export: Export, named: Collection[str]) -> None:
    """Keep finished, real responses without Qualtrics' own columns. Other tables lose only personal data.

    A column such as `Q4` takes its name from a short question, unless it is among the `named`.
    """
    if not len(table := export.table):
        return
    first = {header: cells[0] for header, cells in table.columns.items()}
    # Legacy exports head their own columns V1, V2, … and name them in the second row.
    own = {plain(first[header] if re.fullmatch(r"V\d+", header) else header): header for header in first}
    export.table = table = table.without(
        [header for name, header in own.items() if _PERSONAL.fullmatch(name)]
    )
    if "responseid" not in own:
        return
    # The questions are in the account's language, but a response's id has a digit or an underscore in any.
    responses = [bool(re.search(r"^$|^[^{]*[\d_]", cell)) for cell in table[own["responseid"]]]
    questions = table.titles if responses[0] else first
    table = table.where(responses)
    for name, pattern in [("finished", _UNFINISHED), ("status", _NOT_REAL)]:
        table = table.where([not pattern.fullmatch(cell) for cell in table.get(own.get(name))])
    if left_out := sum(responses) - len(table):
        export.notes.append(f"Previews, tests and unfinished responses were left out: {left_out} of them.")

    table = table.without([h for name, h in own.items() if name in _OWN or _EXTRA.fullmatch(h)])
    numbered = [h for h in table.columns if _NUMBERED.fullmatch(h) and h not in map(table.find, named)]
    names = _names({header: questions.get(header, "") for header in numbered})
    uses = Counter(map(plain, [*table.columns, *names.values()]))
    names = {header: name for header, name in names.items() if name and uses[plain(name)] == 1}
    export.table = replace(table, columns={names.get(h, h): cells for h, cells in table.columns.items()})


def _names(questions: Mapping[str, str]) -> dict[str, str]:
    """`Warmth, from 0 to 6.` and `Rate her. - Warmth` are both warmth; a long question has no name.

    An item of several matrices gains the words in which their questions differ, as in `warmth_wife`.
    """
    stems: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for header, question in questions.items():
        stem, _, item = question.removesuffix(" - Selected Choice").rpartition(" - ")
        item = re.split(r"[,.:?(\n]", item)[0]
        if 0 < len(words(item)) <= 4 or usual_role(item):
            stems["_".join(words(item))][header] = [word for word in words(stem) if word not in _PRONOUNS]
    return {
        header: "_".join(
            [item, *(word for word in stem if not all(word in other for other in rivals.values()))]
        )
        for item, rivals in stems.items()
        for header, stem in rivals.items()
    }
