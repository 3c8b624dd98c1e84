"""From a sheet's cells to one row per rating."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.io.cells import plain, to_seconds
from demeanor.io.ratings.checks import at, capped
from demeanor.io.ratings.sheet import Sheet
from demeanor.io.ratings.values import Values
from demeanor.io.tables import Table, listed, unit_of

COLUMNS = ["recording", "speaker", "rater", "start", "end", "code", "value", "line"]


def key_columns(table: Table, roles: Mapping[str, str]) -> pd.DataFrame:
    """For each row of the table, its line and the text of each role, which is blank if the table lacks it."""
    keys = pd.DataFrame({"line": table.lines})
    for role in ("recording", "speaker", "rater", "group", "person", "code", "start", "end"):
        cells = table[roles[role]] if role in roles else [""] * len(table)
        # Recordings name files, which may differ by case alone.
        keys[role] = pd.Series(cells if role == "recording" else one_spelling(cells), dtype=str)
    return keys


def one_spelling(names: Sequence[str]) -> list[str]:
    """Names that differ only in case, spacing or a full stop all take their commonest form."""
    counts = Counter(names)
    usual: dict[str, str] = {}
    forms = {name: " ".join(name.split()) for name, _ in counts.most_common()}
    forms = {
        name: usual.setdefault(form.casefold().replace("_", " ").rstrip(".") or form, form)
        for name, form in forms.items()
    }
    return [forms[name] for name in names]


def stack(sheet: Sheet, keys: pd.DataFrame, codes: Sequence[str]) -> pd.DataFrame:
    """One row for each cell that holds a rating: `keys`, with the `cell`, its `header` and its `row`."""
    meanings = pd.DataFrame([*sheet.rated.values()]).apply(one_spelling)
    cells = np.array([sheet.table[header] for header in sheet.rated], dtype=object).T
    filled = cells != ""
    # In a wide sheet a blank is a rater who was not asked. A row with nothing to rate is a note or a title.
    wide = (meanings["rater"] != "") | (meanings["speaker"] != "")
    given = ["recording", *(role for role in ("speaker", "rater", "code") if role in sheet.roles)]
    row, column = np.nonzero(
        filled | ((keys[given] != "").all(axis=1).to_numpy()[:, None] & ~wide.to_numpy())
    )
    rows = keys.take(row).reset_index(names="row")
    rows["cell"] = pd.Series(cells[row, column], dtype=str)
    rows["header"] = pd.Categorical.from_codes(column, pd.Index(sheet.rated))
    for part, names in meanings.items():
        if (names != "").any():
            rows[part] = names.take(column).reset_index(drop=True)
    if not codes:
        return rows

    present = rows["code"].unique().tolist()
    wanted = {plain(code): code for code in codes}
    if absent := wanted.keys() - map(plain, present):
        raise StudyError(
            f"{sheet.table.name} has no code {listed(repr(wanted[code]) for code in sorted(absent))}.",
            f"Its codes are {listed(present)}.",
        )
    asked = {code: wanted[plain(code)] for code in present if plain(code) in wanted}
    return rows.assign(code=rows["code"].map(asked)).dropna(subset="code")


def parse(rows: pd.DataFrame, sheet: Sheet, values: Values) -> tuple[pd.DataFrame, list[StudyError]]:
    """Add `value`, turn `start` and `end` into seconds, and leave out the rows that cannot be placed."""
    name = sheet.table.name
    parsed = {cell: values.parse(cell) for cell in rows["cell"].unique()}
    rows = rows.assign(value=rows["cell"].map(parsed).astype(float))
    typos = rows[rows["cell"].isin([cell for cell, value in parsed.items() if value is None])]
    problems = list(_typos(typos, name))

    usable = pd.Series(True, rows.index)
    for role in sheet.roles.keys() & {"recording", "speaker", "rater", "code"}:
        blank = rows[role] == ""
        usable &= ~blank
        if len(lines := rows.loc[blank & rows["value"].notna(), "line"]):
            problem = f"{at(name, lines)}: a rating has no {role} under {sheet.roles[role]!r}."
            problems.append(StudyError(problem, "Fill it in on every row."))

    written = rows[["start", "end"]]
    timed = (written != "").any(axis=1)
    units = [unit_of(sheet.roles.get(role, "")) for role in ("start", "end")]
    for role, unit in zip(("start", "end"), units, strict=True):
        unit = unit or units[0] or units[1] or 1.0
        rows[role] = (
            rows[role].map({cell: to_seconds(cell, unit=unit) for cell in rows[role].unique()}).astype(float)
        )
    if (wrong := timed & ~((rows["start"] >= 0) & (rows["end"] > rows["start"]))).any():
        start, end = written[wrong].iloc[0]
        problem = f"{at(name, rows.loc[wrong, 'line'])}: {start!r} to {end!r} is not a stretch of time."
        problems.append(
            StudyError(problem, "Write both in seconds (75.5) or as minutes and seconds (1:15.5).")
        )
    return rows[usable & ~wrong], sorted(problems, key=str)


def _typos(rows: pd.DataFrame, name: str) -> Iterator[StudyError]:
    cases = rows.groupby(["header", "cell"], sort=False)
    problems = (
        StudyError(
            f"{at(name, case['line'])}: {cell!r} under {header!r} is not a number.",
            "Correct it, or if it means no rating, declare it with --missing. "
            "If the column is not a code, name those that are with --codes.",
        )
        for (header, cell), case in cases
    )
    return capped(problems, cases.ngroups, name, "cells that are not numbers")
