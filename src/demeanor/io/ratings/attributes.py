"""What a sheet says about each person, apart from ratings."""

import math
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.io.cells import plain, to_number
from demeanor.io.names import one_spelling
from demeanor.io.ratings.checks import conflicts, stray_marks
from demeanor.io.ratings.values import Values
from demeanor.io.tables import Table

_WHO = ["recording", "speaker"]
_OURS = {*_WHO, "rater", "group", "person", "code", "start", "end", "line", "row", "cell", "header", "value"}
_SLIPS = 0.1
_LOWER_CASE = ("sex", "age", "gender", "race")


def describe(
    table: Table, people: pd.DataFrame, headers: Mapping[str, str | None], values: Values, keys: Sequence[str]
) -> tuple[pd.DataFrame, list[StudyError]]:
    """One row per recording and speaker, and the contradictions found.

    `people` has recording, speaker, group, person, line and the table's `row`. `headers` gives each
    descriptive column with the name that the user asked for it by, if any. A column that often differs
    between one person's rows, such as raters' notes, is left out unless it was asked for. `keys`, which name
    the recording, stay text.
    """
    people = people.drop_duplicates(["row", "speaker"])[[*_WHO, "group", "person", "line", "row"]]
    problems = [
        *conflicts(people, ["recording"], "group", table),
        *conflicts(people, ["person"], "group", table),
        *conflicts(people, _WHO, "person", table),
    ]
    result = people[_WHO].drop_duplicates().reset_index(drop=True)
    result["group"] = _first(people, "group", result[["recording"]])
    if (people["person"] != "").any():
        result["person"] = _first(people, "person", result[_WHO])
    for header, asked in headers.items():
        name = asked or usual_name(header)
        if name in _OURS or name in result:
            continue
        known = {cell: "" if values.is_missing(cell) else cell for cell in set(table[header])}
        cells = pd.Series(one_spelling([known[cell] for cell in table[header]]), dtype=str)
        column = people.assign(**{name: cells.to_numpy()[people["row"]]})
        if asked:
            problems += [*conflicts(column, _WHO, name, table), *_typos(column, name, table, values)]
        elif not any(known.values()) or (name not in _LOWER_CASE and _often_differs(column, name)):
            continue
        first = _first(column, name, result[_WHO])
        result[name] = first if header in keys and not asked else _typed(first)
        if (asked or name in _LOWER_CASE) and result[name].dtype == float:
            problems += _undeclared_marks(column, name, table)
    return result, problems


def usual_name(header: str) -> str:
    return plain(header) if plain(header) in _LOWER_CASE else header


def _often_differs(people: pd.DataFrame, column: str) -> bool:
    """A slip in a few cells must not cost a study its confound."""
    return bool((people[people[column] != ""].groupby(_WHO)[column].nunique() > 1).mean() > _SLIPS)


def _typos(people: pd.DataFrame, column: str, table: Table, values: Values) -> Iterator[StudyError]:
    """One stray word would turn a column of numbers into categories."""
    odd = people[
        people[column].isin([cell for cell in people[column].unique() if values.parse(cell) is None])
    ]
    if len(odd) and values.hold_ratings(people[column].tolist()):
        problem = f"{table.at(odd['line'])}: {odd[column].iloc[0]!r} under {column!r} is not a number."
        yield StudyError(problem, "Correct it, or leave it blank.")


def _undeclared_marks(people: pd.DataFrame, column: str, table: Table) -> Iterator[StudyError]:
    numbers = people[column].map(to_number)
    for mark in stray_marks(numbers.to_numpy(float)):
        yield StudyError(
            f"{table.at(people.loc[numbers == mark, 'line'])}: {column} is {mark:g}, far from its other values.",
            f"Correct it, or if it means that the value is unknown, declare it with --missing={mark:g}.",
        )


def _first(people: pd.DataFrame, column: str, keys: pd.DataFrame) -> "pd.Series[str]":
    """For each row of `keys`, the first value of `column` that is not blank."""
    filled = people.loc[people[column] != "", [*keys, column]].drop_duplicates(list(keys))
    return keys.merge(filled, how="left")[column].fillna("").astype(str)


def _typed(cells: "pd.Series[str]") -> pd.Series:
    """Numbers if every filled cell is one, and none has an id's leading zero."""
    numbers = {cell: to_number(cell) for cell in cells.unique()}
    text = any(
        cell and (math.isnan(number) or (cell[0] == "0" and cell[1:2].isdigit()))
        for cell, number in numbers.items()
    )
    return cells if text else cells.map(numbers).astype(float)
