"""Figures and lists as they stand in a sentence."""

from collections.abc import Iterable


def figure(value: float) -> str:
    """To two places, from the four that tables keep, so that it reads the same everywhere."""
    return f"{round(value, 4):z.2f}".replace("nan", "unknown")


def series(items: Iterable[str]) -> str:
    """
    >>> series(["role", "sex", "site"])
    'role, sex and site'
    """
    *most, last = [*items] or [""]
    return " and ".join(filter(None, [", ".join(most), last]))


def listed(names: Iterable[object], *, most: int = 12) -> str:
    shown = [str(name)[:60] for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")
