"""Mistakes in a ratings sheet that would give a wrong result."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.errors import StudyError
from demeanor.core.prose import listed
from demeanor.io.tables import Table

_KEY = ["recording", "speaker", "rater", "start", "end", "code"]
_MISSING_MARK = re.compile(r"-?(9{2,}[6-9]?|8{2,}|7{2,})|-(9|98|6{2,})")
# Scales of up to ten points are usual, however little of one a code has used.
_LEAST_SPAN = 5
_MOST_OF_A_KIND = 20


def capped(problems: Iterator[StudyError], total: int, name: str, kind: str) -> Iterator[StudyError]:
    """The first few of `total` problems, then a count of the rest."""
    yield from islice(problems, _MOST_OF_A_KIND)
    if total > _MOST_OF_A_KIND:
        more = f"{name} has {total - _MOST_OF_A_KIND:,} more {kind}."
        yield StudyError(more, "Correct those above, and check again.")


def repeats(rows: pd.DataFrame, table: Table, events: "pd.Series[bool]") -> Iterator[StudyError]:
    """Rows that rate the same thing twice. `events` are labels of turns, of which one turn may have several."""
    repeated = rows[rows[_KEY].assign(label=rows["value"].where(events)).duplicated(keep=False)]
    cases = repeated.groupby(_KEY[:-1], dropna=False, sort=False)

    def problem(case: pd.DataFrame) -> StudyError:
        first = case.iloc[0]
        who = ", ".join(f"{role} {first[role]!r}" for role in _KEY[:3] if first[role])
        apart = " or ".join(role for role in ("speaker", "rater") if not first[role]) or "recording"
        return StudyError(
            f"{table.at(case['line'])}: {who} has a repeated rating of {listed(case['code'].unique())}.",
            f"If they differ by {apart}, name the column that says so, as in --columns "
            f"{apart.split()[-1]}=HEADER. "
            "If several columns name the recording, join them, as in "
            '--columns "recording={Couple}_{Time}". If they are turns, give their start and end. Otherwise keep one.',
        )

    return capped((problem(case) for _, case in cases), cases.ngroups, table.name, "repeated rows")


def conflicts(rows: pd.DataFrame, keys: list[str], column: str, table: Table) -> Iterator[StudyError]:
    """Places where `keys` have more than one value of `column`. Blanks are no value."""
    filled = rows[(rows[column] != "") & (rows[keys[0]] != "")]
    distinct = filled.drop_duplicates([*keys, column])
    cases = distinct[distinct.duplicated(keys, keep=False)].groupby(keys, sort=False)
    remedy = "Give it one."
    if column == "group":
        remedy += " Each recording needs an id of its own, and people who share a recording share a group."
    problems = (
        StudyError(
            f"{table.at(case['line'])}: {keys[0]} {case[keys[0]].iloc[0]!r} has more than one {column}: "
            f"{listed(case[column])}.",
            remedy,
        )
        for _, case in cases
    )
    return capped(problems, cases.ngroups, table.name, f"conflicts in {column}")


def off_scale(rows: pd.DataFrame, table: Table, scale: tuple[float, float] | None) -> Iterator[StudyError]:
    """Values outside `scale` or, without one, far from the rest of their code's values."""
    rated = rows.dropna(subset="value")
    wrong = np.zeros(len(rated), bool)
    ranges = {}
    for code, places in rated.groupby("code", sort=False).indices.items():
        values = rated["value"].to_numpy()[places]
        low, high = ranges[code] = scale or _usual_range(values)
        wrong[places] = (values < low) | (values > high)
    cases = rated[wrong].groupby(["code", "value"], sort=False)

    def problem(case: pd.DataFrame) -> StudyError:
        code, value = case["code"].iloc[0], case["value"].iloc[0]
        low, high = ranges[code]
        where = "outside the scale of" if scale else "far from its other values,"
        remedy = f"Correct it, or if it means no rating, declare it with --missing={value:g}."
        return StudyError(
            f"{table.at(case['line'])}: {code} is {value:g}, {where} {low:g} to {high:g}.",
            remedy if scale else f"{remedy} If it is right, state the scale with --scale LOW,HIGH.",
        )

    return capped((problem(case) for _, case in cases), cases.ngroups, table.name, "values off the scale")


def stray_marks(values: Floats) -> list[float]:
    """The likes of -99 and 999 among people's ages or scores. Merely unusual values, such as an age of 77, pass."""
    if not len(values := values[~np.isnan(values)]):
        return []
    low, high = _usual_range(values)
    return [mark for mark in _marks(values) if mark < min(low, 0) or mark > max(2 * high, 88)]


def _marks(values: Floats) -> list[float]:
    return [
        value
        for value in np.unique(values[values % 1 == 0]).tolist()
        if _MISSING_MARK.fullmatch(f"{value:g}")
    ]


def _usual_range(values: Floats) -> tuple[float, float]:
    """Start from the central values, and take in each next one that is near enough to those so far."""
    marks = _marks(values)
    ordinary = values[~np.isin(values, marks)]
    if len(ordinary) == 0:
        return float(values.min()), float(values.max())
    middle = np.quantile(ordinary, 0.5, method="lower")
    distance = np.abs(ordinary - middle)
    central = ordinary[distance <= np.quantile(distance, 0.9, method="lower")]
    low, high = float(central.min()), float(central.max())
    # Missing-value marks come last, and must lie closer: 99 belongs on a scale that has reached 70.
    for others, reach in [(ordinary[(ordinary < low) | (ordinary > high)], 2.0), (np.array(marks), 0.5)]:
        for value in others[np.argsort(np.abs(others - middle))].tolist():
            next_up = ordinary.min(initial=np.inf, where=ordinary > value) if value < 0 <= low else np.nan
            lone_negative = value < 0 <= low and (value in marks or next_up >= 1)
            if max(low - value, value - high) <= reach * max(high - low, _LEAST_SPAN) and not lone_negative:
                low, high = min(low, value), max(high, value)
    return low, high
