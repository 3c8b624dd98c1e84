"""Keeping part of each recording, to skip instructions or to score two topics apart."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from demeanor.core.errors import StudyError
from demeanor.core.names import loosely, spelled
from demeanor.core.options import AnyPath
from demeanor.core.recording import Recording, Stretch
from demeanor.io.cells import plain, to_seconds
from demeanor.io.events import time_columns
from demeanor.io.names import NOT_A_FILE_NAME, one_spelling, recording_id
from demeanor.io.tables import read_table

_RANGE = re.compile(r"\s*([\d:.]*)\s*[-–]\s*([\d:.]*)\s*")


def kept(recordings: Sequence[Recording], keep: AnyPath | Stretch | None) -> list[Recording]:
    """`keep` is a range such as `1:30-11:30` or `90-` for every recording, or a sheet of recording, start and end.

    If the sheet has a column `part`, each part becomes a recording of its own, such as `c01_conflict`.
    """
    if keep is None:
        return list(recordings)
    text = "-".join(map(str, keep)) if isinstance(keep, tuple | list) else str(keep)
    if Path(text).is_file():
        found = sorted(_by_sheet(recordings, Path(text)), key=lambda recording: recording.id)
        if len({recording.id.lower() for recording in found}) < len(found):
            raise StudyError(
                f"A part in {Path(text).name} would take another recording's id.", "Rename the part."
            )
        return found
    ranges = [_RANGE.fullmatch(item) for item in text.split(",")]
    stretches = tuple((to_seconds(m[1] or "0"), to_seconds(m[2]) if m[2] else math.inf) for m in ranges if m)
    if len(stretches) < len(ranges) or not all(start < end for start, end in stretches):
        raise StudyError(
            f"--keep {text} is neither a range of time nor a file.",
            "Give a range such as 1:30-11:30 or 90-, or a sheet with the columns recording, start and end.",
        )
    return [replace(recording, kept=stretches) for recording in recordings]


def _by_sheet(recordings: Sequence[Recording], path: Path) -> Iterator[Recording]:
    table = read_table(path, lambda header: plain(header) == "recording")
    times = time_columns(table)
    starts, ends = (table.seconds(times.get(edge, edge)) for edge in ("start", "end"))
    names = one_spelling(table.get("part"))
    ids, lookalikes = (
        {key(recording.id): recording.id for recording in recordings} for key in (spelled, loosely)
    )
    parts: dict[str, dict[str, list[Stretch]]] = defaultdict(lambda: defaultdict(list))
    rows = zip(map(recording_id, table["recording"]), names, starts, ends, strict=True)
    for row, (name, part, start, end) in enumerate(rows):
        stretch = 0 if math.isnan(start) else start, math.inf if math.isnan(end) else end
        if spelled(name) not in ids and (twin := lookalikes.get(loosely(name))):
            raise table.problem(row, f"there is no recording {name!r}.", f"Write {twin!r} if that is meant.")
        if not 0 <= stretch[0] < stretch[1]:
            raise table.problem(row, "the part does not end after its start.", "Correct its times.")
        if NOT_A_FILE_NAME.search(f"_{part}"):
            raise table.problem(
                row, f"{part!r} cannot be in the name of a result file.", "Use letters and digits."
            )
        parts[spelled(name)][part].append(stretch)
    for recording in recordings:
        if not (own := parts.get(spelled(recording.id))):
            raise StudyError(
                f"{table.name} does not say what to keep of {recording.id}.",
                "Add a row for it. With a blank start and end, all of it is kept.",
            )
        whole = replace(recording, kept=tuple(stretch for found in own.values() for stretch in found))
        for part, found in own.items():
            yield replace(
                whole, id=f"{whole.id}_{part}" if part else whole.id, whole=whole.id, part=tuple(found)
            )
