"""Options that may be given as Python values, or as the text that one would type after the command."""

from collections.abc import Iterable, Mapping

from demeanor.core.errors import DemeanorError

Names = str | float | Iterable[str | float] | None
Pairs = str | Mapping[str, str] | None
Range = str | tuple[float, float] | None


def as_names(value: Names) -> list[str]:
    """`"a,b"` and `["a", "b"]` are the same."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return [] if value is None else list(map(str, value if isinstance(value, Iterable) else [value]))


def as_pairs(value: Pairs) -> dict[str, str]:
    if not isinstance(value, str):
        return dict(value or {})
    if not all("=" in item for item in as_names(value)):
        raise DemeanorError(
            f"The columns {value!r} cannot be read.", "Write them as recording=Tape,rater=RA."
        )
    return {key.strip(): text.strip() for key, _, text in (item.partition("=") for item in as_names(value))}


def as_range(value: Range) -> tuple[float, float] | None:
    if value is None:
        return None
    try:
        low, high = sorted(map(float, as_names(value)))
    except ValueError:
        raise DemeanorError(f"The scale {value!r} cannot be read.", "Give two numbers, as in 1,9.") from None
    return low, high
