"""The report of `evaluate`: one page, and its figures for a paper."""

from collections.abc import Mapping

import pandas as pd

from demeanor.io.outputs import Draft, written_by
from demeanor.report.page import FRONT_PAGE, records, write_page

_FIGURES, _OWN_PAGE = "figures", "evaluation.html"


def write_report(tables: Mapping[str, pd.DataFrame], methods: str, draft: Draft, *, shared: bool) -> None:
    """`tables` are those of an `Evaluation`, by name."""
    from demeanor.report import plots

    drawings = {
        "verdicts": (plots.verdicts, tables["evaluation"]),
        "model_against_coders": (plots.model_against_coders, tables["predictions"]),
        "learning_curves": (plots.learning_curves, tables["learning_curve"]),
        "subgroups": (plots.subgroups, tables["subgroups"]),
    }
    drawn = [name for name, (_, table) in drawings.items() if len(table)]
    (draft.path / _FIGURES).mkdir()
    for name in drawn:
        draw, table = drawings[name]
        plots.save_figure(draw(table), draft.path / _FIGURES / name)
    data = {name: records(table) for name, table in tables.items()}
    extras = {"methods": methods, "figures": [f"{_FIGURES}/{name}" for name in drawn], "shared": shared}
    # In a folder that `analyze` writes to as well, the front page is the recordings'.
    for page in [_OWN_PAGE] if written_by("analyze", draft.out) else [_OWN_PAGE, FRONT_PAGE]:
        write_page(draft.path / page, "evaluation", "Evaluation", data | extras)
