"""Ratings in any file, or in a folder of files, as one plain table."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.io.cells import plain
from demeanor.io.events import as_events, time_columns
from demeanor.io.ratings.export import Export
from demeanor.io.ratings.logs import from_log
from demeanor.io.ratings.qualtrics import from_qualtrics
from demeanor.io.ratings.redcap import OWN, from_redcap
from demeanor.io.ratings.roles import key, names_file, usual_role
from demeanor.io.ratings.wide import split_rater
from demeanor.io.tables import Table, gathered, read_table
from demeanor.io.workbooks import SPSS, WORKBOOKS

_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS, *SPSS)
_EXPORT = "name of the export"


def open_export(source: Path | pd.DataFrame, columns: Mapping[str, str], named: Sequence[str]) -> Export:
    """`columns` and `named` are the user's choices of headers, which are kept as they are."""
    if isinstance(source, Path) and source.is_dir():
        files = [
            file
            for file in sorted(source.rglob("*"))
            if file.suffix.lower() in _SUFFIXES
            and not any(part.startswith((".", "~$")) for part in file.relative_to(source).parts)
        ]
        if not files:
            raise StudyError(f"{source} holds no sheet or coder's file.", f"Use {', '.join(_SUFFIXES)}.")
        names = [file.relative_to(source).as_posix() for file in files]
        tables = [_table(file, columns, name) for file, name in zip(files, names, strict=True)]
        export = Export(gathered(source.name, dict(zip(names, tables, strict=True))))
    else:
        export = Export(_table(source, columns, None))
    from_qualtrics(export, [*columns.values(), *named])
    from_redcap(export, [*columns.values(), *named])
    from_log(export, columns)
    return export


def _table(source: Path | pd.DataFrame, columns: Mapping[str, str], name: str | None) -> Table:
    """`name` is the file's path within a folder of exports. A file about one recording need not name it."""
    chosen = {plain(part) for part in re.split("[{}:]", columns.get("recording", ""))} - {""}

    def is_key(header: str) -> bool:
        survey = plain(header) == "responseid" or header == "V1" or OWN.fullmatch(plain(header))
        return plain(header) in chosen if chosen else usual_role(header) == "recording" or bool(survey)

    table = as_events(read_table(source, is_key))
    timed = "start" in time_columns(table)
    named = any(names_file(h) if timed and name else usual_role(h) == "recording" for h in table.columns)
    if isinstance(source, Path) and not (named or chosen) and (name or timed):
        table = table.adding({"recording": [split_rater(source.stem)[0] or source.stem] * len(table)})
    return table.adding({_EXPORT: [name.rpartition(".")[0]] * len(table)}) if name else table


def with_raters(table: Table, roles: dict[str, str]) -> Table:
    """Where no column names coders, two exports or observations of one recording are two coders' work.

    A coder's name is what is left of theirs without the recording's: `AB/c01` and `c01_AB` are both by AB.
    """
    for header in sorted(table.columns, key=lambda header: header != _EXPORT):
        if "rater" in roles or not (header == _EXPORT or key(header) in ("observation", "eventlog")):
            continue
        pairs = list(zip(table[roles["recording"]], table[header], strict=True))
        sources = defaultdict(set)
        for recording, source in set(pairs):
            sources[recording].add(source)
        if any(len(found) > 1 for found in sources.values()):
            names = {pair: pair[1].replace(pair[0], "", 1).strip("/_-. ") or "first" for pair in set(pairs)}
            roles["rater"] = f"{header}, less the recording"
            table = table.adding({roles["rater"]: [names[pair] for pair in pairs]})
    return table.without([_EXPORT])
