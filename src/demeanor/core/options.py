"""The options that several commands share, each declared once for Python and for the command line.

A value may be given as Python holds it, or as the text that one would type after the command.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    NamedTuple,
    TypeAlias,
    TypedDict,
    get_args,
)

from demeanor.core.errors import DemeanorError

if TYPE_CHECKING:
    from pandas import DataFrame

AnyPath = str | PathLike[str]
Paths = AnyPath | Sequence[AnyPath]
AnyTable: TypeAlias = "AnyPath | DataFrame"
Names = str | float | Iterable[str | float] | None
Pairs = str | Mapping[str, str] | None
Range = str | tuple[float, float] | None


class Help(NamedTuple):
    """How the command line describes an option. One with no `metavar` is a flag."""

    text: str
    metavar: str | None = None
    typed: Any = str
    least: int | None = None


class WorkerOptions(TypedDict, total=False):
    jobs: Annotated[int | None, Help("Use at most this many cores. By default, all.", "N", int, least=1)]
    scheduler: Annotated[str | None, Help("Run on the Dask cluster at this address.", "ADDRESS")]


class RecordingOptions(TypedDict, total=False):
    speakers: Annotated[
        int | None, Help("How many people talk in each recording that has no turn file.", "N", int, least=1)
    ]
    roles: Annotated[
        AnyPath | None, Help("Who each voice is. By default, roles.csv beside the recordings.", "FILE", Path)
    ]
    tiers: Annotated[Names, Help("The tiers or labels of turn files that hold speech.", "A,B")]
    keep: Annotated[Any, Help("Use only a range, such as 1:30-11:30, or the parts in a sheet.", "RANGE|FILE")]
    transcribe: Annotated[
        AnyPath | None,
        Help("Find the words where there is no transcript: base, small, turbo or a folder.", "NAME"),
    ]
    language: Annotated[str | None, Help("The language spoken, such as en. By default, detected.", "CODE")]
    no_words: Annotated[bool, Help("Use the voice alone.")]
    no_audio: Annotated[bool, Help("Take each turn file for a recording, with no sound.")]


class SheetOptions(TypedDict, total=False):
    codes: Annotated[Names, Help("Only these codes.", "A,B")]
    columns: Annotated[Pairs, Help("Your own headers, as in recording=Tape,rater=RA.", "ROLE=HEADER,...")]
    missing: Annotated[Names, Help("What marks a missing rating, as in --missing=-99.", "A,B")]
    scale: Annotated[Range, Help("The lowest and highest rating allowed.", "LOW,HIGH")]
    nominal: Annotated[Names, Help("Codes whose numbers stand for categories.", "A,B")]
    uncoded: Annotated[str | None, Help("What a turn with no label means: none, or skip.", "WHAT")]
    links: Annotated[AnyPath | None, Help("Who recurs: your corrected links.csv, or none.", "FILE")]
    people: Annotated[
        "AnyTable | None", Help("A second sheet, with columns such as sex and age.", "FILE", Path)
    ]
    confounds: Annotated[Names, Help("More columns that must not explain the scores, such as age.", "A,B")]


class BatchOptions(WorkerOptions, RecordingOptions):
    """For a command that reads recordings."""


class StudyOptions(BatchOptions, SheetOptions):
    """For a command that reads recordings and a sheet."""


class WeightOptions(TypedDict, total=False):
    weights: Annotated[
        Paths | None, Help("Use the networks from `emotions train` or `manifold train`.", "DIR", list[Path])
    ]


class EncodingOptions(BatchOptions, WeightOptions):
    """For a command that encodes recordings."""


class ExperimentOptions(StudyOptions, WeightOptions, total=False):
    as_published: Annotated[bool, Help("Train as the papers did, which is far slower.")]
    seed: Annotated[int | None, Help("For the folds and other random choices. By default, 0.", "N", int, 0)]


class TrainOptions(ExperimentOptions, total=False):
    encoder: Annotated[str | None, Help("Have the recipe read these primitives.", "NAME")]


class ReportOptions(TypedDict, total=False):
    export: Annotated[Names, Help("Also write the tables for Excel or SPSS.", "xlsx,sav")]
    share: Annotated[bool, Help("Leave out audio, words and file paths, so it can be passed on.")]


class AnalyzeOptions(EncodingOptions, SheetOptions, ReportOptions):
    pass


class EvaluateOptions(TrainOptions, ReportOptions):
    pass


def described(*groups: type) -> dict[str, Help]:
    return {name: get_args(hint)[1] for group in groups for name, hint in group.__annotations__.items()}


def declared(function: Callable[..., object]) -> dict[str, Help]:
    """The options of a function that takes `**options: Unpack[...]`."""
    return described(*get_args(function.__annotations__.get("options")))


def as_paths(paths: Paths | None) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths or ())]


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
