"""The cases on which a coder's time is best spent: those that nobody has rated, and the model is least sure of."""

from collections.abc import Iterator, Set
from pathlib import Path

import pandas as pd

import demeanor
from demeanor.core.conversation import Status
from demeanor.core.workbench import REVIEWS
from demeanor.io.cells import to_text
from demeanor.io.ratings import Ratings
from demeanor.models.scorer import load_scorer
from demeanor.report.codes import scales
from demeanor.report.page import Data, records
from demeanor.report.tables import Analysis
from demeanor.workbench.edits import rows_in
from demeanor.workbench.folder import Folder

WHO = ("recording", "speaker", "start", "end")
_MOST_CASES, _MOST_RECORDINGS = 300, 50


def least_sure(folder: Folder, model: Path, analysis: Analysis, ratings: Ratings | None) -> Data:
    """`codes` by name, and `cases`, each with the model's `answers` and `why` it is here."""
    codes = {code["code"]: code for code in scales(load_scorer(model))}
    rated = set() if ratings is None else set(ratings.rows.dropna(subset="value")["recording"])
    reviewed = {tuple(row[name] for name in (*WHO, "code")) for row in rows_in(folder.path / REVIEWS, {})}
    cases: dict[tuple[object, ...], Data] = {}
    for row in _in_order(folder, analysis, rated):
        timed = codes[row["code"]]["unit"] in ("turn", "stretch")
        who = {name: row.get(name) if timed or name in WHO[:2] else None for name in WHO}
        if (key := tuple(map(to_text, who.values()))) not in cases and len(cases) == _MOST_CASES:
            break
        if (*key, row["code"]) not in reviewed:
            cases.setdefault(key, who | {"why": row["why"], "answers": []})["answers"].append(row)
    return {"codes": codes, "cases": list(cases.values())}


def _in_order(folder: Folder, analysis: Analysis, rated: Set[str]) -> Iterator[Data]:
    """A label has a probability. A score has none, so unfamiliar recordings come first, and then `suggest`'s."""
    if (labels := analysis.turn_codes) is not None:
        labels = labels[~labels["recording"].isin(rated)].dropna(subset="label")
        yield from records(labels.nsmallest(20 * _MOST_CASES, "probability").assign(why="least sure"))
    if analysis.codes is not None:
        scores = analysis.codes[~analysis.codes["recording"].isin(rated)].dropna(subset="score")
        unfamiliar = scores.loc[scores["status"] == Status.UNFAMILIAR, "recording"]
        suggested = demeanor.suggest(folder.path, folder.sheet if rated else None, count=_MOST_RECORDINGS)
        why = dict.fromkeys(unfamiliar, Status.UNFAMILIAR.value)
        why |= {name: why.get(name, "most to learn from") for name in suggested.suggestions["recording"]}
        order = pd.DataFrame(why.items(), columns=["recording", "why"], dtype=str)
        yield from records(order.merge(scores))
