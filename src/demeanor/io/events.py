"""Tables of timed rows, from any coding program, as one row an event with a start and an end."""

import math
import re
import statistics
from collections import Counter, defaultdict

from demeanor.io.cells import UNITS, plain, to_seconds, to_text, to_times, unit_of, words
from demeanor.io.tables import Table

_TIMES = {
    "start": ("start", "onset", "begin", "beginning", "from", "tmin", "xmin", "anfang", "beginn", "début"),
    "end": ("end", "offset", "stop", "to", "finish", "tmax", "xmax", "ende", "fin"),
    "duration": ("duration", "dur", "length"),
    "time": ("", "timestamp", "timecode", "timespan"),
}
_FILLER = {*UNITS, "time", "in", "relative", "hh", "mm", "hmsf"}
_FILLER |= {"turn", "segment", "utterance", "utt", "event"}
_STATUS = re.compile(r"(?:state )?(start|stop|point)(?: event)?", re.IGNORECASE)
# A stop closes the last start that agrees with it in the columns with these words.
_IDENTITY = re.compile(
    "observation|log|recording|file|coder|rater|subject|speaker|behaviou?r|code|modifiers?"
)
_BLOCK = re.compile(r"(.+)[._]onset")
_RANGE = re.compile(r"(\d+:[\d:.,]+) *(?:-{1,2}>|[-–—/]|to) *(\d+:[\d:.,]+)")
_FRAMES = re.compile(r"(\d+:\d\d:\d\d)[:;](\d\d)")
_UNNAMED_FIELD = re.compile(r"value|code0?1")


def time_role(header: str) -> str | None:
    """Start, end, duration or time: `Begin Time - ss.msec`, `start_ms` and `speech.onset` are all starts."""
    if _BLOCK.fullmatch(header):
        return "start"
    parts = words(header)
    gist = "".join(part for part in parts if part not in _FILLER).removesuffix("time")
    role = next((role for role, usual in _TIMES.items() if gist in usual), None)
    return role if gist or "time" in parts else None


def time_columns(table: Table) -> dict[str, str]:
    """The header for each `time_role`. Of one time in several notations, the first that states a unit is used."""
    headers = sorted((h for h in table.columns if not _BLOCK.fullmatch(h)), key=lambda h: unit_of(h) is None)
    # BORIS's `Time offset` is a setting of the whole observation.
    headers = [header for header in headers if not plain(header).startswith("timeoffset")]
    return {role: header for header in reversed(headers) if (role := time_role(header))}


def as_events(table: Table) -> Table:
    """Datavyu's columns are stacked, and a log's starts and stops are paired. Other tables stay as they are."""
    times = time_columns(table := _plain_times(table))
    if "start" not in times and (blocks := _blocks(table)):
        return _stacked(table, blocks)
    statuses = (
        h for h, cells in table.columns.items() if any(cells) and all(map(_STATUS.fullmatch, {*cells} - {""}))
    )
    when = times.get("time") or times.get("start")
    if when and "end" not in times and (status := next(statuses, "")):
        return _paired(table, when, status, times.get("duration"))
    return table


def _plain_times(table: Table) -> Table:
    """Times without brackets or frames, and a column of ranges as two. Frames count at the least rate that fits."""
    columns = {h: [cell.strip("[]()#") for cell in table[h]] for h in table.columns if time_role(h)}
    frames = {found for cells in columns.values() for cell in cells if (found := _FRAMES.fullmatch(cell))}
    rate = min(n for n in (25, 30, 50, 60, 100) if all(int(found[2]) < n for found in frames))
    clocks = {found[0]: f"{found[1]}.{int(found[2]) * 1000 // rate:03}" for found in frames}
    table = table.adding({h: [clocks.get(cell, cell) for cell in cells] for h, cells in columns.items()})
    header = next((h for h, cells in table.columns.items() if any(map(_RANGE.fullmatch, cells[:5]))), None)
    if header is None or _RANGE.fullmatch(header) or "start" in time_columns(table):
        return table
    cells = table[header]
    ranges = [found.groups() if (found := _RANGE.fullmatch(cell)) else (cell, "") for cell in cells]
    starts = [to_seconds(start) for start, end in ranges if end]
    # `14:00-14:30` is the hour of a visit.
    if 2 * len(starts) <= sum(map(bool, cells)) or min(starts) >= 6 * 60:
        return table
    edges = {"start": [start for start, _ in ranges], "end": [end for _, end in ranges]}
    return table.without([header]).adding(edges)


def _paired(table: Table, when: str, status: str, duration: str | None) -> Table:
    """A start that is never stopped lasts its stated duration. Otherwise a lone start or stop lacks a time."""
    starts, lengths = to_times(when, table[when]), to_times(duration or "", table.get(duration))
    headers = [h for h in table.columns if h != status and any(map(_IDENTITY.fullmatch, words(h)))]
    opened: dict[tuple[str, ...], int] = {}
    events = {}
    for row, (kind, *rest) in enumerate(table.rows([status, *headers])):
        who = tuple(rest)
        if "start" in kind.lower():
            events[row], opened[who] = (starts[row], starts[row] + lengths[row]), row
        elif "stop" not in kind.lower():
            events[row] = starts[row], starts[row]
        elif (first := opened.pop(who, None)) is not None:
            events[first] = starts[first], starts[row]
        else:
            events[row] = math.nan, starts[row]
    table = table.without([h for h in table.columns if time_role(h)]).take(list(events))
    cells = [[to_text(round(time, 6)) for time in times] for times in zip(*events.values(), strict=True)]
    return table.adding(dict(zip(("start (s)", "end (s)"), cells, strict=True)))


def _blocks(table: Table) -> dict[str, dict[str, str]]:
    """Each of Datavyu's columns, `speech.onset`, `speech.offset` and `speech.text`, as its headers by field."""
    blocks: dict[str, dict[str, str]] = defaultdict(dict)
    prefixes = sorted(
        (h[: -len("onset")] for h in table.columns if _BLOCK.fullmatch(h)), key=len, reverse=True
    )
    for header in table.columns:
        if prefix := next(filter(header.startswith, prefixes), None):
            blocks[prefix[:-1]][header.removeprefix(prefix)] = header
    return {name: fields for name, fields in blocks.items() if "offset" in fields}


def _stacked(table: Table, blocks: dict[str, dict[str, str]]) -> Table:
    """A block with a single cell, such as Datavyu's `id`, describes the rows of the others."""
    shared = table.without([header for fields in blocks.values() for header in fields.values()])
    ids = [header for header in shared.columns if plain(header) not in ("nframe", "time")]
    cells = {}
    for name, fields in blocks.items():
        # An export by frame, or by nested cells, repeats each cell on many rows.
        rows = enumerate(table.rows([fields["onset"], *fields.values(), *ids]))
        cells[name] = sorted({row: index for index, row in rows if row[0]}.values())
    timed = [name for name in blocks if len(cells[name]) > 1] or list(blocks)
    rows_of = [(name, row) for name in timed for row in cells[name]]
    uses = Counter(field for fields in blocks.values() for field in fields)
    columns = {}
    for name, fields in blocks.items():
        for field in (field for field in fields if field not in ("ordinal", "onset", "offset")):
            header = name if _UNNAMED_FIELD.fullmatch(field) else field if uses[field] == 1 else fields[field]
            column = table[fields[field]]
            constant = "" if name in timed else "".join(column[row] for row in cells[name])
            columns[header] = [column[row] if block == name else constant for block, row in rows_of]
    starts, ends = ([table[blocks[name][edge]][row] for name, row in rows_of] for edge in ("onset", "offset"))
    # Datavyu counts milliseconds, and its own export has ordinals. A lab's script may have divided them.
    lengths = [to_seconds(end) - to_seconds(start) for start, end in zip(starts, ends, strict=True)]
    whole = all(map(str.isdigit, starts)) and (uses["ordinal"] or statistics.median(lengths or [0]) >= 1000)
    unit = " (ms)" if whole else ""
    stacked = shared.without(["nFrame", "time"]).take([row for _, row in rows_of])
    return stacked.adding(columns | {f"onset{unit}": starts, f"offset{unit}": ends})
