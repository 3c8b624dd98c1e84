"""The options that a study has saved, which a command on its folder takes as its defaults."""

import csv
import logging
from collections.abc import Callable, Mapping
from inspect import signature
from os import PathLike
from pathlib import Path
from typing import Any

from demeanor.core.errors import StudyError
from demeanor.core.options import Help, RecordingOptions, ReportOptions, SheetOptions, declared, described
from demeanor.core.workbench import SETTINGS, studies_of

log = logging.getLogger(__name__)
SETTABLE = {"ratings": Help("The sheet of ratings.", "FILE", Path)} | {
    name: about
    for name, about in described(RecordingOptions, SheetOptions, ReportOptions).items()
    if name not in ("roles", "share")
}
"""The options that a study may save. None of them can send anything elsewhere."""


def read_settings(study: Path) -> dict[str, str]:
    """Each option's value, as one would type it after a command."""
    try:
        with (study / SETTINGS).open(encoding="utf-8-sig", newline="") as file:
            # An apostrophe keeps a spreadsheet from running a cell such as -99 as a formula.
            return {
                row["option"]: row["value"].removeprefix("'") for row in csv.DictReader(file) if row["value"]
            }
    except FileNotFoundError:
        return {}
    except (KeyError, UnicodeError, csv.Error) as error:
        remedy = "Save it as comma-separated UTF-8 with the columns option and value, or delete it."
        raise StudyError(f"{study / SETTINGS} cannot be read.", remedy) from error


def settings_of(study: Path) -> dict[str, Any]:
    """What was chosen in the workbench, as options. `ratings` is the sheet that the sheet's options are for."""
    return {name: typed(study, name, text) for name, text in read_settings(study).items()}


def typed(study: Path, name: str, text: str) -> Any:
    about = SETTABLE.get(name)
    if not about or (about.typed is int and not (text.isdecimal() and int(text) >= (about.least or 0))):
        raise StudyError(
            f"{study / SETTINGS}: a study's {name} cannot be {text!r}.", "Correct it, or remove it."
        )
    if about.typed is Path or (name in ("keep", "links", "transcribe") and (study / text).exists()):
        return study / text
    return about.typed(text) if about.metavar else text == "yes"


def saved_for(function: Callable[..., object], arguments: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that a call leaves open, of the study that holds its recordings or else its ratings."""
    given = dict(zip(signature(function).parameters, arguments, strict=False)) | dict(keywords)
    source, sheet = given.get("recordings", given.get("ratings")), given.get("ratings")
    named = source if isinstance(source, list | tuple) else [source]
    if not (studies := studies_of(Path(each) for each in named if isinstance(each, str | PathLike))):
        return {}
    saved = settings_of(studies[0])
    own_sheet = (
        isinstance(sheet, str | PathLike) and saved.get("ratings", Path()).resolve() == Path(sheet).resolve()
    )
    open_to_it = (
        declared(function).keys() - given.keys() - (set() if own_sheet else described(SheetOptions).keys())
    )
    if taken := {name: value for name, value in saved.items() if name in open_to_it}:
        shown = " ".join(
            f"--{name.replace('_', '-')} {value}".removesuffix(" True") for name, value in taken.items()
        )
        log.info("From %s: %s", studies[0] / SETTINGS, shown)
    return taken
