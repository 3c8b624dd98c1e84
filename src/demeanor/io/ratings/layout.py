"""A lab's sheet, with its columns sorted into keys, codes and descriptions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.core.prose import listed
from demeanor.io.cells import SUMMARY, plain
from demeanor.io.events import time_role
from demeanor.io.names import recording_id
from demeanor.io.ratings.choices import Choices
from demeanor.io.ratings.export import Export
from demeanor.io.ratings.kinds import find_codes
from demeanor.io.ratings.naming import fields_of, further_keys, joining, with_names
from demeanor.io.ratings.roles import ROLES, find_roles, gist, is_occasion, names_file
from demeanor.io.ratings.sources import open_export, with_raters
from demeanor.io.ratings.values import Values
from demeanor.io.ratings.wide import Meaning, split_headers
from demeanor.io.tables import Table

UNNAMED_CODE = "rating"


@dataclass(frozen=True)
class Layout:
    table: Table
    roles: dict[str, str]
    """The header for each role."""
    rated: dict[str, Meaning]
    """The columns that hold ratings. A blank code is given row by row, in the `code` column."""
    descriptive: list[str]
    keys: list[str]
    """The columns that name the recording."""
    optional: set[str]
    notes: list[str]

    @property
    def lasts(self) -> bool:
        """Whether the column for the end holds durations."""
        return time_role(self.roles.get("end", "")) == "duration"


def find_layout(source: Path | pd.DataFrame, choices: Choices) -> Layout:
    columns, codes, nominal, attributes, values = choices
    export = open_export(source, columns, [*codes, *nominal, *attributes])
    if not len(export.table):
        raise StudyError(f"{export.table.name} has no ratings.", "Check that it is the right file.")
    renamed = {export.table.require(header): name for name, header in columns.items() if name not in ROLES}
    chosen = {*renamed, *filter(None, map(export.table.find, [*codes, *nominal]))}
    reserved = [*chosen, *(name for name in attributes if plain(name) not in ROLES)]
    table, roles, keys = keyed(export, columns, reserved, values)

    asked = {*map(table.require, attributes), *(keys if len(keys) > 1 else ())}
    free = [header for header in table.columns if header not in (*roles.values(), *asked, *keys)]
    # SPSS calls any variable with few values nominal, so only one with a label for each is taken at its word.
    table = table.labelled(filter(table.find, nominal) if nominal else table.nominal, values.is_missing)
    if "value" in roles:
        rated = {roles["value"]: Meaning("" if "code" in roles else roles["value"])}
    else:

        def meanings(headers: list[str]) -> dict[str, Meaning]:
            found = find_codes(table, roles, [h for h in headers if h not in export.described], values)
            return split_headers(
                [header for header in table.columns if header in headers and header in (*chosen, *found)],
                raters="rater" not in roles | dict(columns),
                speakers="speaker" not in roles | dict(columns),
            )

        rated = meanings(free)
        # Beside columns headed by coders, `code` says which code they rated. Otherwise it may be one itself.
        if "code" in roles and (not rated or any(meaning.code for meaning in rated.values())):
            free.append(roles.pop("code"))
            rated = meanings(free)
        if "code" not in roles:
            rated = {h: meaning._replace(code=meaning.code or UNNAMED_CODE) for h, meaning in rated.items()}
        rated |= {header: Meaning(name) for header, name in renamed.items()}
    if not rated:
        raise StudyError(
            f"{table.name} has no column of ratings or labels; it has {listed(table.columns)}.",
            "Name the columns that hold them with --codes.",
        )
    for header in [*rated, *(roles[role] for role in ("start", "end") if role in roles)]:
        table.check_commas(header)
    descriptive = [h for h in table.columns if h in asked or (h in free and h not in rated)]
    table = table.labelled(descriptive, values.is_missing)
    return Layout(table, roles, rated, descriptive, keys, export.optional, export.notes)


def keyed(
    export: Export, columns: Mapping[str, str], reserved: Sequence[str], values: Values
) -> tuple[Table, dict[str, str], list[str]]:
    """The table with a recording's id on each row, its roles, and the headers that make up that id."""
    table = export.table
    given = {role: header for role, header in export.columns.items() if header not in columns.values()}
    given |= {role: header for role, header in columns.items() if header or given.get(role) != role}
    if keys := [table.require(header) for header in fields_of(given.get("recording", ""))]:
        table = with_names(table.labelled(keys, values.is_missing), given["recording"])
    roles = find_roles(table, given, reserved=reserved)
    table = table.labelled(
        [roles[role] for role in roles.keys() - {"value", "start", "end"}], values.is_missing
    )
    first = roles["recording"]
    ids = list(map(cache(recording_id), table[first]))
    table = table.adding({first: ids}).where([not SUMMARY.fullmatch(name) for name in ids])
    table = table if "rater" in given else with_raters(table, roles)
    if "speaker" not in roles | given and "person" in roles and _several_people(table, roles):
        roles["speaker"] = roles["person"]

    if export.event and export.event not in roles.values() and gist(first) == "record":
        keys = [first, export.event]
    elif "recording" not in columns and (more := further_keys(table.without(reserved), roles)):
        keys = [header for header in table.columns if header in (first, *more)]
    else:
        return table, roles, keys or [first]
    table = with_names(table.labelled(keys, values.is_missing), joining(keys))
    if "group" not in roles | given and roles.get("person") not in keys:
        # What would have been one recording is one couple's, or one person's.
        whose = (key for key in keys if key != first and names_file(first) and not is_occasion(key))
        roles["group"] = next(whose, first)
    return table, roles | {"recording": joining(keys)}, keys


def _several_people(table: Table, roles: Mapping[str, str]) -> bool:
    pairs = set(filter(all, table.rows([roles["recording"], roles["person"]])))
    return len(pairs) > len({recording for recording, _ in pairs})
