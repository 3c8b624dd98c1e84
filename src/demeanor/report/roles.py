"""The page on which a person listens to each voice and names it."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from demeanor.core.conversation import Problem
from demeanor.io.atomic import replacing
from demeanor.io.cells import FORMULA


@dataclass(frozen=True)
class Card:
    """One voice of one recording. `role` is blank until it has one; `alike` are other cards' places."""

    recording: str
    speaker: str
    role: str
    seconds: float
    stretches: str
    clips: Sequence[bytes]
    """MP3."""
    alike: Sequence[int] = ()


def write_roles_page(
    path: Path,
    cards: Sequence[Card],
    *,
    choices: Sequence[str],
    kept: Sequence[Sequence[str]],
    problems: Sequence[Problem],
) -> None:
    """`choices` get the number keys. `kept` are rows of roles.csv for other recordings, saved as they are."""
    templates = Environment(
        loader=PackageLoader("demeanor.report"), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["base64"] = lambda clip: base64.b64encode(clip).decode()
    fields = [
        {name: getattr(card, name) for name in ("recording", "speaker", "stretches", "alike")}
        for card in cards
    ]
    data = {"cards": fields, "choices": choices, "kept": kept, "formula": FORMULA.pattern}
    page = templates.get_template("roles.html").render(cards=cards, problems=problems, data=data)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")
