"""What each column of a table of turns is for."""

import math
import re
from pathlib import Path

from demeanor.core.errors import RecordingError
from demeanor.core.prose import listed
from demeanor.core.turns import Turn
from demeanor.io.cells import to_seconds, words
from demeanor.io.events import as_events, time_columns, time_role
from demeanor.io.tables import Table, read_table
from demeanor.io.turns.contents import Holds, holds
from demeanor.io.turns.source import TurnFile
from demeanor.io.turns.tiers import Tier

# For each role, the words that may be in its header, surest first.
_HEADERS = {
    "recording": "recording file filename session observation",
    "speaker": "speaker spk spkr talker sprecher locuteur hablante who participant person subject role actor name",
    "tier": "tier",
    "behavior": "behavior behaviour",
    "text": "text transcript transcription words word speech content annotation utterance sentence value",
}
_FILLER = {"id", "name", "label", "code", "no", "nr", "number"}
_ASIDES = {"note", "notes", "comment", "comments", "description", "translation"}
_ASIDES |= {"date", "path", "file", "type"}


def open_turn_table(path: Path) -> tuple[Table, dict[str, str]]:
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
        if header := next(matches, None):
            found[role] = header
    return table, found


def is_timed_table(path: Path) -> bool:
    """Whether it has a row of headers with a start, and is not about many recordings as ratings are."""
    try:
        table, found = open_turn_table(path)
    except RecordingError:
        return False
    starts = table.get(found.get("start"))
    stamped = 2 * sum(math.isnan(to_seconds(cell)) for cell in starts) < len(starts)
    return stamped and len(table.columns) > 1 and len(set(table.get(found.get("recording"))) - {""}) <= 1


def tier_columns(file: TurnFile, table: Table, found: dict[str, str]) -> list[str]:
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
