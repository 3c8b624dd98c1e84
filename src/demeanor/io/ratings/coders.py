"""Coders' tiers in ELAN and Praat, as a plain sheet."""

import re
from collections.abc import Sequence
from pathlib import Path

from demeanor.core.errors import RecordingError, StudyError
from demeanor.io.cells import to_text
from demeanor.io.ratings.wide import PEOPLE, split_rater
from demeanor.io.tables import Table
from demeanor.io.turns.contents import Holds, holds
from demeanor.io.turns.cues import has_timed_rows, read_timed_rows
from demeanor.io.turns.eaf import read_eaf
from demeanor.io.turns.source import TurnFile
from demeanor.io.turns.speech import names_speakers, speaker_of
from demeanor.io.turns.textgrid import read_textgrid
from demeanor.io.turns.tiers import CODED, NOBODY, Tier

READERS = {".eaf": read_eaf, ".textgrid": read_textgrid}
_HEADERS = ("recording", "speaker", "rater", "code", "start", "end", "value")


def read_coders_tiers(path: Path) -> Table | None:
    """A row for each label, numbered as if by lines. None if it is not a file of tiers."""
    file = TurnFile(path, "")
    try:
        exported = path.suffix.lower() == ".txt" and has_timed_rows(path)
        tiers = read_timed_rows(file) if exported else READERS.get(path.suffix.lower(), lambda _: [])(file)
        if file.faults:
            raise file.faults[0]
    except RecordingError as error:
        raise StudyError(error.problem, error.remedy) from error
    if path.suffix.lower() not in READERS and all(tier.spoken for tier in tiers):
        return None
    kinds = [holds(tier) for tier in tiers]
    speakers = [
        speaker_of(t) for t, kind in zip(tiers, kinds, strict=True) if kind in (Holds.WORDS, Holds.MARKS)
    ]
    recording = file.recording or split_rater(path.stem)[0]
    rows = [
        (recording, *meaning, to_text(float(start)), to_text(float(end)), text)
        for tier, kind in zip(tiers, kinds, strict=True)
        if kind in (Holds.LABELS, Holds.UNCLEAR) and not names_speakers(tier, kind)
        for meaning in [_meaning(tier, speakers)]
        for start, end, _, text in tier.labels
        if text
    ]
    columns = {header: [row[index] for row in rows] for index, header in enumerate(_HEADERS)}
    return Table(path.name, columns, list(range(1, len(rows) + 1)), StudyError)


def _meaning(tier: Tier, speakers: Sequence[str]) -> tuple[str, str, str]:
    """The speaker, the rater and the code, from a name such as `wife (affect, Kim)` or `affect_wife_R1`."""
    if coded := CODED.fullmatch(tier.name):
        return coded["speaker"].replace(NOBODY, ""), coded["rater"], coded["code"]
    name, rater = split_rater(tier.name)
    longest_first = sorted(filter(None, [*speakers, tier.speaker]), key=len, reverse=True)
    known = "|".join([*map(re.escape, longest_first), PEOPLE])
    person = re.search(rf"(?<![^\W_])(?:{known})(?![^\W_])", name, re.IGNORECASE)
    code = " ".join(
        (name[: person.start()] + name[person.end() :] if person else name).strip(" _.:@()-").split()
    )
    in_speech = tier.parent and tier.parent in speakers
    speaker = tier.speaker or (tier.parent if in_speech else person[0] if person else "")
    return speaker, rater or tier.rater, code or "code"
