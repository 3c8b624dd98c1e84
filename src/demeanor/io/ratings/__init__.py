"""A lab's ratings, from its own sheet as it is."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.core.options import Names, as_names, as_range
from demeanor.core.prose import listed
from demeanor.io.ratings.attributes import describe, usual_name
from demeanor.io.ratings.checks import off_scale, repeats
from demeanor.io.ratings.choices import Choices, ReadingOptions
from demeanor.io.ratings.layout import Layout, find_layout, keyed
from demeanor.io.ratings.roles import ROLES
from demeanor.io.ratings.rows import COLUMNS, key_columns, parse, stack
from demeanor.io.ratings.sources import open_export
from demeanor.io.ratings.stretches import snapped, with_seconds
from demeanor.io.ratings.values import Values
from demeanor.io.tables import LINES_A_FILE

__all__ = ["ROLES", "Ratings", "inspect_ratings", "read_attributes", "read_ratings"]
log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Ratings:
    rows: pd.DataFrame
    """One rating a row: recording, speaker, rater, start, end, code, value, line.

    Speaker and rater are blank if the sheet has none. Start and end are NaN unless a timed stretch
    is rated, and the value is NaN if it is missing. A label at a point in time starts where it ends.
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
    keys: tuple[str, ...] = ()
    """The headers that name the recording. If there are several, each is among the `attributes`."""
    pattern: str = ""
    """Then, how they make up its id, as in `C{Couple}_{Time}`."""


def read_ratings(source: Path | pd.DataFrame, **options: Unpack[ReadingOptions]) -> Ratings:
    """Read a sheet, a coder's file or a folder of them. Raises `StudyError` on what would give a wrong result."""
    ratings, problems = inspect_ratings(source, **options)
    _raise_first(problems)
    return ratings


def inspect_ratings(
    source: Path | pd.DataFrame, **options: Unpack[ReadingOptions]
) -> tuple[Ratings, list[StudyError]]:
    """As `read_ratings`, but with every problem in a list. It raises only if the layout cannot be read."""
    layout = find_layout(source, choices := Choices.of(options))
    table = layout.table
    rows, categories, problems = parse(stack(layout, choices.codes), layout, choices)
    rows, untimed = with_seconds(rows, layout, rows["code"].isin(categories))
    # A blank repeats nothing: it may lie beside another code's rating, as where two Datavyu columns share times.
    rows = rows[(rows["cell"] != "") | ~rows.duplicated(COLUMNS[:6], keep=False)]
    labelled = rows["code"].isin(categories)
    rows, notes = snapped(rows, ~labelled)
    problems = sorted(problems + untimed, key=str)
    problems += repeats(rows, table, labelled & rows["start"].notna())
    problems += off_scale(rows[~labelled], table, scale := as_range(options.get("scale")))
    if not problems and rows["value"].isna().all():
        problems.append(StudyError(f"{table.name} has no ratings.", "Check that it is the right file."))

    asked = {table.require(name): name for name in choices.attributes}
    described = {header: asked.get(header) for header in layout.descriptive}
    people, contradictions = describe(table, rows, described, choices.values, layout.keys)
    order = rows.sort_values("header", kind="stable")["code"].unique().tolist()
    categories = {code: categories[code] for code in order if code in categories}
    notes = [*_reading(layout, rows, categories), *layout.notes, *notes]
    log.info("%s\n", "\n  ".join(notes))
    rows = rows[COLUMNS].assign(line=rows["line"] % LINES_A_FILE).reset_index(drop=True)
    ratings = Ratings(
        rows, order, people, categories, notes, scale, tuple(layout.keys), layout.roles["recording"]
    )
    return ratings, problems + contradictions


def read_attributes(source: Path | pd.DataFrame, *, missing: Names = ()) -> pd.DataFrame:
    """A sheet about people or recordings, laid out as `Ratings.attributes`."""
    values, unused = Values(as_names(missing)), dict.fromkeys(("rater", "start", "end", "code", "value"), "")
    table, roles, keys = keyed(open_export(source, {}, ()), unused, (), values)
    rows = key_columns(table, roles).reset_index(names="row")
    headers = {header: usual_name(header) for header in table.columns if header not in roles.values()}
    table = table.labelled(headers, values.is_missing)
    people, problems = describe(table, rows[rows["recording"] != ""], headers, values, keys)
    _raise_first(problems)
    return people


def _reading(layout: Layout, rows: pd.DataFrame, categories: dict[str, tuple[str, ...]]) -> list[str]:
    """How the sheet was understood, so that a column taken for the wrong thing is seen at once."""
    ranges = rows.groupby("code", sort=False)["value"].agg(["min", "max"])
    codes = [
        f"{code} ({listed(categories[code], most=20) if code in categories else f'{low:g} to {high:g}'})"
        for code, low, high in ranges.itertuples()
    ]
    # An export of events is reshaped, and these two are then our own columns.
    ours = ("code=code", "value=value")
    columns = [pair for role, header in layout.roles.items() if (pair := f"{role}={header}") not in ours]
    others = [header for header in layout.descriptive if header not in (*layout.roles.values(), *layout.keys)]
    notes = [
        f"{layout.table.name} was read with the columns {', '.join(columns)}. --columns corrects them.",
        f"Its codes are {', '.join(codes)}.",
    ]
    if others:
        notes.append(f"These were not taken for codes: {listed(others, most=40)}. --codes overrules that.")
    return notes


def _raise_first(problems: list[StudyError]) -> None:
    if len(problems) > 1:
        more = f"`demeanor check` lists all {len(problems)} problems."
        raise StudyError(problems[0].problem, f"{problems[0].remedy} {more}")
    if problems:
        raise problems[0]
