"""RTTM and STM, NIST's line formats."""

import re
from collections import defaultdict

from demeanor.core.turns import Turn, Turns
from demeanor.io.cells import to_number
from demeanor.io.turns.source import TurnFile, numbered_lines
from demeanor.io.turns.tiers import Tier, by_speaker

_NOBODY = "<NA>"
_OTHER_RTTM_TYPES = re.compile(
    "SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A/P|SPKR-INFO"
)


def read_rttm(file: TurnFile) -> list[Tier]:
    turns: list[Turn] = []
    for place, fields in _records(file, 1):
        if _OTHER_RTTM_TYPES.fullmatch(fields[0].upper()):
            continue
        if fields[0].upper() != "SPEAKER" or not 8 <= len(fields) <= 10:
            problem = f"{place}: this is not an RTTM line of SPEAKER and 7 to 9 more fields."
            file.fault(problem, "Write names without spaces, or export the file again.")
            continue
        start, duration = to_number(fields[3]), to_number(fields[4])
        speaker = "" if fields[7] == _NOBODY else fields[7]
        turns += file.turn(place, start, round(start + duration, 9), speaker)
    return by_speaker(turns)


def read_stm(file: TurnFile) -> list[Tier]:
    turns: list[Turn] = []
    for place, fields in _records(file, 0):
        if len(fields) < 5:
            file.fault(f"{place}: an STM line needs at least five fields.")
            continue
        _, _, speaker, start, end, *said = fields
        text = re.sub(r"^<[^ ]*>", "", " ".join(said))
        if "ignore_time_segment_in_scoring" not in text.lower() and speaker != "inter_segment_gap":
            text = re.sub(r"\{([^/{}]*)/[^{}]*\}", lambda choices: choices[1].replace("@", ""), text)
            text = re.sub(r"\(([^ ()]+)\)", r"\1", text)
            turns += file.turn(place, to_number(start), to_number(end), speaker, text)
    return by_speaker(turns)


def format_rttm(turns: Turns, recording: str) -> str:
    def field(name: str) -> str:
        return "_".join(name.split()) or _NOBODY

    return "".join(
        f"SPEAKER {field(recording)} 1 {start:.3f} {round(end, 3) - round(start, 3):.3f} "
        f"<NA> <NA> {field(speaker)} <NA> <NA>\n"
        for start, end, speaker, _ in turns
    )


def _records(file: TurnFile, named_in: int) -> list[tuple[str, list[str]]]:
    """The place and the fields of this recording's lines, by the field that names it."""
    records = defaultdict(list)
    for place, line in numbered_lines(file.path):
        if not line.lstrip().startswith((";;", "#")):
            fields = line.split()
            records[fields[named_in] if len(fields) >= 5 else ""].append((place, fields))
    return file.own(records)
