"""The command line: each command is a thin call into the function of the same name."""

import atexit
import gc
import io
import logging
import sys
from typing import Annotated

import typer

from demeanor.cli import labs, research
from demeanor.cli.display import complain
from demeanor.core.errors import DemeanorError, in_plain_words

app = typer.Typer(
    help="Learn a lab's behaviour codes from rated recordings, and rate the rest. Start with `demeanor demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(labs.app)
app.add_typer(research.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(version("demeanor"))
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


def main() -> None:
    """The exit status is 0 if all went well, 1 if some recordings had problems, and 2 if nothing was done."""
    # Imports make many objects that live to the end, and searching them for garbage at exit is slow.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("demeanor").setLevel(logging.INFO)
    try:
        app(prog_name="demeanor")
    except (DemeanorError, OSError) as error:
        plain = in_plain_words(error)
        complain(plain.problem, plain.remedy)
        sys.exit(2)
