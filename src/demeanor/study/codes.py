"""A lab's codes: what kind of value each takes, and what it is about."""

from dataclasses import dataclass
from enum import StrEnum

from demeanor.core.stored import Stored


class Unit(StrEnum):
    RECORDING = "recording"
    SPEAKER = "speaker"
    STRETCH = "stretch"


@dataclass(frozen=True)
class Scale(Stored, kind="scale"):
    """Ratings that are numbers. Two classes, written 0 and 1, are a `binary` scale."""

    low: float
    high: float
    binary: bool = False


@dataclass(frozen=True)
class Code(Stored, kind="code"):
    name: str
    kind: Scale
    unit: str = Unit.SPEAKER
