"""Where the workbench keeps a study's files, which every command reads. docs/workbench.md gives their formats."""

from collections.abc import Iterable
from pathlib import Path

OWN_FOLDER = "demeanor-workbench"
SETTINGS, CORRECTIONS, REVIEWS = (
    f"{OWN_FOLDER}/{name}.csv" for name in ("settings", "corrections", "reviews")
)


def studies_of(paths: Iterable[Path]) -> list[Path]:
    """For each path, the nearest folder at or above it in which the workbench has been used, if there is one."""
    found = (
        next((folder for folder in (path, *path.parents) if (folder / OWN_FOLDER).is_dir()), None)
        for path in map(Path.resolve, {each if each.is_dir() else each.parent: 0 for each in paths})
    )
    return list(dict.fromkeys(filter(None, found)))


def study_files(paths: Iterable[Path], name: str) -> list[Path]:
    return [study / name for study in studies_of(paths) if (study / name).is_file()]
