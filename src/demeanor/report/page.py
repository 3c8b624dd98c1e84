"""One offline page: its data as JSON, with the styles and the scripts that draw it."""

import html
import json
import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

import pandas as pd

from demeanor.core.keys import source_key
from demeanor.report.palette import EMOTION_COLOURS

Data = dict[str, Any]
FRONT_PAGE = "report.html"
_TEMPLATES = Path(__file__).with_name("templates")
_SCRIPTS = {
    "recording": ("player", "strips", "labels", "timeline", "transcript", "scores", "alike", "recording"),
    "study": ("charts", "labels", "map", "study"),
    "evaluation": ("charts", "evaluation"),
    "roles": ("naming", "roles"),
}
_ON_DISK = "img-src data:; media-src 'self' file: blob: data:; script-src 'self' file: 'unsafe-inline'"


def write_page(path: Path, kind: str, title: str, data: Data) -> None:
    """`path` lies in a draft folder."""
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(render(title, data, scripts_of(kind)))


def render(title: str, data: Data, parts: Sequence[Path], allowed: str = _ON_DISK) -> bytes:
    """`parts` are styles, and scripts that run as one. They put `data` on the page only as text.

    `allowed` says what the page may load, as a content security policy.
    """
    parts = [_TEMPLATES / "page.css", _TEMPLATES / "page.js", *parts]
    *shared, own = (_text(part) for part in parts if part.suffix == ".js")
    page = Template(_text(_TEMPLATES / "page.html")).substitute(
        title=html.escape(title),
        allowed=allowed,
        style="\n".join(_text(part) for part in parts if part.suffix == ".css"),
        data=to_json(data | {"colours": EMOTION_COLOURS, "written_by": source_key()}),
        # The last is the page's own, whose names need not avoid the others'.
        script="\n".join([*shared, "{", own, "}"]),
    )
    return page.encode(errors="replace")


def scripts_of(kind: str) -> list[Path]:
    return list(map(script, _SCRIPTS[kind]))


def script(name: str) -> Path:
    return _TEMPLATES / f"{name}.js"


def data_of(page: Path) -> Data:
    """What a page was written with. Empty if there is none, or another version wrote it for other scripts."""
    found = page.is_file() and re.search(rb'type="application/json">([^<]*)<', page.read_bytes())
    data: Data = json.loads(found[1]) if found else {}
    return data if data.get("written_by") == source_key() else {}


def to_json(data: object) -> str:
    """With no "<", so that nothing in it can end the element that holds it."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def records(table: pd.DataFrame) -> list[Data]:
    """The rows, with None for what is missing."""
    rows: list[Data] = json.loads(table.to_json(orient="records", double_precision=4))
    return rows


def to_url(relative: str) -> str:
    return quote(os.fsencode(relative.replace(os.sep, "/")))


@cache
def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
