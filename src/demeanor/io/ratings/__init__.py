"""A lab's ratings, from its own sheet as it is."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.core.options import Names, Pairs, Range, as_names, as_pairs, as_range
from demeanor.io.ratings.attributes import describe, usual_name
from demeanor.io.ratings.checks import off_scale, repeats
from demeanor.io.ratings.roles import ROLES, find_roles
from demeanor.io.ratings.rows import COLUMNS, key_columns, parse, stack
from demeanor.io.ratings.sheet import open_sheet, open_table, without_summaries
from demeanor.io.ratings.values import Values

__all__ = ["ROLES", "Ratings", "inspect_ratings", "read_attributes", "read_ratings"]
log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Ratings:
    rows: pd.DataFrame
    """One rating a row: recording, speaker, rater, start, end, code, value, line.

    Speaker and rater are blank if the sheet has none. Start and end are NaN unless a timed stretch
    is rated, and the value is NaN if it is missing.
    """
    codes: list[str]
    """In the sheet's order."""
    attributes: pd.DataFrame
    """One row per recording and speaker: those two, group (blank if none), and descriptive columns."""
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The labels of each categorical code. Its `value` is a label's index here."""
    notes: list[str] = field(default_factory=list)
    """How the sheet was read, and what was passed over without harm."""
    scale: tuple[float, float] | None = None
    """The lowest and highest rating, if the user gave them."""


def read_ratings(
    source: Path | pd.DataFrame,
    *,
    columns: Pairs = None,
    codes: Names = None,
    missing: Names = (),
    attributes: Sequence[str] = (),
    scale: Range = None,
) -> Ratings:
    """Read a long or wide sheet, raising `StudyError` on anything that would give a wrong result.

    `columns` maps one of `ROLES`, or a new name for a code, to a header; a role mapped to a blank is
    absent. `codes` picks codes, `missing` adds marks for no rating, and `attributes` names columns
    that describe people. `scale`, the lowest and highest rating, replaces the search for stray values.
    """
    ratings, problems = inspect_ratings(
        source, columns=columns, codes=codes, missing=missing, attributes=attributes, scale=scale
    )
    _raise_first(problems)
    return ratings


def inspect_ratings(
    source: Path | pd.DataFrame,
    *,
    columns: Pairs = None,
    codes: Names = None,
    missing: Names = (),
    attributes: Sequence[str] = (),
    scale: Range = None,
) -> tuple[Ratings, list[StudyError]]:
    """As `read_ratings`, but with every problem in a list. It raises only if the layout cannot be read."""
    values, codes = Values(as_names(missing)), as_names(codes)
    sheet = open_sheet(source, as_pairs(columns), codes, attributes, values)
    table = sheet.table
    rows, problems = parse(stack(sheet, key_columns(table, sheet.roles), codes), sheet, values)
    problems += [*repeats(rows, table.name), *off_scale(rows, table.name, as_range(scale))]
    if not problems and rows["value"].isna().all():
        problems.append(StudyError(f"{table.name} has no ratings.", "Check that it is the right file."))

    asked = {table.require(name): name for name in attributes}
    people, contradictions = describe(
        table, rows, {header: asked.get(header) for header in sheet.descriptive}, values
    )
    order = rows.sort_values("header", kind="stable")["code"].unique().tolist()
    ratings = Ratings(rows[COLUMNS].reset_index(drop=True), order, people, scale=as_range(scale))
    log.info("%s", _reading(table.name, sheet.roles, sheet.descriptive, ratings))
    return ratings, problems + contradictions


def read_attributes(
    source: Path | pd.DataFrame, *, columns: Pairs = None, missing: Names = ()
) -> pd.DataFrame:
    """A sheet about people or recordings, laid out as `Ratings.attributes`."""
    table, _ = open_table(source, as_pairs(columns), ())
    unused = dict.fromkeys(("rater", "start", "end", "code", "value"), "")
    roles = find_roles(table, as_pairs(columns) | unused)
    table = without_summaries(table, roles)
    keys = key_columns(table, roles).reset_index(names="row")
    headers = {header: usual_name(header) for header in table.columns if header not in roles.values()}
    people, problems = describe(table, keys[keys["recording"] != ""], headers, Values(as_names(missing)))
    _raise_first(problems)
    return people


def _reading(name: str, roles: Mapping[str, str], described: Iterable[str], ratings: Ratings) -> str:
    """How the sheet was understood, so that a column taken for the wrong thing is seen at once."""
    ranges = ratings.rows.groupby("code", sort=False)["value"].agg(["min", "max"])
    lines = {
        "columns": [f"{role}={header}" for role, header in roles.items()],
        "codes": [f"{code} ({low:g} to {high:g})" for code, low, high in ranges.itertuples()],
        "not codes": [header for header in described if header not in roles.values()],
    }
    shown = "".join(f"  {kind + ':':11}{', '.join(items)}\n" for kind, items in lines.items() if items)
    return f"Reading {name} as follows. --columns and --codes correct it.\n{shown}"


def _raise_first(problems: list[StudyError]) -> None:
    if len(problems) > 1:
        more = f"`demeanor check` lists all {len(problems)} problems."
        raise StudyError(problems[0].problem, f"{problems[0].remedy} {more}")
    if problems:
        raise problems[0]
