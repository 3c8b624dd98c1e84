"""One grammar for transcripts and subtitles: names, stamps and words, in any order."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from demeanor.core.names import spelled
from demeanor.core.turns import Turn
from demeanor.io.names import one_spelling
from demeanor.io.turns.interjections import names_pattern, split_within
from demeanor.io.turns.names import UNSURE, split_names
from demeanor.io.turns.source import TurnFile, checked
from demeanor.io.turns.stamps import Line

# A generous guess at how long the last turn lasts, which no stamp follows.
_LAST_SECONDS, _SECONDS_A_WORD = 3.0, 0.6
_MORNING = 6 * 3600


@dataclass
class Said:
    """A turn that may lack either time."""

    place: str
    speaker: str
    words: str
    start: float | None = None
    end: float | None = None


def read_lines(file: TurnFile, lines: Sequence[Line]) -> list[Turn]:
    """The turns, if most have times. Their words go in `file.script` in any case."""
    saids, closing = _gathered(lines)
    _carry_names(file, saids)
    for said in saids:
        if said.speaker == UNSURE:
            problem = f"{said.place}: it is unclear whether this line starts with a speaker's name, or whose."
            file.fault(problem, "Start it with the name as it is spelled elsewhere.")
    known = names_pattern({said.speaker for said in saids} - {"", UNSURE})
    parts = [
        Said(said.place, name, words, *((said.start, said.end) if index == 0 else ()))
        for said in saids
        for index, (name, words) in enumerate(split_within(said.speaker, said.words, known))
    ]
    for part, name in zip(parts, one_spelling([part.speaker for part in parts]), strict=True):
        part.speaker = name
    file.script = [
        (part.speaker, part.words) for part in parts if part.speaker not in ("", UNSURE) and part.words
    ]
    stamped = sum(said.start is not None for said in saids)
    ranged = any(said.end is not None for said in saids[:-1] or saids)
    if not ranged and (stamped < 2 or 3 * stamped < 2 * len(saids) - 2):
        return []
    if not ranged and all(said.start is None or said.start >= _MORNING for said in saids):
        file.notes.append(f"The stamps in {file.path.name} look like times of day, and were not used.")
        return []
    if len(turns := timed(file, parts, closing)) == 0:
        file.script = []
    return [turn for turn in turns if turn.speaker != UNSURE]


def _gathered(lines: Sequence[Line]) -> tuple[list[Said], float | None]:
    """The turns, and any stamp after them. A name or a range opens one; lines before the first are a title."""
    split = split_names(lines)
    nameless = not any(name for name, _ in split)
    saids: list[Said] = []
    start = end = speaker = None
    for line, (name, words) in zip(lines, split, strict=True):
        leads = line.start is not None and len(line.before.strip(": ")) <= len(line.text) - len(words)
        if leads or line.end is not None:
            if end is not None:  # A cue without words.
                saids.append(Said(line.place, speaker or "", "", start, end))
            start, end = line.start, line.end
        speaker = name or speaker
        if words:
            stamped = start is not None or (not saids and line.closing)
            if speaker or end is not None or (nameless and stamped):
                saids.append(Said(line.place, speaker or "", words, start, end))
            elif saids:
                saids[-1].words += f" {words}"
            # A stamp after the words, as f4 has it, starts what comes next.
            start, end, speaker = None if leads or line.end is not None else line.closing, None, None
    if end is not None:
        saids.append(Said(lines[-1].place, speaker or "", "", start, end))
    return saids, start


def _carry_names(file: TurnFile, saids: list[Said]) -> None:
    """A cue without a name is the last speaker's if its sentence goes on, or if only changes are named."""
    names = [spelled(said.speaker) for said in saids if said.speaker]
    only_changes = 10 * sum(a == b for a, b in itertools.pairwise(names)) < len(names) <= 0.8 * len(saids)
    carried = 0
    for last, said in itertools.pairwise(saids):
        goes_on = said.words[:1].islower() and not re.search(r"[.?!]$", last.words)
        marks_change = re.match("[-–>]", said.words)
        if last.speaker and not said.speaker and not marks_change and (goes_on or only_changes):
            said.speaker, carried = last.speaker, carried + 1
    if carried:
        file.notes.append(
            f"In {file.path.name}, cues without a name went to the speaker before: {carried} in all."
        )


def _by_start(file: TurnFile, saids: Sequence[Said]) -> list[tuple[float, list[Said]]]:
    """Each usable start, with the turns that lie between it and the next."""
    groups: list[tuple[float, list[Said]]] = []
    stamps = [said.start for said in saids if said.start is not None]
    following = iter([*stamps[1:], float("inf")])
    for said in saids:
        start, last = said.start, groups[-1][0] if groups else 0.0
        after = next(following) if start is not None else last
        if start is not None and said.end is None and (start < last - 2 or last <= after < start - 2):
            file.warnings.append(
                (f"{said.place}: the time is out of order, so it was not used.", "Correct it.")
            )
            start = None
        if groups and said.end is None and (start is None or start <= last):
            groups[-1][1].append(said)
        else:
            groups.append((start or 0.0, [said]))
    if shared := sum(len(group) for _, group in groups if len(group) > 1):
        file.notes.append(
            f"{shared} turns in {file.path.name} share a time, which was divided by their lengths."
        )
    return groups


def timed(file: TurnFile, saids: Sequence[Said], closing: float | None = None) -> list[Turn]:
    """A turn without an end runs to the next start. Turns with one time between them share it by their length."""
    turns, groups = [], _by_start(file, saids)
    next_starts = [*(start for start, _ in groups[1:]), closing]
    for (start, group), next_start in zip(groups, next_starts, strict=False):
        guess = start + _LAST_SECONDS + _SECONDS_A_WORD * sum(len(said.words.split()) for said in group)
        file.rough |= group[0].end is None
        end = next(time for time in (group[0].end, next_start, guess) if time is not None)
        marks = [0, *itertools.accumulate(len(said.words) + 1 for said in group)]
        for whole in file.turn(group[0].place, start, end):
            between = (round(start + (end - start) * mark / marks[-1], 3) for mark in marks[1:-1])
            times = [whole.start, *between, whole.end]
            turns += [
                checked(said.place, *span, said.speaker, said.words)
                for said, span in zip(group, itertools.pairwise(times), strict=True)
            ]
    return turns
