"""What the user says of how to read a sheet."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self, TypedDict

from demeanor.core.options import Names, Pairs, Range, as_names, as_pairs
from demeanor.io.ratings.values import Values


class ReadingOptions(TypedDict, total=False):
    columns: Pairs
    """Maps one of `ROLES`, or a new name for a code, to a header. A role mapped to a blank is absent, and the
    recording may be made of several, as in `C{Couple}_{Time}`."""
    codes: Names
    missing: Names
    """More marks for no rating."""
    nominal: Names
    """The codes whose numbers stand for categories, in place of those that SPSS declares."""
    attributes: Sequence[str]
    """Columns that describe people."""
    scale: Range
    """The lowest and highest rating, in place of the search for stray values."""


class Choices(NamedTuple):
    """The options that decide a sheet's layout, parsed."""

    columns: dict[str, str]
    codes: list[str]
    nominal: list[str]
    attributes: list[str]
    values: Values

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        codes, nominal, attributes, missing = (
            as_names(options.get(name)) for name in ("codes", "nominal", "attributes", "missing")
        )
        return cls(as_pairs(options.get("columns")), codes, nominal, attributes, Values(missing))
