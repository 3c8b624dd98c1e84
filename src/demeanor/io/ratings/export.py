"""A table with what is known of the program that wrote it."""

from dataclasses import dataclass, field

from demeanor.io.tables import Table


@dataclass
class Export:
    table: Table
    columns: dict[str, str] = field(default_factory=dict)
    """The header for each role that the program settles. The user's choices overrule them."""
    described: set[str] = field(default_factory=set)
    """Headers that are not codes."""
    optional: set[str] = field(default_factory=set)
    """Roles that a row may leave blank: an event may be nobody's, and a tier need not name its coder."""
    event: str | None = None
    """The header of REDCap's events, if a record has several."""
    notes: list[str] = field(default_factory=list)
