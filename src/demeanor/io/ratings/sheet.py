"""A lab's sheet, with its columns sorted into keys, codes and descriptions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.io.cells import plain
from demeanor.io.ratings.roles import ROLES, find_roles, is_descriptive, names_recording
from demeanor.io.ratings.surveys import from_qualtrics, from_redcap, is_survey_header
from demeanor.io.ratings.values import Values
from demeanor.io.ratings.wide import Meaning, split_headers
from demeanor.io.tables import Table, listed, read_table

UNNAMED_CODE = "rating"
_SUMMARIES = frozenset({"total", "totals", "sum", "mean", "means", "average", "median", "sd"})


@dataclass(frozen=True)
class Sheet:
    table: Table
    roles: dict[str, str]
    """The header for each role."""
    rated: dict[str, Meaning]
    """The columns that hold ratings. A blank code is given row by row, in the `code` column."""
    descriptive: list[str]


def open_table(
    source: Path | pd.DataFrame, columns: Mapping[str, str], named: Sequence[str]
) -> tuple[Table, set[str]]:
    """The table without a survey tool's additions, and any columns known not to be codes."""
    chosen = plain(columns.get("recording", ""))

    def is_key(header: str) -> bool:
        return plain(header) == chosen if chosen else names_recording(header) or is_survey_header(header)

    table = read_table(source, is_key)
    return from_redcap(from_qualtrics(table, [*columns.values(), *named]))


def open_sheet(
    source: Path | pd.DataFrame,
    columns: Mapping[str, str],
    codes: Sequence[str],
    attributes: Sequence[str],
    values: Values,
) -> Sheet:
    table, not_codes = open_table(source, columns, [*codes, *attributes])
    if not len(table):
        raise StudyError(f"{table.name} has no ratings.", "Check that it is the right file.")
    renamed = {table.require(header): name for name, header in columns.items() if name not in ROLES}
    reserved = [*renamed, *codes, *(name for name in attributes if plain(name) not in ROLES)]
    roles = find_roles(table, columns, reserved=reserved)
    if "record_group" in table.columns:
        roles.setdefault("group", "record_group")
    if "speaker" not in roles | dict(columns) and "person" in roles and _several_people(table, roles):
        roles["speaker"] = roles["person"]

    table = without_summaries(table, roles)
    asked = set(map(table.require, attributes))
    free = [header for header in table.columns if header not in roles.values() and header not in asked]
    if "value" in roles:
        rated = {roles["value"]: Meaning("" if "code" in roles else roles["value"])}
    else:
        chosen = {*renamed, *map(table.find, codes)}
        likely = [
            header
            for header in free
            if header in chosen
            or (header not in not_codes and not is_descriptive(header) and values.hold_ratings(table[header]))
        ]
        rated = split_headers(
            likely,
            raters="rater" not in roles | dict(columns),
            speakers="speaker" not in roles | dict(columns),
        )
        rated |= {header: Meaning(name) for header, name in renamed.items()}
        free = [header for header in free if header not in likely]
        if any(meaning.code for meaning in rated.values()) or "code" not in roles:
            rated = {
                header: meaning._replace(code=meaning.code or UNNAMED_CODE)
                for header, meaning in rated.items()
            }
            free += [roles.pop("code")] if "code" in roles else []
    if not rated:
        raise StudyError(
            f"{table.name} has no column of numeric ratings; it has {listed(table.columns)}.",
            "Export numbers rather than their labels, or name the columns with --codes.",
        )
    for header in [*rated, *(roles[role] for role in ("start", "end") if role in roles)]:
        table.check_commas(header)
    return Sheet(
        table, roles, rated, [header for header in table.columns if header in free or header in asked]
    )


def without_summaries(table: Table, roles: Mapping[str, str]) -> Table:
    """Without the rows that a spreadsheet's user adds to sum or average the others."""
    return table.where([name.casefold().rstrip(":") not in _SUMMARIES for name in table[roles["recording"]]])


def _several_people(table: Table, roles: Mapping[str, str]) -> bool:
    recordings = table[roles["recording"]]
    pairs = {pair for pair in zip(recordings, table[roles["person"]], strict=True) if all(pair)}
    return len(pairs) > len({recording for recording, _ in pairs})
