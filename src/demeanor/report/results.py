"""What commands return: data frames, which are also the tables that they write."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import pandas as pd

from demeanor.core.conversation import Note, Problem
from demeanor.core.errors import DemeanorError
from demeanor.core.options import Names, as_names
from demeanor.io.exports import write_table

_EXPORTS = ("xlsx", "sav")
# Variable labels for SPSS.
_LABELS = {
    "recording": "Recording id",
    "speaker": "Speaker, or role",
    "start": "Start, in seconds from the start of the file",
    "end": "End, in seconds from the start of the file",
    "code": "Behaviour code",
    "score": "The model's score, on the coders' scale",
    "low": "Bottom of the score's 90% interval",
    "high": "Top of the score's 90% interval",
    "status": "ok, or why the row needs care",
    "rating": "Mean of the coders' ratings",
    "speech_seconds": "Seconds of speech, without pauses and overlaps",
    "snr_db": "Signal-to-noise ratio, in decibels",
}


@dataclass(frozen=True, eq=False)
class Results:
    """Each data frame is written as the file of its name."""

    problems: pd.DataFrame

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}

    @classmethod
    def files(cls, export: Sequence[str] = ()) -> list[str]:
        """The names that it may write."""
        tables = [field.name for field in fields(cls) if "DataFrame" in str(field.type)]
        return [f"{name}.{suffix}" for name in tables for suffix in ("csv", *export)]

    def write(self, folder: Path, export: Sequence[str] = ()) -> None:
        for name, table in self.tables.items():
            # A timeline soon outgrows a worksheet.
            for suffix in ("csv", *(export if name != "timeline" else ())):
                write_table(table, folder / f"{name}.{suffix}", labels=_LABELS)


def checked_exports(export: Names) -> list[str]:
    if unknown := set(as_names(export)) - {"csv", *_EXPORTS}:
        raise DemeanorError(
            f"Tables cannot be exported as {unknown.pop()!r}.", f"Choose {' or '.join(_EXPORTS)}."
        )
    return as_names(export)


def problem_table(problems: Iterable[Problem]) -> pd.DataFrame:
    return pd.DataFrame(list(problems), columns=list(Problem._fields), dtype=str)


def note_table(notes: Iterable[Note]) -> pd.DataFrame:
    return pd.DataFrame(list(notes), columns=list(Note._fields), dtype=str)
