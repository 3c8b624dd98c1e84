"""Transcripts and annotations: who speaks when, in and out."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turns
from demeanor.io.atomic import replacing
from demeanor.io.names import one_spelling
from demeanor.io.outputs import final_place
from demeanor.io.turns.chat import read_chat
from demeanor.io.turns.columns import is_timed_table
from demeanor.io.turns.cues import has_timed_rows, read_subtitles, read_timed_rows
from demeanor.io.turns.documents import read_transcript
from demeanor.io.turns.eaf import format_eaf, read_eaf
from demeanor.io.turns.kaldi import read_kaldi
from demeanor.io.turns.nist import format_rttm, read_rttm, read_stm
from demeanor.io.turns.sheet import read_sheet
from demeanor.io.turns.source import TurnFile
from demeanor.io.turns.speech import speech_in
from demeanor.io.turns.textgrid import format_textgrid, read_textgrid
from demeanor.io.turns.tiers import Tier, to_tiers
from demeanor.io.turns.whisperx import read_whisperx

__all__ = [
    "SUFFIXES",
    "TurnFile",
    "is_timed",
    "may_hold_turns",
    "read_kaldi",
    "read_turn_file",
    "read_turns",
    "write_turns",
]
_MOST_FAULTS = 5


def _read_text(file: TurnFile) -> list[Tier]:
    if is_timed_table(file.path):
        return read_sheet(file)
    rows = file.path.suffix.lower() == ".txt" and has_timed_rows(file.path)
    return read_timed_rows(file) if rows else read_transcript(file)


_READERS = {
    ".eaf": read_eaf,
    ".textgrid": read_textgrid,
    ".cha": read_chat,
    ".stm": read_stm,
    ".rttm": read_rttm,
    ".json": read_whisperx,
    ".vtt": read_subtitles,
    ".srt": read_subtitles,
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".xls", ".ods"), read_sheet),
    ".aud": read_timed_rows,
    ".txt": _read_text,
    ".docx": _read_text,
}
SUFFIXES = tuple(_READERS)
"""In lower case and in order of preference: first the formats that people correct by hand."""


def read_turn_file(path: Path, recording: str, tiers: Sequence[str] = ()) -> TurnFile:
    """`recording` picks from a file that holds several, and `tiers` names those that are speech.

    A bad cue or row is left out with a warning, unless most are bad. Points in time are no turns.
    """
    if (reader := _READERS.get(path.suffix.lower())) is None:
        raise RecordingError(f"{path.name} is not a file of turns.", f"Use one of {', '.join(_READERS)}.")
    file = TurnFile(path, recording)
    found = reader(file)
    if len(file.faults) > (sum(len(tier.labels) for tier in found) or len(file.script)):
        raise file.faults[0]
    file.warnings += [
        (f"{fault.problem} It was left out.", fault.remedy) for fault in file.faults[:_MOST_FAULTS]
    ]
    if more := len(file.faults[_MOST_FAULTS:]):
        file.warnings.append((f"{path.name} has {more} more like those.", "Correct them, and check again."))
    found = [tier._replace(labels=[turn for turn in tier.labels if turn.end > turn.start]) for tier in found]
    if not file.script and not any(tier.labels for tier in found):
        file.warnings.append((f"{path.name} holds no turns.", "Export it again, or move it away."))
    turns = speech_in(file, found, tiers)
    names = one_spelling([turn.speaker for turn in turns])
    file.turns = Turns(turn._replace(speaker=name) for turn, name in zip(turns, names, strict=True))
    return file


def read_turns(path: Path, recording: str) -> Turns:
    return read_turn_file(path, recording).turns


def is_timed(path: Path) -> bool:
    """Whether a file has times, and not only words."""
    return path.suffix.lower() not in (".txt", ".docx") or len(read_turns(path, path.stem)) > 0


def may_hold_turns(path: Path) -> bool:
    """By its suffix and, since ratings and roles are tables too, by a table's columns."""
    reader = _READERS.get(path.suffix.lower())
    return (
        reader is not None
        and path.stem.lower() != "readme"
        and (reader is not read_sheet or is_timed_table(path))
    )


def write_turns(
    path: Path,
    turns: Turns,
    *,
    recording: str,
    seconds: float,
    media: Path | None,
    tiers: Mapping[str, Turns] | None = None,
) -> None:
    """Write RTTM, TextGrid or EAF, by the suffix. `seconds` is the length of `media`.

    The texts of `tiers["affect, model"]` go on a tier for each speaker, such as `wife (affect, model)`, which is
    never read back as speech. RTTM has neither text nor tiers.
    """
    match path.suffix.lower():
        case ".rttm":
            content = format_rttm(turns, recording)
        case ".textgrid":
            content = format_textgrid(to_tiers(turns, tiers or {}), seconds)
        case ".eaf":
            content = format_eaf(to_tiers(turns, tiers or {}), media, final_place(path).parent)
        case _:
            raise RecordingError(f"Turns cannot be written as {path.name}.", "Use .rttm, .TextGrid or .eaf.")
    with replacing(path) as draft:
        draft.write_text(content, encoding="utf-8", newline="\n")
