"""`demeanor agreement`: reliability among the coders."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.core.options import AnyPath, AnyTable, SheetOptions, command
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
    codes: pd.DataFrame
    """Per code: n, n_shared, raters, raters_per_target, icc_form, then icc, icc_average and alpha,
    each with its 95% interval as `_low` and `_high`, and icc_consistency."""
    coders: pd.DataFrame
    """Per code and rater: n, bias, and correlation with the mean of the rest."""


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
    if not rows.duplicated([*_TARGET, "code"]).any():
        raise StudyError(
            "Nothing was rated by two raters, so there is no agreement to measure.",
            "Have a second coder rate some of the same recordings."
            + " Their stretches must start and end within a second of each other."
            * bool(rows["start"].notna().any()),
        )
    rows["target"] = rows.groupby(_TARGET, dropna=False).ngroup()
    rows["group"] = rows["group"].where(rows["group"] != "", rows["recording"])
    per_code, per_coder = [], []
    for code, rated in sorted(rows.groupby("code"), key=lambda item: sheet.codes.index(str(item[0]))):
        matrix = rated.pivot(index="target", columns="rater", values="value")
        per_code.append({"code": code, **_reliability(matrix, rated.groupby("target")["group"].first())})
        per_coder.append(_coders(matrix, str(code)))
    result = Agreement(pd.DataFrame(per_code), pd.concat(per_coder, ignore_index=True))
    if out is not None:
        with output_folder(Path(out), "agreement") as draft:
            write_table(result.codes, draft / "agreement.csv")
            write_table(result.coders, draft / "coders.csv")
    return result


def _reliability(matrix: pd.DataFrame, groups: "pd.Series[str]") -> dict[str, object]:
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
