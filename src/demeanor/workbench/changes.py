"""What a person can change. Each function takes what the tab saw as `was`, and saves nothing if that is outdated."""

import math
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from demeanor.commands.auditions import telling_stretches
from demeanor.core.errors import StudyError
from demeanor.core.options import as_pairs, as_range
from demeanor.core.settings import typed
from demeanor.core.turns import Turn, Turns
from demeanor.core.workbench import CORRECTIONS, REVIEWS, SETTINGS
from demeanor.io.cells import cleaned, to_number, to_text
from demeanor.io.names import ROLES_FILE
from demeanor.speakers.roles import apply_roles, format_stretches, roles_by_id
from demeanor.workbench.edits import expect, put, rows_in
from demeanor.workbench.folder import Folder
from demeanor.workbench.survey import Survey

# Tried before saving, so that a value that cannot be read is refused.
_PARSED_LATER: dict[str, Callable[[str], object]] = {"columns": as_pairs, "scale": as_range}


def setting(folder: Folder, *, name: str, value: str, was: str) -> None:
    expect(was == folder.settings.get(name, ""))
    if value := cleaned(value):
        if isinstance(option := typed(folder.path, name, value), Path):
            folder.inside(option)
        if parse := _PARSED_LATER.get(name):
            parse(value)
    said = f"Set {name.replace('_', ' ')} to {value}" if value else f"Cleared {name.replace('_', ' ')}"
    put(folder, folder.path / SETTINGS, {"option": name}, [{"value": value}] if value else [], said)


def names(folder: Folder, *, recording: str, roles: list[str], was: list[list[str]]) -> None:
    """A role for each of a recording's voices. `was` has each one's stretches and role."""
    cards, roles = Survey(folder).cards(recording), list(map(cleaned, roles))
    now = [[card["stretches"], card["role"]] for card in cards]
    expect([list(map(cleaned, each)) for each in was] == now and len(roles) == len(cards) > 0)
    path, written = _place_of_roles(folder, recording)
    before = {row["speaker"]: row for row in rows_in(path, {"recording": written})}
    given = [
        (card, role) for card, role in zip(cards, roles, strict=True) if role or card["speaker"] in before
    ]
    rows = [
        before.get(card["speaker"], {})
        | {"speaker": card["speaker"], "role": role, "stretches": card["stretches"]}
        for card, role in given
    ]
    changed = [f"{card['speaker']} is {role or 'unnamed'}" for card, role in given if role != card["role"]]
    put(folder, path, {"recording": written}, rows, f"{recording}: {', '.join(changed) or 'no names'}")


def _place_of_roles(folder: Folder, recording: str) -> tuple[Path, str]:
    """The file that has this recording's roles, and how it spells the id."""
    for path in reversed(folder.batch.role_files):
        for written in dict.fromkeys(row["recording"] for row in rows_in(path, {})):
            if written == recording or recording in roles_by_id({written: []}, [recording]):
                return path, written
    return folder.path / ROLES_FILE, recording


def correction(
    folder: Folder, *, recording: str, what: str, value: str, start: float, was: list[Any]
) -> None:
    """Of the turn `was`, from `start` on."""
    survey, turn, value = Survey(folder), Turn(*was), " ".join(value.split())
    turns = survey.edited(recording).turns
    expect(turn in [each._replace(start=round(each.start, 2), end=round(each.end, 2)) for each in turns])
    expect(what in ("speaker", "words") and turn.start <= start < turn.end)
    named = apply_roles(survey.found(recording), folder.batch.roles, recording).turns
    row = {
        "recording": survey.recording(recording).whole or recording,
        "start": f"{start:.2f}",
        "end": f"{turn.end:.2f}",
        "what": what,
        "value": value,
        "stretches": _stretches(named, value) if what == "speaker" else "",
    }
    done = "corrected the words" if what == "words" else f"{value or 'nobody'} speaks"
    said = f"{recording}: {done} at {int(start) // 60}:{int(start) % 60:02}"
    slot = {"made": datetime.now().isoformat(" ", "microseconds")}
    put(folder, folder.path / CORRECTIONS, slot, [row], said)


def review(folder: Folder, *, case: dict[str, Any], code: str, coder: str, value: str, was: str) -> None:
    """A coder's label or rating of a `case`, which has a recording, a speaker, and perhaps a start and an end."""
    kind, value = folder.state("review").get("codes", {}).get(code), cleaned(value)
    expect(kind is not None)
    if not cleaned(coder):
        raise StudyError("A rating needs a coder's name.", "Type yours first.")
    if value and "labels" in kind:
        expect(value in kind["labels"])
    elif value:
        number, (low, high) = to_number(value), kind["limits"]
        if math.isnan(number) or not low <= number <= high:
            remedy = "If the scale is wider than the sheet shows, give it with --scale, and train again."
            raise StudyError(f"{code} is rated from {low:g} to {high:g}, so it cannot be {value}.", remedy)
        value = to_text(number)
    slot = {name: to_text(case.get(name)) for name in ("recording", "speaker", "start", "end")}
    slot |= {"code": code, "coder": cleaned(coder)}
    expect(was == "".join(row["value"] for row in rows_in(folder.path / REVIEWS, slot)))
    said = f"{' '.join(filter(None, [slot['recording'], slot['speaker']]))}: {code} is {value or 'unrated'}"
    turns = Survey(folder).edited(slot["recording"]).turns
    row = {"value": value, "stretches": _stretches(turns, slot["speaker"])}
    put(folder, folder.path / REVIEWS, slot, [row] if value else [], said)


def _stretches(turns: Turns, speaker: str) -> str:
    return format_stretches(telling_stretches(turns.alone(speaker)))
