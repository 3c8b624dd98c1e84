"""Arguments and options that several commands share, and their way into the Python functions."""

import os
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, get_origin

from typer import Argument, Option

from demeanor.core.errors import DemeanorError
from demeanor.core.options import EvaluateOptions, Help, WorkerOptions, declared, described
from demeanor.listening.workers import THREAD_VARIABLES

Recordings = Annotated[
    list[Path], Argument(help="Audio or video files, or folders of them.", metavar="RECORDINGS...")
]
Folder = Annotated[Path, Argument(help="The folder of recordings.", metavar="RECORDINGS")]
Ratings = Annotated[Path, Argument(help="A sheet, a coder's file, or a folder of them.", metavar="RATINGS")]
AnyRatings = Annotated[Path | None, Argument(help="The ratings sheet, if there is one.", metavar="[RATINGS]")]
Out = Annotated[Path, Option(help="The folder to write to.", metavar="DIR")]

Protocol = Annotated[
    str | None, Option(help="everyone (the default), leave-four-out or leave-one-out.", metavar="NAME")
]
Command = Callable[..., None]


def with_options(command: Command) -> Command:
    """Describe the shared options to Typer: those of `**options: Unpack[...]`, and any that is named on its own."""
    shared, parameters = described(EvaluateOptions), signature(command).parameters

    @wraps(command)
    def run(**values: Any) -> None:
        if jobs := values.get("jobs"):
            # Read as NumPy loads, before anything else can cap the threads that it starts.
            os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(jobs)))
        _refuse_swapped(values.get("recordings"), values.get("ratings"))
        command(**{name: value for name, value in values.items() if value is not None})

    own = [each for name, each in parameters.items() if name != "options" and not _is_shared(each, shared)]
    names = [name for name, each in parameters.items() if _is_shared(each, shared)] + [*declared(command)]
    names.sort(key=described(WorkerOptions).__contains__)
    spelled_out = own + [_parameter(name, shared[name]) for name in names]
    run.__dict__["__signature__"] = Signature(spelled_out)
    run.__annotations__ = {each.name: each.annotation for each in spelled_out}
    return run


def _refuse_swapped(recordings: object, ratings: Path | None) -> None:
    if isinstance(recordings, Path) and recordings.is_file() and ratings and ratings.is_dir():
        from demeanor.io.workbooks import SPSS, WORKBOOKS

        if recordings.suffix.lower() in (".csv", *WORKBOOKS, *SPSS):
            raise DemeanorError(
                f"{recordings} is a sheet, and {ratings} is a folder.",
                "Give the folder of recordings first, and then the ratings.",
            )


def _is_shared(parameter: Parameter, shared: dict[str, Help]) -> bool:
    return parameter.name in shared and get_origin(parameter.annotation) is not Annotated


def _parameter(name: str, about: Help) -> Parameter:
    option = Option(f"--{name.replace('_', '-')}", help=about.text, metavar=about.metavar, min=about.least)
    typed = Annotated[(about.typed if about.metavar else bool) | None, option]  # type: ignore[valid-type]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=typed)
