"""Reducing the events of BORIS and Noldus Observer to a plain sheet, with a code and a value on each row."""

import math
import re
from collections.abc import Mapping

import pandas as pd

from demeanor.io.cells import MISSING, to_number, to_seconds
from demeanor.io.events import time_columns
from demeanor.io.ratings.export import Export
from demeanor.io.ratings.roles import gist

_MARKS = {"observation", "behavioralcategory", "behaviortype", "eventtype"}
_NOTHING = MISSING | {"none", "not defined", "no focal subject"}


def from_log(export: Export, columns: Mapping[str, str]) -> None:
    """Behaviours are the labels of one code. A behaviour's modifier is a code of its own, named after it.

    A behaviour whose modifier is a number is a rating, and no label.
    """
    table = export.table
    headers = {gist(header).replace("behaviour", "behavior"): header for header in table.columns}
    if "behavior" not in headers or _MARKS.isdisjoint(headers) or "start" not in time_columns(table):
        return
    modifiers = [header for name, header in headers.items() if re.fullmatch(r"modifiers?\d*", name)]
    blanked = [*modifiers, *(headers[name] for name in ("subject", "behavioralcategory") if name in headers)]
    table = table.adding(
        {h: ["" if cell.casefold() in _NOTHING else cell for cell in table[h]] for h in blanked}
    )
    export.table = table
    export.described |= set(table.columns)
    export.optional.add("speaker")
    if "subject" in headers:
        export.columns["speaker"] = headers["subject"]
    if columns.get("value") or (columns.get("code") and "value" not in columns):
        return

    behaviours, codes = table[headers["behavior"]], _schemes(export, headers)
    events = [
        (row, behaviour if place == 0 else f"{behaviour} {place + 1}", cell)
        for place, header in enumerate(() if "value" in columns else modifiers)
        for row, (behaviour, cell) in enumerate(zip(behaviours, table[header], strict=True))
        if cell
    ]
    scales = {behaviours[row] for row, _, cell in events if not math.isnan(to_number(cell))}
    if len(set(behaviours) - scales) > 1 or not events:
        events += [(row, codes[row], label) for row, label in enumerate(behaviours) if label not in scales]
    events.sort(key=lambda event: event[0])
    long = {"code": [code for _, code, _ in events], "value": [value for _, _, value in events]}
    export.table = (
        table.without([headers["behavior"], *modifiers]).take([row for row, *_ in events]).adding(long)
    )
    export.columns |= {"code": "code", "value": "value"}


def _schemes(export: Export, headers: Mapping[str, str]) -> list[str]:
    """Each row's code. BORIS's categories are separate codes, unless a speaker is in one at a time.

    Gaze and affect go on at once, and a therapist's codes are not a client's. But positive and negative are
    only headings within one scheme.
    """
    table, times = export.table, time_columns(export.table)
    whole = [headers["behavior"]] * len(table)
    if "behavioralcategory" not in headers or "end" not in times:
        return whole
    who = [headers[name] for name in ("observation", "subject") if name in headers]
    rows = pd.DataFrame({edge: map(to_seconds, table[times[edge]]) for edge in ("start", "end")})
    rows["category"] = table[headers["behavioralcategory"]]
    rows["who"] = pd.Series(table.rows(who)).factorize()[0] if who else 0
    before = (ordered := rows.sort_values(["who", "start"])).shift()
    changes = (ordered["who"] == before["who"]) & (ordered["category"] != before["category"])
    at_once = before["end"] >= (ordered["start"] + ordered["end"]) / 2
    if changes.any() and at_once[changes].mean() < 0.25:
        return whole
    return [category or headers["behavior"] for category in rows["category"]]
