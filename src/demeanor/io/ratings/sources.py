"""Ratings in any file, or in a folder of files, as one plain table."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.core.prose import listed
from demeanor.io.cells import plain
from demeanor.io.events import as_events, time_columns
from demeanor.io.names import is_hidden
from demeanor.io.ratings.coders import READERS, read_coders_tiers
from demeanor.io.ratings.export import Export
from demeanor.io.ratings.logs import from_log
from demeanor.io.ratings.qualtrics import from_qualtrics
from demeanor.io.ratings.redcap import OWN, from_redcap
from demeanor.io.ratings.roles import gist, names_file, usual_role
from demeanor.io.ratings.wide import split_rater
from demeanor.io.tables import Table, gathered, read_table
from demeanor.io.workbooks import SPSS, WORKBOOKS

SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS, *SPSS, *READERS)
_EXPORT = "name of the export"


def open_export(source: Path | pd.DataFrame, columns: Mapping[str, str], named: Sequence[str]) -> Export:
    """`columns` and `named` are the user's choices of headers, which are kept as they are."""
    export = (
        _gathered(source, columns)
        if isinstance(source, Path) and source.is_dir()
        else _opened(source, columns, None)
    )
    if not len(export.table) and {"code", "value"} <= export.table.columns.keys():
        raise StudyError(
            f"{export.table.name} holds no coder's labels.",
            "If a coder has checked a tier such as `wife (affect, model)`, put their name in place of `model`.",
        )
    from_qualtrics(export, [*columns.values(), *named])
    from_redcap(export, [*columns.values(), *named])
    from_log(export, columns)
    return export


def _gathered(folder: Path, columns: Mapping[str, str]) -> Export:
    names = [
        file.relative_to(folder)
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() in SUFFIXES and file.stem.lower() not in ("readme", "roles")
    ]
    names = [name for name in names if not any(map(is_hidden, name.parts))]
    # Coders' files may lie beside the recordings, among other turn files.
    used = [name for name in names if name.suffix.lower() in READERS] or names
    if not used:
        raise StudyError(f"{folder} holds no sheet or coder's file.", f"Use {', '.join(SUFFIXES)}.")
    exports = {name.as_posix(): _opened(folder / name, columns, name.as_posix()) for name in used}
    table = gathered(folder.name, {name: export.table for name, export in exports.items()})
    notes = [f"The files read in {folder.name} are {listed(exports, most=5)}."]
    if others := sorted(set(names) - set(used)):
        notes.append(f"Beside the ELAN and Praat files, these were passed over: {listed(others)}.")
    return Export(
        table, optional={role for export in exports.values() for role in export.optional}, notes=notes
    )


def _opened(source: Path | pd.DataFrame, columns: Mapping[str, str], name: str | None) -> Export:
    """`name` is the file's path within a folder of exports. A file about one recording need not name it."""
    chosen = {plain(part) for part in re.split("[{}:]", columns.get("recording", ""))} - {""}

    def is_key(header: str) -> bool:
        survey = plain(header) == "responseid" or header == "V1" or OWN.fullmatch(plain(header))
        return plain(header) in chosen if chosen else usual_role(header) == "recording" or bool(survey)

    tiers = read_coders_tiers(source) if isinstance(source, Path) else None
    table = as_events(read_table(source, is_key)) if tiers is None else tiers
    timed = "start" in time_columns(table)
    named = any(names_file(h) if timed and name else usual_role(h) == "recording" for h in table.columns)
    if isinstance(source, Path) and not (named or chosen) and (name or timed):
        table = table.adding({"recording": [split_rater(source.stem)[0] or source.stem] * len(table)})
    table = table.adding({_EXPORT: [name.rpartition(".")[0]] * len(table)}) if name else table
    return Export(table, optional=set() if tiers is None else {"speaker", "rater"})


def with_raters(table: Table, roles: dict[str, str]) -> Table:
    """Where no column names coders, two exports or observations of one recording are two coders' work.

    A coder's name is what is left of theirs without the recording's: `AB/c01` and `c01_AB` are both by AB.
    """
    for header in sorted(table.columns, key=lambda header: header != _EXPORT):
        if "rater" in roles or not (header == _EXPORT or gist(header) in ("observation", "eventlog")):
            continue
        pairs = table.rows([roles["recording"], header])
        if len(set(pairs)) > table.n_distinct([roles["recording"]]):
            names = {pair: pair[1].replace(pair[0], "", 1).strip("/_-. ") or "first" for pair in set(pairs)}
            roles["rater"] = f"{header}, less the recording"
            table = table.adding({roles["rater"]: [names[pair] for pair in pairs]})
    return table.without([_EXPORT])
