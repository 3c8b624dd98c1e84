"""Turns in a table, one to a row."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turn
from demeanor.io.cells import SUMMARY, to_seconds, words
from demeanor.io.events import as_events, time_columns, time_role
from demeanor.io.tables import Table, listed, read_table, unit_of
from demeanor.io.turns.script import Said, read_lines, timed
from demeanor.io.turns.source import TurnFile
from demeanor.io.turns.speech import SPEAKING, Holds, holds
from demeanor.io.turns.stamps import Line
from demeanor.io.turns.tiers import Tier, by_speaker

# For each role, the words that may be in its header, surest first.
_HEADERS = {
    "recording": "recording file filename session observation",
    "speaker": "speaker spk spkr talker sprecher locuteur hablante who participant person subject role actor name",
    "tier": "tier",
    "behavior": "behavior behaviour",
    "text": "text transcript transcription words word speech content annotation utterance sentence value",
}
_FILLER = {"id", "name", "label", "code", "no", "nr", "number"}
_ASIDES = {
    "note",
    "notes",
    "comment",
    "comments",
    "description",
    "translation",
    "date",
    "path",
    "file",
    "type",
}
# No real turns last this many seconds as a rule, and few last this few milliseconds.
_LONG_TURN = 150


def open_sheet(path: Path) -> tuple[Table, dict[str, str]]:
    """The table, and the header for each role that it has."""
    table = read_table(
        path, lambda header: time_role(header) in ("start", "time"), error=RecordingError, lenient=True
    )
    table = as_events(table.labelled(table.columns, lambda cell: not cell))
    found = time_columns(table)
    if "start" not in found and "time" in found:
        found["start"] = found["time"]
    gists = {
        header: [word for word in words(header) if word not in _FILLER] or words(header)
        for header in table.columns
    }
    for role, usual in _HEADERS.items():
        free = [header for header in table.columns if header not in found.values() and any(table[header])]
        matches = (
            h
            for word in usual.split()
            for h in free
            if gists[h] == [word] or (word == "speaker" and word in gists[h])
        )
        found |= {role: header} if (header := next(matches, None)) else {}
    return table, found


def is_timed_table(path: Path) -> bool:
    """Whether it has a row of headers with a start, and is not about many recordings as ratings are."""
    try:
        table, found = open_sheet(path)
    except RecordingError:
        return False
    starts = _cells(table, found, "start")
    stamped = 2 * sum(math.isnan(to_seconds(cell)) for cell in starts) < len(starts)
    return stamped and len(table.columns) > 1 and len(set(_cells(table, found, "recording")) - {""}) <= 1


def read_sheet(file: TurnFile) -> list[Tier]:
    table, found = open_sheet(file.path)
    if "start" not in found:
        raise RecordingError(
            f"{table.name} has no column for when turns start; it has {listed(table.columns)}.",
            "Name the columns start, end, speaker and text.",
        )
    rows = defaultdict(list)
    for row, name in enumerate(_cells(table, found, "recording")):
        rows[name].append(row)
    table = table.take(sorted(file.own(rows)))
    table = table.where([not SUMMARY.fullmatch(name) for name in _cells(table, found, "speaker")])
    # Titles and remarks have no time at all.
    edges = zip(*(table[found[role]] for role in ("start", "end", "duration") if role in found), strict=True)
    labelled = zip(_cells(table, found, "speaker"), _cells(table, found, "text"), strict=True)
    table = table.where([any(times) or all(said) for times, said in zip(edges, labelled, strict=True)])
    columns = _tier_columns(file, table, found)
    places = [table.at([line]) for line in table.lines]
    times = list(zip(*_times(table, found), strict=True))
    speakers, texts = _cells(table, found, "speaker"), _cells(table, found, "text")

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
    names, behaviors = _cells(table, found, "tier"), _cells(table, found, "behavior")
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


def _cells(table: Table, found: dict[str, str], role: str) -> list[str]:
    return table[found[role]] if role in found else [""] * len(table)


def _tier_columns(file: TurnFile, table: Table, found: dict[str, str]) -> list[str]:
    """The columns that are each a tier, as ELAN can export them. Otherwise `found` gains words under any header."""
    free = {
        header: [cell for cell in table[header] if cell]
        for header in table.columns
        if header not in found.values() and not time_role(header) and _ASIDES.isdisjoint(words(header))
    }
    free = {
        header: cells for header, cells in free.items() if any(re.search(r"[^\W\d]", cell) for cell in cells)
    }
    kinds = {header: _holds(cells) for header, cells in free.items()}
    phrases = [header for header, cells in free.items() if "".join(cells).count(" ") > len(cells)]
    prose = [h for h in free if kinds[h] is Holds.WORDS or (kinds[h] is Holds.UNCLEAR and h in phrases)]
    prose.sort(key=lambda header: header not in phrases)
    # What a program calls an annotation may be words, or a coder's labels.
    vague = words(found.get("text", "")) in (["annotation"], ["value"]) and "tier" not in found
    if vague and _holds(table[found["text"]]) is Holds.LABELS:
        free[found.pop("text")] = []
    named = not found.keys().isdisjoint({"speaker", "tier"})
    if not named and "text" not in found and len(prose) > 1 and all(len(free[h]) < len(table) for h in prose):
        return list(free)
    if "text" not in found and prose:
        found["text"] = prose[0]
        file.notes.append(f"The words of {table.name} were taken from its column {prose[0]!r}.")
    if not named and (label := next((h for h in free if words(h) == ["label"] and h not in prose), None)):
        found["speaker"], named = label, True
    unused = [header for header in free if header not in found.values()]
    few = [
        header
        for header in unused
        if header not in prose and 1 < len(set(free[header])) <= min(12, len(table) - 1)
    ]
    if few and not named:
        problem = f"{table.name} has no column named speaker, so {listed(map(repr, few))} was not used."
        file.warnings.append((problem, "If it says who speaks, name it speaker; if not, name it notes."))
    elif unused:
        file.notes.append(f"These columns of {table.name} were not used: {listed(unused)}.")
    return []


def _holds(cells: list[str]) -> Holds:
    return holds(Tier("", "", [Turn(0, 0, "", cell) for cell in cells]))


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
