"""The study's own screen: its recordings, its sheet, how each was read, and what is wrong."""

from contextlib import suppress
from dataclasses import dataclass, field

from demeanor.commands.auditions import rated_names
from demeanor.core.conversation import Problem
from demeanor.core.errors import DemeanorError
from demeanor.core.options import RecordingOptions, SheetOptions, described
from demeanor.core.settings import SETTABLE
from demeanor.io.ratings import ROLES
from demeanor.io.ratings.choices import Choices
from demeanor.io.ratings.layout import find_layout
from demeanor.io.ratings.sources import open_export
from demeanor.report.page import Data
from demeanor.study.sheet import Sheet
from demeanor.workbench.edits import recent
from demeanor.workbench.folder import Folder, remembered
from demeanor.workbench.survey import Survey

_PREVIEW_ROWS, _MOST_CHANGES = 4, 200
_GROUPS = {"recordings": RecordingOptions, "sheet": SheetOptions}


@dataclass
class Reading:
    """How the sheet is read. `columns` has each header's first cells, and `roles` the header for each role."""

    columns: list[tuple[str, list[str]]] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    rated: dict[str, list[str]] = field(default_factory=dict)
    coders: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def overview(folder: Folder) -> Data:
    facts, reading = Survey(folder).facts, sheet_reading(folder)
    heard, *others = (folder.state(f"done-{job}") for job in ("listen", "evaluate", "train"))
    problems = list(reading.problems)
    try:
        folder.batch.listener()
    except DemeanorError as error:
        problems.insert(0, Problem.of(error))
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
    ids = [each.id for each in folder.recordings]
    return remembered("sheet", (ids, folder.settings, folder.sheet_stamps), lambda: _read(folder, ids))


def _read(folder: Folder, ids: list[str]) -> Reading:
    reading = Reading()
    try:
        if folder.sheet is None:
            return reading
        with suppress(DemeanorError):
            choices = Choices.of(folder.options)
            table = open_export(folder.sheet, choices.columns, ()).table
            reading.columns = [(header, cells[:_PREVIEW_ROWS]) for header, cells in table.columns.items()]
            reading.roles = find_layout(folder.sheet, choices).roles
        ratings, faults = Sheet(folder.sheet, folder.options).inspect(ids)
    except DemeanorError as error:
        reading.problems = [Problem.of(error)]
        return reading
    reading.rated, reading.notes = rated_names(ratings.attributes), ratings.notes
    reading.coders = list(filter(None, ratings.rows["rater"].unique()))
    reading.problems = list(map(Problem.of, faults))
    return reading
