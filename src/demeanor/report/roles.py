"""The page on which a person listens to each voice and names it."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from demeanor.core.arrays import Floats
from demeanor.core.conversation import Problem
from demeanor.core.keys import key_of
from demeanor.io.cells import FORMULA
from demeanor.io.encoding import encode
from demeanor.report.page import write_page


@dataclass(frozen=True)
class Card:
    """One voice of one recording. `role` is blank until it has one; `alike` are other cards' places."""

    recording: str
    speaker: str
    named: bool
    """Whether `speaker` is the lab's own name for the voice, and not our number."""
    role: str
    seconds: float
    stretches: str
    clips: Sequence[Sequence[float]]
    """The start and end of each."""
    sounds: Sequence[str] = ()
    """The clips as `embedded` sound, for a page that cannot reach the recording."""
    alike: Sequence[int] = ()


def embedded(clip: Floats) -> str:
    file = io.BytesIO()
    encode(clip * (0.7 / (abs(clip).max() + 1e-6)), file, container="mp3", codec="mp3", bit_rate=24_000)
    return f"data:audio/mpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def write_roles_page(
    path: Path,
    cards: Sequence[Card],
    *,
    rated: Mapping[str, Sequence[str]],
    kept: Sequence[Sequence[str]],
    problems: Sequence[Problem],
) -> None:
    """`rated` has the sheet's names for each recording. `kept` are rows of roles.csv for other recordings."""
    data = {
        "cards": list(map(vars, cards)),
        "rated": list(rated.items()),
        "kept": kept,
        "problems": [problem._asdict() for problem in problems],
        "formula": FORMULA.pattern,
        # What the browser remembers goes with the voices, and gives way to a newer roles.csv.
        "draft": key_of([(card.recording, card.stretches, card.role) for card in cards]),
    }
    write_page(path, "roles", "Name the voices", data)
