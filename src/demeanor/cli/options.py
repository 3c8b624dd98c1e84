"""Arguments and options that several commands share, and their way into the Python functions."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from demeanor.listening.workers import THREAD_VARIABLES

Recordings = Annotated[
    list[Path], Argument(help="Audio or video files, or folders of them.", metavar="RECORDINGS...")
]
Folder = Annotated[Path, Argument(help="The folder of recordings.", metavar="RECORDINGS")]
Ratings = Annotated[Path, Argument(help="The ratings sheet: CSV, xlsx or SPSS.", metavar="RATINGS")]
AnyRatings = Annotated[Path | None, Argument(help="The ratings sheet, if there is one.", metavar="[RATINGS]")]
Out = Annotated[Path, Option(help="The folder to write to.", metavar="DIR")]

Speakers = Annotated[
    int | None,
    Option(help="How many people talk in each recording that has no turn file.", min=1, metavar="N"),
]
Roles = Annotated[
    Path | None,
    Option(help="Who each voice is. By default, roles.csv beside the recordings.", metavar="FILE"),
]
Jobs = Annotated[int | None, Option(help="Use at most this many cores. By default, all.", min=1, metavar="N")]
Scheduler = Annotated[str | None, Option(help="Run on the Dask cluster at this address.", metavar="ADDRESS")]

Codes = Annotated[str | None, Option(help="Only these codes.", metavar="A,B")]
Columns = Annotated[
    str | None, Option(help="Your own headers, as in recording=Tape,rater=RA.", metavar="ROLE=HEADER,...")
]
Missing = Annotated[
    str | None, Option(help="What marks a missing rating, as in --missing=-99.", metavar="A,B")
]
Scale = Annotated[str | None, Option(help="The lowest and highest rating allowed.", metavar="LOW,HIGH")]
People = Annotated[
    Path | None, Option(help="A second sheet, with columns such as sex and age.", metavar="FILE")
]
Confounds = Annotated[
    str | None, Option(help="Columns for the baseline to use, such as sex,age.", metavar="A,B")
]

Encoder = Annotated[str | None, Option(help="Have the recipe read these primitives.", metavar="NAME")]
Weights = Annotated[
    list[Path] | None,
    Option(help="Use the networks from `emotions train` or `manifold train`.", metavar="DIR"),
]
AsPublished = Annotated[bool, Option("--as-published", help="Train as the papers did, which is far slower.")]
Protocol = Annotated[
    str | None, Option(help="everyone (the default), leave-four-out or leave-one-out.", metavar="NAME")
]
Export = Annotated[str | None, Option(help="Also write the tables for Excel or SPSS.", metavar="xlsx,sav")]
Share = Annotated[
    bool, Option("--share", help="Leave out audio, words and file paths, so it can be passed on.")
]


def keywords(context: Context) -> dict[str, Any]:
    """The options that were given, as the Python function takes them."""
    given = {name: value for name, value in context.params.items() if value is not None and value != ()}
    if jobs := given.get("jobs"):
        # Read as NumPy loads, before anything else can cap the threads that it starts.
        os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(jobs)))
    return given
