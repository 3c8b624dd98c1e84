"""Recordings that are named by several columns, as `C{Couple}_{Time}` names `C101_pre`."""

import re
from collections.abc import Mapping
from functools import cache

from demeanor.io.ratings.roles import gist, is_occasion, usual_role
from demeanor.io.tables import Table

_FIELD = re.compile(r"\{([^{}:]+)(?::0(\d))?\}")


def fields_of(pattern: str) -> list[str]:
    return [field[1] for field in _FIELD.finditer(pattern)]


def filled(pattern: str, cells: Mapping[str, str]) -> str:
    """`{Couple:03}` pads with zeros. A name with a blank part is blank."""
    if not all(cells[header] for header in fields_of(pattern)):
        return ""
    return _FIELD.sub(lambda field: cells[field[1]].zfill(int(field[2] or 0)), pattern)


def parsed(pattern: str, name: str) -> dict[str, str]:
    """The cells that would fill the pattern to give this name; none if it does not fit."""
    literals = _FIELD.split(pattern)[::3]
    found = re.fullmatch("(.+?)".join(map(re.escape, literals)), name, re.IGNORECASE)
    if not found or "" in literals[1:-1]:
        return {}
    fields = zip(_FIELD.finditer(pattern), found.groups(), strict=True)
    return {field[1]: cell.lstrip("0") or "0" if field[2] else cell for field, cell in fields}


def joining(headers: list[str]) -> str:
    return "_".join(f"{{{header}}}" for header in headers)


def with_names(table: Table, pattern: str) -> Table:
    """With one more column, under `pattern` itself."""
    headers = fields_of(pattern)
    name = cache(lambda row: filled(pattern, dict(zip(headers, row, strict=True))))
    return table.adding({pattern: list(map(name, table.rows(headers)))})


def further_keys(table: Table, roles: Mapping[str, str]) -> list[str]:
    """Columns such as Time and Topic, if they tell apart many rows that would rate the same thing twice."""
    taken = [
        roles[role] for role in ("recording", "speaker", "rater", "start", "end", "code") if role in roles
    ]
    keys: list[str] = []
    count = table.n_distinct(taken)
    numbered = gist(taken[0]) == "session" and all(map(str.isdigit, table[taken[0]]))
    for header in (header for header in table.columns if header not in taken and all(table[header])):
        whose = usual_role(header) in ("recording", "group") or gist(header) in ("client", "patient", "case")
        # Each couple has a session 1, even if no coder rated two of them.
        pair = [taken[0], header]
        crossed = (
            numbered
            and whose
            and not keys
            and table.n_distinct(pair) > 1.2 * max(len({*table[h]}) for h in pair)
        )
        if whose or is_occasion(header):
            more = table.n_distinct([*taken, *keys, header])
            if crossed or more > 1.05 * count:
                keys.append(header)
                count = more
    return keys
