"""Turns in a table, one to a row."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turn
from demeanor.io.cells import SUMMARY, to_seconds, words
from demeanor.io.tables import Table, listed, unit_of
from demeanor.io.turns.columns import cells_of, open_sheet, tier_columns
from demeanor.io.turns.contents import SPEAKING
from demeanor.io.turns.script import Said, read_lines, timed
from demeanor.io.turns.source import TurnFile
from demeanor.io.turns.stamps import Line
from demeanor.io.turns.tiers import Tier, by_speaker

# No real turns last this many seconds as a rule, and few last this few milliseconds.
_LONG_TURN = 150


def read_sheet(file: TurnFile) -> list[Tier]:
    table, found = open_sheet(file.path)
    if "start" not in found:
        raise RecordingError(
            f"{table.name} has no column for when turns start; it has {listed(table.columns)}.",
            "Name the columns start, end, speaker and text.",
        )
    rows = defaultdict(list)
    for row, name in enumerate(cells_of(table, found, "recording")):
        rows[name].append(row)
    table = table.take(sorted(file.own(rows)))
    table = table.where([not SUMMARY.fullmatch(name) for name in cells_of(table, found, "speaker")])
    # Titles and remarks have no time at all.
    edges = zip(*(table[found[role]] for role in ("start", "end", "duration") if role in found), strict=True)
    labelled = zip(cells_of(table, found, "speaker"), cells_of(table, found, "text"), strict=True)
    table = table.where([any(times) or all(said) for times, said in zip(edges, labelled, strict=True)])
    columns = tier_columns(file, table, found)
    places = [table.at([line]) for line in table.lines]
    times = list(zip(*_times(table, found), strict=True))
    speakers, texts = cells_of(table, found, "speaker"), cells_of(table, found, "text")

    if not columns and found.keys().isdisjoint({"speaker", "tier"}):
        lines = [Line(place, text, *time) for place, text, time in zip(places, texts, times, strict=True)]
        return by_speaker(read_lines(file, lines))
    if times and times[0][1] is None:
        return by_speaker(
            timed(
                file,
                [
                    Said(place, speaker, text, *time)
                    for place, speaker, text, time in zip(places, speakers, texts, times, strict=True)
                ],
            )
        )
    tiers: dict[tuple[str, str], list[Turn]] = defaultdict(list)
    names, behaviors = cells_of(table, found, "tier"), cells_of(table, found, "behavior")
    # A coding program's log has speech as one behaviour among others. In a table of words, they are the turns' codes.
    logged = "text" not in found and (
        any(map(SPEAKING.fullmatch, behaviors)) or "subject" in words(found.get("speaker", ""))
    )
    several = len(set(behaviors)) > 1
    for row, (place, (start, end)) in enumerate(zip(places, times, strict=True)):
        cells = [(header, table[header][row]) for header in columns if table[header][row]]
        for name, text in cells if columns else [(names[row], behaviors[row] if logged else texts[row])]:
            if logged and not SPEAKING.fullmatch(text):
                name = f"{speakers[row]} ({found.get('behavior')}, coder)" if several else ""
            turns = file.turn(
                place,
                start,
                math.nan if end is None else end,
                speakers[row],
                "" if logged and not name else text,
            )
            tiers[name, speakers[row]] += turns
    return [
        Tier(name or speaker, speaker, labels, spoken=not name) for (name, speaker), labels in tiers.items()
    ]


def _times(table: Table, found: dict[str, str]) -> tuple[Sequence[float], Sequence[float | None]]:
    """NaN where a cell is no time. The ends are None if the table has only starts."""
    opening, closing = found["start"], found.get("end") or found.get("duration")

    def read(header: str, unit: float) -> list[float]:
        table.check_commas(header)
        return [to_seconds(cell, unit=unit_of(header) or unit) for cell in table[header]]

    def both(unit: float) -> tuple[list[float], list[float]]:
        starts = read(opening, unit)
        ends = read(closing, unit) if closing else [*starts[1:], math.nan][: len(starts)]
        return starts, [
            round(a + b, 9) for a, b in zip(starts, ends, strict=True)
        ] if closing and "end" not in found else ends

    stated = unit_of(opening) or unit_of(closing or "")
    starts, ends = both(stated or 1.0)
    lengths = [end - start for start, end in zip(starts, ends, strict=True) if not math.isnan(end - start)]
    if not stated and lengths and statistics.median(lengths) >= _LONG_TURN and ":" not in table[opening][0]:
        if list(table.columns) != ["start", "end", "text"] or not all(map(str.isdigit, table[opening])):
            raise RecordingError(
                f"{table.name} does not give the unit of its times, and its turns are very long for seconds.",
                f"Rename the column {opening!r} to start_ms for milliseconds, or to start_s for seconds.",
            )
        starts, ends = both(0.001)  # Whisper's TSV
    return starts, ends if closing else [None] * len(starts)
