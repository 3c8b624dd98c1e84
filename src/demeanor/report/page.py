"""One offline page: its data as JSON, with the styles and the scripts that draw it."""

import html
import json
import os
from functools import cache
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

import pandas as pd

from demeanor.report.palette import EMOTION_COLOURS, SHADED

Data = dict[str, Any]
FRONT_PAGE = "report.html"
_SCRIPTS = {
    "recording": ("player", "strips", "timeline", "scores", "alike", "recording"),
    "study": ("charts", "map", "study"),
    "evaluation": ("charts", "evaluation"),
}


def write_page(path: Path, kind: str, title: str, data: Data) -> None:
    """`path` lies in a draft folder. The scripts put `data` on the page only as text."""
    page = Template(_template("page.html")).substitute(
        title=html.escape(title),
        style=_template("page.css"),
        data=to_json(data | {"colours": EMOTION_COLOURS, "shaded": SHADED}),
        script="\n".join(_template(f"{name}.js") for name in ("page", *_SCRIPTS[kind])),
    )
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(page.encode(errors="replace"))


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
def _template(name: str) -> str:
    return (Path(__file__).with_name("templates") / name).read_text(encoding="utf-8")
