"""The study's own screen: its recordings, its sheet, how each was read, and what is wrong."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from demeanor.commands.auditions import rated_names
from demeanor.core.conversation import Problem
from demeanor.core.errors import DemeanorError, StudyError
from demeanor.core.options import RecordingOptions, SheetOptions, as_names, as_pairs, described
from demeanor.core.settings import SETTABLE
from demeanor.io.ratings import ROLES
from demeanor.io.ratings.sheet import open_sheet
from demeanor.io.ratings.sources import open_export
from demeanor.io.ratings.values import Values
from demeanor.report.page import Data
from demeanor.study.sheet import Sheet
from demeanor.workbench.edits import recent
from demeanor.workbench.folder import Folder, remembered
from demeanor.workbench.survey import Survey

_PREVIEW_ROWS, _MOST_CHANGES = 4, 200
_GROUPS = {"recordings": RecordingOptions, "sheet": SheetOptions}


class Reading(NamedTuple):
    """How the sheet is read. `columns` has each header's first cells, and `roles` the header for each role."""

    columns: list[tuple[str, list[str]]]
    roles: dict[str, str]
    rated: dict[str, list[str]]
    coders: list[str]
    notes: list[str]
    problems: list[Problem]


def overview(folder: Folder) -> Data:
    facts, reading = Survey(folder).facts, sheet_reading(folder)
    heard, *others = (folder.state(f"done-{job}") for job in ("listen", "evaluate", "train"))
    problems = list(reading.problems)
    try:
        folder.batch.listener()
    except DemeanorError as error:
        problems.insert(0, Problem("", error.problem, error.remedy))
    recordings = [
        {
            "id": each.id,
            "files": [file.name for file in each.files],
            "rated": each.id in reading.rated,
            **{name: facts.get(each.id, {}).get(name) for name in ("seconds", "found_by")},
            "voices": len(facts.get(each.id, {}).get("cards", ())),
        }
        for each in folder.recordings
    ]
    return {
        "path": str(folder.path),
        "recordings": recordings,
        "sheets": folder.sheets,
        "sheet": {
            "columns": reading.columns,
            "roles": [(role, reading.roles.get(role)) for role in ROLES],
            "notes": reading.notes,
        },
        "settings": [
            {
                "name": name,
                "value": folder.settings.get(name, ""),
                "help": about.text,
                "example": about.metavar,
            }
            for name, about in SETTABLE.items()
        ],
        "groups": {name: [*filter(SETTABLE.get, described(group))] for name, group in _GROUPS.items()},
        "unnamed": 0 if problems else _unnamed(Survey(folder), reading),
        "problems": [problem._asdict() for problem in problems],
        "found": heard.get("problems", []),
        "notes": [note for done in (heard, *others) for note in done.get("notes", ())],
        "changes": recent(folder, _MOST_CHANGES),
    }


def _unnamed(survey: Survey, reading: Reading) -> int:
    """Where the sheet rates whole recordings, or there is one voice, no name is needed."""
    recordings = map(survey.cards, survey.facts if any(reading.rated.values()) else ())
    return sum(
        not (card["role"] or card["named"]) for cards in recordings for card in cards if len(cards) > 1
    )


def sheet_reading(folder: Folder) -> Reading:
    """As much as can be read, so that a person can choose the columns that settle the rest."""

    def read() -> Reading:
        reading = Reading([], {}, {}, [], [], [])
        try:
            if folder.sheet is None:
                return reading
            with suppress(DemeanorError):
                _preview(folder.sheet, folder.options, reading)
            ratings, faults = Sheet(folder.sheet, folder.options).inspect(ids)
            reading.rated.update(rated_names(ratings.attributes))
            reading.coders.extend(filter(None, ratings.rows["rater"].unique()))
            reading.notes.extend(ratings.notes)
        except DemeanorError as error:
            faults = [StudyError(error.problem, error.remedy)]
        reading.problems.extend(Problem("", fault.problem, fault.remedy) for fault in faults)
        return reading

    ids = [each.id for each in folder.recordings]
    return remembered("sheet", (ids, folder.settings, folder.sheet_stamps), read)


def _preview(sheet: Path, options: SheetOptions, reading: Reading) -> None:
    columns, codes, nominal = (
        as_pairs(options.get("columns")),
        as_names(options.get("codes")),
        as_names(options.get("nominal")),
    )
    table = open_export(sheet, columns, ()).table
    reading.columns.extend((header, cells[:_PREVIEW_ROWS]) for header, cells in table.columns.items())
    reading.roles.update(
        open_sheet(sheet, columns, codes, (), nominal, Values(as_names(options.get("missing")))).roles
    )
