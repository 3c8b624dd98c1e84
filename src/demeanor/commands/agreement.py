"""`demeanor agreement`: reliability among the coders."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from demeanor.core.command import command
from demeanor.core.errors import StudyError
from demeanor.core.options import AnyPath, AnyTable, SheetOptions
from demeanor.evaluation.coders import label_agreement
from demeanor.io.exports import write_table
from demeanor.io.outputs import output_folder
from demeanor.stats.agreement import (
    alpha_interval,
    correlations_with_rest,
    icc,
    krippendorff_alpha,
    rater_effects,
)
from demeanor.study.sheet import Sheet

_TARGET = ["recording", "speaker", "start", "end"]


@dataclass(frozen=True, eq=False)
class Agreement:
    """docs/agreement.md describes the columns. `coders` is for scales, and the last two are for categories."""

    codes: pd.DataFrame
    coders: pd.DataFrame
    categories: pd.DataFrame
    confusion: pd.DataFrame


@command
def agreement(ratings: AnyTable, *, out: AnyPath | None = None, **options: Unpack[SheetOptions]) -> Agreement:
    """Measure how well the coders agree, and write agreement.csv and coders.csv to the folder `out` if given.

    A target is a speaker in a recording, or a timed stretch of one.
    """
    sheet = Sheet(ratings, options).read()
    rows = sheet.rows.dropna(subset="value").merge(sheet.attributes[["recording", "speaker", "group"]])
    if rows["rater"].nunique() < 2:
        raise StudyError(
            "The ratings name fewer than two raters, so there is no agreement to measure.",
            "Add a `rater` column, map yours with --columns rater=HEADER, or head columns like `warmth_R1`.",
        )
    rows["group"] = rows["group"].where(rows["group"] != "", rows["recording"])
    labelled = rows["code"].isin(sheet.categories)
    per_code, per_coder, per_label, confusion = (list[Any]() for _ in range(4))
    for code, rated in rows[~labelled].groupby("code"):
        rated = rated.assign(target=rated.groupby(_TARGET, dropna=False).ngroup())
        matrix = rated.pivot(index="target", columns="rater", values="value")
        per_code.append({"code": code, **_reliability(matrix, rated.groupby("target")["group"].first())})
        per_coder += _coders(matrix, str(code)).to_dict("records")
    for row, labels, pairs in label_agreement(rows[labelled], sheet.categories, options.get("uncoded")):
        per_code.append(row)
        per_label += labels
        confusion += pairs
    if not any(row["n_shared"] for row in per_code):
        remedy = "Have a second coder rate some of the same recordings."
        if rows["start"].notna().any():
            remedy += " Their stretches must start and end within a second of each other."
        raise StudyError("Nothing was rated by two raters, so there is no agreement to measure.", remedy)
    order = {code: place for place, code in enumerate(sheet.codes)}
    tables = [
        sorted(each, key=lambda row: order.get(row["code"], len(order)))
        for each in (per_code, per_coder, per_label, confusion)
    ]
    result = Agreement(*map(pd.DataFrame, tables))
    if out is not None:
        with output_folder(Path(out), "agreement") as draft:
            for name, table in vars(result).items():
                if len(table):
                    write_table(table, draft / f"{'agreement' if name == 'codes' else name}.csv")
    return result


def _reliability(matrix: pd.DataFrame, groups: "pd.Series[str]") -> dict[str, Any]:
    intraclass = icc(matrix)
    estimates = {
        "icc": (intraclass.single, *intraclass.single_interval),
        "icc_average": (intraclass.average, *intraclass.average_interval),
        "alpha": (krippendorff_alpha(matrix), *alpha_interval(matrix, groups=pd.factorize(groups)[0])),
    }
    consistency = icc(matrix, kind="consistency")
    return {
        "n": len(matrix),
        "n_shared": int((matrix.count(axis=1) > 1).sum()),
        "raters": matrix.shape[1],
        "raters_per_target": intraclass.raters,
        "icc_form": intraclass.form,
        **{
            name + part: figure
            for name, figures in estimates.items()
            for part, figure in zip(("", "_low", "_high"), figures, strict=True)
        },
        # The forms are the same only if both fell back to one-way, which has no consistency.
        "icc_consistency": np.nan if consistency.form == intraclass.form else consistency.single,
    }


def _coders(matrix: pd.DataFrame, code: str) -> pd.DataFrame:
    figures = {"bias": rater_effects(matrix), "correlation": correlations_with_rest(matrix)}
    return pd.DataFrame({"code": code, "rater": matrix.columns, "n": matrix.count().to_numpy(), **figures})
