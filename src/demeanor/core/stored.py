"""What a model folder can hold."""

from typing import ClassVar


class Stored:
    """A dataclass that is saved under the `kind` that it declares: `class Mine(Model, kind="mine")`.

    The kind and the names of the fields are the file format, so the class itself can be renamed or moved.
    A field holds arrays, networks, tuples, other stored values, or anything that JSON does.
    """

    kinds: ClassVar[dict[str, type["Stored"]]] = {}

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind:
            Stored.kinds[kind] = cls
