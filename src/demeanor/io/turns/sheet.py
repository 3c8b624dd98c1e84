"""Turns in a table, one to a row."""

import math
import statistics
from collections import defaultdict
from itertools import repeat

from demeanor.core.errors import RecordingError
from demeanor.core.prose import listed
from demeanor.core.turns import Turn
from demeanor.io.cells import SUMMARY, to_times, unit_of, words
from demeanor.io.tables import Table
from demeanor.io.turns.columns import open_turn_table, tier_columns
from demeanor.io.turns.contents import SPEAKING
from demeanor.io.turns.script import Said, read_lines, timed
from demeanor.io.turns.source import TurnFile
from demeanor.io.turns.stamps import Line
from demeanor.io.turns.tiers import Tier, by_speaker

# No real turns last this many seconds as a rule, and few last this few milliseconds.
_LONG_TURN = 150


def read_sheet(file: TurnFile) -> list[Tier]:
    table, found = open_turn_table(file.path)
    if "start" not in found:
        raise RecordingError(
            f"{table.name} has no column for when turns start; it has {listed(table.columns)}.",
            "Name the columns start, end, speaker and text.",
        )
    rows = defaultdict(list)
    for row, name in enumerate(table.get(found.get("recording"))):
        rows[name].append(row)
    table = table.take(sorted(file.own(rows)))
    table = table.where([not SUMMARY.fullmatch(name) for name in table.get(found.get("speaker"))])
    # Titles and remarks have no time at all.
    edges = table.rows(found[role] for role in ("start", "end", "duration") if role in found)
    labelled = zip(table.get(found.get("speaker")), table.get(found.get("text")), strict=True)
    kept = [any(times) or all(said) for times, said in zip(edges, labelled, strict=True)]
    if "text" in found:
        # Words alone on the next line continue the turn above.
        said = list(table[found["text"]])
        for row in reversed(range(1, len(table))):
            if not kept[row] and said[row] and table.lines[row] == table.lines[row - 1] + 1:
                said[row - 1] += f" {said[row]}"
        table = table.adding({found["text"]: said})
    table = table.where(kept)
    columns = tier_columns(file, table, found)
    places = [table.at([line]) for line in table.lines]
    starts, ends = _times(table, found)
    speakers = [name.rstrip(": ") for name in table.get(found.get("speaker"))]
    texts = table.get(found.get("text"))

    if not columns and found.keys().isdisjoint({"speaker", "tier"}):
        return by_speaker(read_lines(file, list(map(Line, places, texts, starts, ends or repeat(None)))))
    if starts and not ends:
        return by_speaker(timed(file, list(map(Said, places, speakers, texts, starts))))
    tiers: dict[tuple[str, str], list[Turn]] = defaultdict(list)
    names, behaviors = table.get(found.get("tier")), table.get(found.get("behavior"))
    # A coding program's log has speech as one behaviour among others. In a table of words, they are the turns' codes.
    logged = "text" not in found and (
        any(map(SPEAKING.fullmatch, behaviors)) or "subject" in words(found.get("speaker", ""))
    )
    several = len(set(behaviors)) > 1
    for row, (place, start, end, speaker) in enumerate(zip(places, starts, ends, speakers, strict=True)):
        cells = [(header, table[header][row]) for header in columns if table[header][row]]
        for name, text in cells if columns else [(names[row], behaviors[row] if logged else texts[row])]:
            if logged and not SPEAKING.fullmatch(text):
                name = f"{speaker} ({found.get('behavior')}, coder)" if several else ""
            tiers[name, speaker] += file.turn(place, start, end, speaker, "" if logged and not name else text)
    return [
        Tier(name or speaker, speaker, labels, spoken=not name) for (name, speaker), labels in tiers.items()
    ]


def _times(table: Table, found: dict[str, str]) -> tuple[list[float], list[float]]:
    """NaN where a cell is no time. There are no ends if the table has only starts."""
    opening, closing = found["start"], found.get("end") or found.get("duration")
    for header in filter(None, (opening, closing)):
        table.check_commas(header)

    def both(unit: float) -> tuple[list[float], list[float]]:
        starts = to_times(opening, table[opening], unit=unit)
        if not closing:
            return starts, [*starts[1:], math.nan][: len(starts)]
        ends = to_times(closing, table[closing], unit=unit)
        return starts, ends if "end" in found else [
            round(a + b, 9) for a, b in zip(starts, ends, strict=True)
        ]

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
    return starts, ends if closing else []
