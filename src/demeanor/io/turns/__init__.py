"""Transcripts and annotations: who speaks when, in and out."""

import itertools
from pathlib import Path

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turns
from demeanor.io.atomic import replacing
from demeanor.io.outputs import final_place
from demeanor.io.turns.chat import read_chat
from demeanor.io.turns.cues import audacity_label, read_audacity, read_subtitles
from demeanor.io.turns.eaf import format_eaf, read_eaf
from demeanor.io.turns.kaldi import read_kaldi
from demeanor.io.turns.nist import format_rttm, read_rttm, read_stm
from demeanor.io.turns.script import read_script
from demeanor.io.turns.sheet import read_sheet
from demeanor.io.turns.source import numbered_lines
from demeanor.io.turns.textgrid import format_textgrid, read_textgrid
from demeanor.io.turns.tiers import to_tiers
from demeanor.io.turns.whisperx import read_whisperx

__all__ = ["SUFFIXES", "is_timed", "read_kaldi", "read_script", "read_turns", "write_turns"]

_READERS = {
    ".eaf": read_eaf,
    ".textgrid": read_textgrid,
    ".cha": read_chat,
    ".stm": read_stm,
    ".rttm": read_rttm,
    ".json": read_whisperx,
    ".vtt": read_subtitles,
    ".srt": read_subtitles,
    ".csv": read_sheet,
    ".tsv": read_sheet,
    ".xlsx": read_sheet,
    ".aud": read_audacity,
    ".txt": read_audacity,
}
SUFFIXES = (*_READERS, ".docx")
"""In lower case and in order of preference: first the formats that people correct by hand."""


def read_turns(path: Path, recording: str) -> Turns:
    """The turns of `recording`, which picks from a file that holds several. Points in time are left out.

    The speaker is blank where the file names nobody. A file with no turns gives none.
    """
    if (reader := _READERS.get(path.suffix.lower())) is None:
        raise RecordingError(
            f"{path.name} is not a file of timed turns.", f"Use one of {', '.join(_READERS)}."
        )
    return Turns(turn for turn in reader(path, recording) if turn.end > turn.start)


def is_timed(path: Path) -> bool:
    """Whether a file is for `read_turns` rather than `read_script`."""
    if path.suffix.lower() == ".txt":
        labels = [audacity_label(line) is not None for _, line in itertools.islice(numbered_lines(path), 10)]
        return 2 * sum(labels) >= len(labels) > 0
    return path.suffix.lower() in _READERS


def write_turns(
    path: Path, turns: Turns, *, recording: str, seconds: float, media: Path, emotions: Turns | None = None
) -> None:
    """Write RTTM, TextGrid or EAF, by the suffix. `seconds` is the length of `media`.

    The text of `emotions` goes on a second tier for each speaker, which `read_turns` skips.
    RTTM has neither text nor tiers.
    """
    match path.suffix.lower():
        case ".rttm":
            content = format_rttm(turns, recording)
        case ".textgrid":
            content = format_textgrid(to_tiers(turns, emotions), seconds)
        case ".eaf":
            content = format_eaf(to_tiers(turns, emotions), media, final_place(path).parent)
        case _:
            raise RecordingError(f"Turns cannot be written as {path.name}.", "Use .rttm, .TextGrid or .eaf.")
    with replacing(path) as draft:
        draft.write_text(content, encoding="utf-8", newline="\n")
