"""The ratings and the options for reading them, as the commands on a rated study take them."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.core.options import Names, Pairs, Range, as_names
from demeanor.io.ratings import Ratings, inspect_ratings, read_attributes, read_ratings
from demeanor.io.tables import listed
from demeanor.listening.batch import AnyPath, Batch, BatchOptions, Paths

log = logging.getLogger(__name__)


class StudyOptions(BatchOptions, total=False):
    """The fields of `Batch` and of `Sheet`, which commands on a rated study take as keywords."""

    codes: Names
    columns: Pairs
    missing: Names
    scale: Range
    people: AnyPath | pd.DataFrame | None
    confounds: Names


@dataclass(frozen=True, eq=False)
class Sheet:
    """The ratings, and how to read them; see `read_ratings`.

    people : a second sheet, of attributes such as sex and age, by recording and speaker.
    confounds : attributes, from either sheet, for the baseline that the model should beat.
    """

    source: AnyPath | pd.DataFrame
    codes: Names = None
    columns: Pairs = None
    missing: Names = ()
    scale: Range = None
    people: AnyPath | pd.DataFrame | None = None
    confounds: Names = ()

    def read(self) -> Ratings:
        people, options = self._people_and_options()
        return _with_people(read_ratings(_table(self.source), **options), people)

    def inspect(self) -> tuple[Ratings, list[StudyError]]:
        people, options = self._people_and_options()
        ratings, problems = inspect_ratings(_table(self.source), **options)
        return _with_people(ratings, people), problems

    def _people_and_options(self) -> tuple[pd.DataFrame | None, dict[str, Any]]:
        people = None if self.people is None else read_attributes(_table(self.people), missing=self.missing)
        attributes = [
            name for name in as_names(self.confounds) if people is None or name.casefold() not in people
        ]
        options = {name: getattr(self, name) for name in ("codes", "columns", "missing", "scale")}
        return people, options | {"attributes": attributes}


def split_options(
    recordings: Paths, ratings: AnyPath | pd.DataFrame, options: StudyOptions
) -> tuple[Batch, Sheet]:
    given: dict[str, Any] = dict(options)
    for_batch = {name: given.pop(name) for name in BatchOptions.__annotations__ if name in given}
    return Batch(recordings, **for_batch), Sheet(ratings, **given)


def _with_people(ratings: Ratings, people: pd.DataFrame | None) -> Ratings:
    if people is None:
        return ratings
    keys = ["recording", "speaker"] if people["speaker"].any() else ["recording"]
    own = ratings.attributes.assign(group=lambda table: table["group"].mask(table["group"] == ""))
    added = own[keys].merge(people, how="left", on=keys)
    if len(absent := added[added["group"].isna()]) == len(added):
        raise StudyError(
            "No row of the people sheet matches a rated recording and speaker.", "Use the same ids in both."
        )
    if len(absent):
        log.warning("The people sheet has no row for %s.", listed(absent["recording"].unique()))
    return replace(ratings, attributes=own.combine_first(added).fillna({"group": ""}))


def _table(source: AnyPath | pd.DataFrame) -> Path | pd.DataFrame:
    return source if isinstance(source, pd.DataFrame) else Path(source)
