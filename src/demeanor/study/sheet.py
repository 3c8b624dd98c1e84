"""The ratings and the options for reading them, as the commands on a rated study take them."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.core.names import spelled
from demeanor.core.options import AnyTable, SheetOptions, as_names
from demeanor.core.prose import listed
from demeanor.io.cells import plain
from demeanor.io.ratings import Ratings, inspect_ratings, read_attributes, read_ratings
from demeanor.study.matching import fitted_to

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Sheet:
    """The ratings, and how to read them; see `read_ratings`."""

    source: AnyTable
    options: SheetOptions

    def read(self, ids: Collection[str] = ()) -> Ratings:
        """Given the recordings' `ids`, names that are made of several columns are joined to fit them."""
        people, options = self._people_and_options()
        return _completed(read_ratings(_table(self.source), **options), people, ids)

    def inspect(self, ids: Collection[str] = ()) -> tuple[Ratings, list[StudyError]]:
        people, options = self._people_and_options()
        ratings, problems = inspect_ratings(_table(self.source), **options)
        return _completed(ratings, people, ids), problems

    def _people_and_options(self) -> tuple[pd.DataFrame | None, dict[str, Any]]:
        given: dict[str, Any] = dict(self.options)
        options = {
            name: given[name] for name in ("codes", "columns", "missing", "nominal", "scale") if name in given
        }
        people = given.get("people")
        people = None if people is None else read_attributes(_table(people), missing=given.get("missing"))
        confounds = [
            name for name in as_names(given.get("confounds")) if plain(name) not in ("speaker", "talktime")
        ]
        attributes = [name for name in confounds if people is None or name.casefold() not in people]
        return people, options | {"attributes": attributes}


def _completed(ratings: Ratings, people: pd.DataFrame | None, ids: Collection[str]) -> Ratings:
    ratings = fitted_to(ratings, ids) if ids else ratings
    return ratings if people is None else _with_people(ratings, people)


def _with_people(ratings: Ratings, people: pd.DataFrame) -> Ratings:
    keys = ["recording", "speaker"] if people["speaker"].any() else ["recording"]
    # The people sheet may name couples or records, where each has several recordings.
    if not people["recording"].isin(ratings.attributes["recording"]).any():
        keys[0], people = "group", people.assign(group=people["recording"]).drop(columns="recording")
    spellings = {spelled(name): name for name in ratings.attributes["speaker"]}
    people = people.assign(
        speaker=[spellings.get(spelled(name), name) for name in people["speaker"]], found=True
    )
    own = ratings.attributes.assign(group=lambda table: table["group"].mask(table["group"] == ""))
    added = own[keys].merge(people, how="left", on=keys)
    if len(absent := own[added.pop("found").isna()]) == len(added):
        raise StudyError(
            "No row of the people sheet matches a rated recording and speaker.", "Use the same ids in both."
        )
    if len(absent):
        log.warning("The people sheet has no row for %s.", listed(absent["recording"].unique()))
    return replace(ratings, attributes=own.combine_first(added).fillna({"group": ""}))


def _table(source: AnyTable) -> Path | pd.DataFrame:
    return source if isinstance(source, pd.DataFrame) else Path(source)
