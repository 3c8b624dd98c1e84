"""RTTM and STM, NIST's line formats."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turn, Turns
from demeanor.io.cells import to_number
from demeanor.io.turns.source import EXPORT_AGAIN, checked, numbered_lines, of_recording

_NOBODY = "<NA>"
_OTHER_RTTM_TYPES = re.compile(
    "SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A/P|SPKR-INFO"
)


def read_rttm(path: Path, recording: str) -> list[Turn]:
    turns = defaultdict(list)
    for place, fields in _records(path):
        if _OTHER_RTTM_TYPES.fullmatch(fields[0].upper()):
            continue
        if fields[0].upper() != "SPEAKER" or not 8 <= len(fields) <= 10:
            raise RecordingError(
                f"{place}: this is not an RTTM line of SPEAKER and 7 to 9 more fields.",
                "Write names without spaces, or export the file again.",
            )
        start, duration = to_number(fields[3]), to_number(fields[4])
        speaker = "" if fields[7] == _NOBODY else fields[7]
        turns[fields[1]].append(checked(place, start, round(start + duration, 9), speaker))
    return of_recording(path, turns, recording)


def read_stm(path: Path, recording: str) -> list[Turn]:
    turns = defaultdict(list)
    for place, fields in _records(path):
        if len(fields) < 5:
            raise RecordingError(f"{place}: an STM line needs at least five fields.", EXPORT_AGAIN)
        name, _, speaker, start, end, *said = fields
        text = re.sub(r"^<[^ ]*>", "", " ".join(said))
        if "ignore_time_segment_in_scoring" not in text.lower() and speaker != "inter_segment_gap":
            text = re.sub(r"\{([^/{}]*)/[^{}]*\}", lambda choices: choices[1].replace("@", ""), text)
            text = re.sub(r"\(([^ ()]+)\)", r"\1", text)
            turns[name].append(checked(place, to_number(start), to_number(end), speaker, text))
    return of_recording(path, turns, recording)


def format_rttm(turns: Turns, recording: str) -> str:
    def field(name: str) -> str:
        return "_".join(name.split()) or _NOBODY

    return "".join(
        f"SPEAKER {field(recording)} 1 {start:.3f} {round(end, 3) - round(start, 3):.3f} "
        f"<NA> <NA> {field(speaker)} <NA> <NA>\n"
        for start, end, speaker, _ in turns
    )


def _records(path: Path) -> Iterator[tuple[str, list[str]]]:
    lines = numbered_lines(path)
    return ((place, line.split()) for place, line in lines if not line.lstrip().startswith((";;", "#")))
