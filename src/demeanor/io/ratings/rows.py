"""From a sheet's cells to one row per rating."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.core.prose import listed
from demeanor.io.cells import are_labels, plain
from demeanor.io.names import one_spelling
from demeanor.io.ratings.checks import capped
from demeanor.io.ratings.choices import Choices
from demeanor.io.ratings.layout import Layout
from demeanor.io.tables import Table

COLUMNS = ["recording", "speaker", "rater", "start", "end", "code", "value", "line"]


def key_columns(table: Table, roles: Mapping[str, str]) -> pd.DataFrame:
    """For each row of the table, its line and the text of each role, which is blank if the table lacks it."""
    keys = pd.DataFrame({"line": table.lines})
    for role in ("recording", "speaker", "rater", "group", "person", "code", "start", "end"):
        cells = table.get(roles.get(role))
        # Recordings name files, which may differ by case alone.
        keys[role] = pd.Series(cells if role == "recording" else one_spelling(cells), dtype=str)
    return keys


def stack(layout: Layout, codes: Sequence[str]) -> pd.DataFrame:
    """One row for each cell that holds a rating: its row's `key_columns`, the `cell`, `header` and `row`."""
    keys = key_columns(layout.table, layout.roles)
    meanings = pd.DataFrame([*layout.rated.values()]).apply(one_spelling)
    cells = np.array([layout.table[header] for header in layout.rated], dtype=object).T
    filled = cells != ""
    # In a wide sheet a blank is a rater who was not asked. A row with nothing to rate is a note or a title.
    wide = (meanings["rater"] != "") | (meanings["speaker"] != "")
    given = ["recording", *(role for role in ("speaker", "rater", "code") if role in layout.roles)]
    row, column = np.nonzero(
        filled | ((keys[given] != "").all(axis=1).to_numpy()[:, None] & ~wide.to_numpy())
    )
    rows = keys.take(row).reset_index(names="row")
    rows["cell"] = pd.Series(cells[row, column], dtype=str)
    rows["header"] = pd.Categorical.from_codes(column, pd.Index(layout.rated))
    for part, names in meanings.items():
        if (names != "").any():
            rows[part] = names.take(column).reset_index(drop=True)
    if not codes:
        return rows

    present = rows["code"].unique().tolist()
    wanted = {plain(code): code for code in codes}
    if absent := wanted.keys() - map(plain, present):
        raise StudyError(
            f"{layout.table.name} has no code {listed(repr(wanted[code]) for code in sorted(absent))}.",
            f"Its codes are {listed(present)}.",
        )
    asked = {code: wanted[plain(code)] for code in present if plain(code) in wanted}
    return rows.assign(code=rows["code"].map(asked)).dropna(subset="code")


def parse(
    rows: pd.DataFrame, layout: Layout, choices: Choices
) -> tuple[pd.DataFrame, dict[str, tuple[str, ...]], list[StudyError]]:
    """The rows with their `value`, less those that cannot be placed; each categorical code's labels; problems."""
    values, nominal = choices.values, set(map(plain, choices.nominal))
    if absent := nominal - set(map(plain, [*rows["code"].unique(), *layout.table.columns])):
        raise StudyError(
            f"{layout.table.name} has no code {listed(sorted(absent))}.",
            f"Its codes are {listed(rows['code'].unique())}.",
        )
    parsed = {cell: values.parse(cell) for cell in rows["cell"].unique()}
    rows = rows.assign(value=rows["cell"].map(parsed).astype(float))
    given = rows["cell"].isin([cell for cell in parsed if not values.is_missing(cell)])
    parts, categories, problems = [], {}, list[StudyError]()
    for code, own in rows.groupby("code", sort=False):
        filled = own[given[own.index]]
        declared = {plain(str(code)), plain(str(own["header"].iloc[0]))} & nominal
        if len(filled) and (declared or 2 * filled["value"].notna().sum() < len(filled)):
            if not declared and not are_labels(filled["cell"].tolist()):
                layout.notes.append(
                    f"{code!r} was passed over as free text. If it holds labels, add --nominal {code}."
                )
                continue
            own, categories[str(code)] = _labelled(filled)
        else:
            problems += _typos(filled[filled["value"].isna()], layout.table)
        parts.append(own)
    rows = pd.concat(parts or [rows[:0]]).sort_index(kind="stable").reset_index(drop=True)

    usable = pd.Series(True, rows.index)
    for role in sorted(layout.roles.keys() & {"recording", "speaker", "rater", "code"} - layout.optional):
        blank = rows[role] == ""
        usable &= ~blank
        if len(lines := rows.loc[blank & rows["value"].notna(), "line"]):
            problem = f"{layout.table.at(lines)}: a rating has no {role} under {layout.roles[role]!r}."
            problems.append(StudyError(problem, "Fill it in on every row."))
    return rows[usable], categories, problems


def _labelled(rows: pd.DataFrame) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """A row for each label, with its index as the value. `question; reflection` is two labels of a turn."""
    known = {cell.casefold() for cell in rows["cell"].unique()}
    split = {cell: re.split(r"\s*[;|,+]\s*", cell) for cell in rows["cell"].unique()}
    several = {
        cell: found for cell, found in split.items() if all(part.casefold() in known for part in found)
    }
    if (rows["start"] != "").all() and any(len(found) > 1 for found in several.values()):
        rows = rows.assign(cell=rows["cell"].map(lambda cell: several.get(cell, [cell]))).explode("cell")
    spelled = one_spelling(rows["cell"].tolist())
    labels = tuple(sorted(set(spelled), key=lambda label: (len(label) * label.isdigit(), label.casefold())))
    return rows.assign(value=pd.Index(labels).get_indexer(pd.Index(spelled)).astype(float)), labels


def _typos(rows: pd.DataFrame, table: Table) -> Iterator[StudyError]:
    cases = rows.groupby(["header", "cell"], sort=False)
    problems = (
        StudyError(
            f"{table.at(case['line'])}: {cell!r} under {header!r} is not a number.",
            "Correct it, or if it means no rating, declare it with --missing. "
            "If the column is not a code, name those that are with --codes.",
        )
        for (header, cell), case in cases
    )
    return capped(problems, cases.ngroups, table.name, "cells that are not numbers")
