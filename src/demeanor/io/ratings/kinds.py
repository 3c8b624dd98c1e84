"""Which columns are codes. A header only suggests it; what the column holds decides."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from demeanor.io.cells import are_labels, words
from demeanor.io.names import one_spelling
from demeanor.io.ratings.roles import is_descriptive, usual_role
from demeanor.io.ratings.values import Values
from demeanor.io.ratings.wide import split_rater
from demeanor.io.tables import Table

_KEYS = ("recording", "speaker", "start", "rater")
_NEVER = {"id", "date", "timestamp", "time", "duration", "index", "ordinal", "unnamed", "column", "filter"}
_FREE_TEXT = {"note", "notes", "comment", "comments", "remark", "remarks", "memo", "description", "reason"}
_FREE_TEXT |= {"text", "transcript", "transcription", "words", "utterance", "quote", "url", "link", "email"}


def find_codes(table: Table, roles: Mapping[str, str], headers: Sequence[str], values: Values) -> list[str]:
    """Those of `headers` that hold ratings or coders' labels.

    Numbers are ratings unless their header describes a person or a visit, and coders agree on them.
    Labels are a code if they change between one speaker's rows, or if the sheet has no other code.
    """
    keys = pd.DataFrame({role: one_spelling(table.get(roles.get(role))) for role in _KEYS})
    codes: list[str] = []
    constant: list[str] = []
    for header in headers:
        known = {cell for cell in set(table[header]) if not values.is_missing(cell)}
        every = keys.assign(cell=table[header])
        rows = every[every["cell"].isin(known)]
        if values.hold_ratings(table[header]):
            described = is_descriptive(header) or _are_ids(header, known)
            if not described or _coders_differ(header, rows):
                codes.append(header)
        elif _may_be_code(header, rows):
            # A label that only some of a speaker's turns have changes too.
            cells = every if "start" in roles and len(rows) > keys["recording"].nunique() else rows
            varies = (cells.groupby(["recording", "speaker"])["cell"].nunique() > 1).any()
            (codes if varies or split_rater(header)[1] else constant).append(header)
    return [header for header in headers if header in (codes or constant)]


def _may_be_code(header: str, rows: pd.DataFrame) -> bool:
    plain = _FREE_TEXT.isdisjoint(words(header)) and not is_descriptive(header)
    return plain and len(rows) > 0 and are_labels(rows["cell"].tolist()) and not _describes_rater(rows)


def _are_ids(header: str, cells: set[str]) -> bool:
    """`famid` is an id and `rigid` is a code."""
    return (
        header.lower().endswith("id")
        and all(map(str.isdigit, cells))
        and any(len(cell) > 2 for cell in cells)
    )


def _coders_differ(header: str, rows: pd.DataFrame) -> bool:
    """Whether they do as on a rating, and not as on the order in which each of them watched."""
    if usual_role(header) or not _NEVER.isdisjoint(words(header)) or re.search("[a-z]id$", header):
        return False
    targets = rows.groupby(["recording", "speaker", "start"])[["rater", "cell"]].nunique()
    differ = (targets.loc[targets["rater"] > 1, "cell"] > 1).mean() >= 0.2
    counts = (
        "order" not in words(header)
        or rows.drop_duplicates(["recording", "rater"]).duplicated(["rater", "cell"]).any()
    )
    return bool(differ and counts and not _describes_rater(rows))


def _describes_rater(rows: pd.DataFrame) -> bool:
    cells = rows.groupby("rater")["cell"]
    return cells.ngroups > 1 and bool(cells.size().max() > 2 and (cells.nunique() == 1).all())
