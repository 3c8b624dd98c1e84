"""The report of `evaluate`: one page, and its figures for a paper."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from demeanor.report.page import FRONT_PAGE, records, write_page

_FIGURES = "figures"


def write_report(tables: Mapping[str, pd.DataFrame], methods: str, draft: Path, *, shared: bool) -> None:
    """`tables` are those of an `Evaluation`, by name."""
    from demeanor.report import plots

    drawings = {
        "verdicts": (plots.verdicts, tables["evaluation"]),
        "model_against_coders": (plots.model_against_coders, tables["predictions"]),
        "learning_curves": (plots.learning_curves, tables["learning_curve"]),
        "subgroups": (plots.subgroups, tables["subgroups"]),
    }
    drawn = [name for name, (_, table) in drawings.items() if len(table)]
    (draft / _FIGURES).mkdir()
    for name in drawn:
        draw, table = drawings[name]
        plots.save_figure(draw(table), draft / _FIGURES / name)
    data = {name: records(table) for name, table in tables.items()}
    extras = {"methods": methods, "figures": [f"{_FIGURES}/{name}" for name in drawn], "shared": shared}
    write_page(draft / FRONT_PAGE, "evaluation", "Evaluation", data | extras)
