"""A study's folder, as it is at one moment."""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from demeanor.core.errors import DemeanorError, StudyError
from demeanor.core.keys import file_key, key_of, source_key
from demeanor.core.recording import Recording
from demeanor.core.settings import read_settings, settings_of
from demeanor.core.workbench import CORRECTIONS, OWN_FOLDER, REVIEWS, SETTINGS
from demeanor.io.atomic import write_shared
from demeanor.io.names import ROLES_FILE, is_hidden
from demeanor.io.ratings.sources import SUFFIXES
from demeanor.io.workbooks import SPSS, WORKBOOKS
from demeanor.listening.batch import Batch
from demeanor.listening.sound import stamp

Value = TypeVar("Value")
RESULTS, EVALUATION, MODEL, SHARE = OUTPUTS = "results", "evaluation", "model", "to-share"
_SHEETS = (".csv", ".tsv", *WORKBOOKS, *SPSS)
_remembered: dict[object, tuple[object, Any]] = {}


def remembered(name: object, inputs: object, compute: Callable[[], Value]) -> Value:
    """Worked out again only when its `inputs` have changed, so that a large study's screens stay quick."""
    if (known := _remembered.get(name)) is None or known[0] != inputs:
        known = _remembered[name] = inputs, compute()
    value: Value = known[1]
    return value


@dataclass(frozen=True, eq=False)
class Folder:
    """Make a new one for each request, as it keeps what it has read."""

    path: Path

    @property
    def own(self) -> Path:
        return self.path / OWN_FOLDER

    def inside(self, path: Path) -> Path:
        if not path.resolve().is_relative_to(self.path):
            raise StudyError(f"{path.name} lies outside the study.", f"Copy it into {self.path}.")
        return path

    @property
    def state_folder(self) -> Path:
        """For what jobs leave for the screens. All of it can be made again."""
        return self.own / ".state"

    def state_file(self, name: str) -> Path:
        return self.state_folder / f"{name}.json"

    def state(self, name: str) -> Any:
        try:
            return json.loads(self.state_file(name).read_bytes())
        except (FileNotFoundError, ValueError):
            return {}

    def save_state(self, name: str, content: object) -> None:
        write_shared(self.state_file(name), json.dumps(content).encode())

    @cached_property
    def settings(self) -> dict[str, str]:
        """As text. Until something is saved, the only sheet in the folder is taken for the ratings."""
        if self.own.is_dir():
            return read_settings(self.path)
        return {"ratings": self.sheets[0]} if len(self.sheets) == 1 else {}

    @cached_property
    def options(self) -> Any:
        options = {name: value for name, value in settings_of(self.path).items() if name != "ratings"}
        if "people" in options:
            self.inside(options["people"])
        return options

    @property
    def sheet(self) -> Path | None:
        return self.inside(self.path / self.settings["ratings"]) if "ratings" in self.settings else None

    @property
    def model(self) -> Path | None:
        return self.own / MODEL if (self.own / MODEL / "model.json").exists() else None

    @cached_property
    def sheets(self) -> list[str]:
        """What might hold the ratings: each table that is no recording's turns, and each folder of several files."""
        used, found = {str(file) for each in self.recordings for file in each.files}, []
        for parent, folders, files in os.walk(self.path):
            folders[:] = sorted(name for name in folders if name != OWN_FOLDER and not name.startswith("."))
            free = [
                Path(parent, name)
                for name in sorted(files)
                if name.lower().endswith(SUFFIXES) and not is_hidden(name) and name != ROLES_FILE
                if f"{parent}{os.sep}{name}" not in used
            ]
            if len(free) > 1 and Path(parent) != self.path:
                found.append(Path(parent))
            found += [file for file in free if file.suffix.lower() in _SHEETS]
        return [path.relative_to(self.path).as_posix() for path in found]

    @cached_property
    def batch(self) -> Batch:
        return Batch(self.path, self.options)

    @cached_property
    def recordings(self) -> list[Recording]:
        """Empty if the folder cannot be read as a study. `batch.recordings` says why."""
        try:
            return self.batch.recordings
        except DemeanorError:
            return []

    def key(self, job: str) -> str:
        """Changes with whatever the job's results depend on."""
        model = self.own / MODEL / "model.json"
        more = {"train": [self.path / REVIEWS], "evaluate": []}.get(job, [model])
        return key_of(source_key(), self._inputs, _contents(more))

    def progress_of(self, job: str) -> str:
        """One of "none", if it has never finished, "current" and "outdated"."""
        if not (done := self.state(f"done-{job}")):
            return "none"
        return "current" if done["key"] == self.key(job) else "outdated"

    @cached_property
    def sheet_stamps(self) -> list[object]:
        """Of every file that a setting names."""
        named = [value for value in (self.sheet, *self.options.values()) if isinstance(value, Path)]
        return _stamps(file for path in named for file in (path, *sorted(path.rglob("*"))) if file.is_file())

    @cached_property
    def _inputs(self) -> str:
        edited = [
            self.path / SETTINGS,
            self.path / CORRECTIONS,
            *(self.batch.role_files if self.recordings else ()),
        ]
        return key_of(
            _stamps(file for each in self.recordings for file in each.files),
            self.sheet_stamps,
            _contents(edited),
        )


def _stamps(files: Iterable[Path]) -> list[object]:
    """Without the path, as a study may be moved."""
    return [(file.name, *stamp(file)[1:3]) for file in files]


def _contents(paths: Iterable[Path]) -> list[str]:
    """A table with no rows is the same as none, so that undoing a change makes results current again."""
    return [
        file_key(path)
        for path in paths
        if path.is_file() and (path.suffix != ".csv" or b"\n" in path.read_bytes().strip())
    ]
