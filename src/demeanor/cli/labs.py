"""The commands for a lab's own study."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Context, Option

import demeanor
from demeanor.cli import options as o
from demeanor.cli.display import finish, show, show_verdicts
from demeanor.cli.options import keywords

app = typer.Typer()
_RECIPES = "auto (the default), ridge, bbp, ebp0-4, reduced0-4, neighbours, and others: see docs/recipes.md."


@app.command()
def demo(context: Context, out: o.Out = Path("demeanor-demo"), jobs: o.Jobs = None) -> None:
    """Run the whole job on a small synthetic study."""
    typer.echo("This study is synthetic: text-to-speech voices, with simulated ratings of a planted code.\n")
    result = demeanor.demo(**keywords(context))
    show_verdicts(result.evaluation)
    typer.echo("Scores for a recording that was held back:")
    show(result.codes)
    typer.echo(f"Open {out / 'results' / 'report.html'} to listen.")
    finish(result.problems, out)


@app.command()
def check(
    context: Context,
    recordings: o.Folder,
    ratings: o.AnyRatings = None,
    speakers: o.Speakers = None,
    roles: o.Roles = None,
    codes: o.Codes = None,
    columns: o.Columns = None,
    missing: o.Missing = None,
    scale: o.Scale = None,
    people: o.People = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """List every problem with a study."""
    finish(demeanor.check(**keywords(context)), most=None)
    typer.echo("No problems found.")


@app.command()
def agreement(
    context: Context,
    ratings: o.Ratings,
    out: Annotated[Path | None, Option(help="Also write the tables to this folder.", metavar="DIR")] = None,
    codes: o.Codes = None,
    columns: o.Columns = None,
    missing: o.Missing = None,
    scale: o.Scale = None,
) -> None:
    """Measure how well the coders agree."""
    result = demeanor.agreement(**keywords(context))
    figures = [name + part for name in ("icc", "alpha") for part in ("", "_low", "_high")]
    show(result.codes, "code", "n", "raters", *figures, "icc_average", "icc_form", most=None)
    show(result.coders, most=None)


@app.command()
def evaluate(
    context: Context,
    recordings: o.Folder,
    ratings: o.Ratings,
    out: o.Out,
    recipe: Annotated[list[str] | None, Option(help=f"{_RECIPES} Repeat to compare.", metavar="NAME")] = None,
    speakers: o.Speakers = None,
    roles: o.Roles = None,
    codes: o.Codes = None,
    columns: o.Columns = None,
    missing: o.Missing = None,
    scale: o.Scale = None,
    people: o.People = None,
    confounds: o.Confounds = None,
    export: o.Export = None,
    share: o.Share = False,
    protocol: o.Protocol = None,
    encoder: o.Encoder = None,
    weights: o.Weights = None,
    as_published: o.AsPublished = False,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Say how far a model can be trusted, beside the coders."""
    result = demeanor.evaluate(**keywords(context))
    show_verdicts(result.evaluation)
    finish(result.problems, out)


@app.command()
def train(
    context: Context,
    recordings: o.Folder,
    ratings: o.Ratings,
    out: Annotated[Path, Option(help="The folder to write the model to.", metavar="MODEL")],
    recipe: Annotated[str | None, Option(help=_RECIPES, metavar="NAME")] = None,
    speakers: o.Speakers = None,
    roles: o.Roles = None,
    codes: o.Codes = None,
    columns: o.Columns = None,
    missing: o.Missing = None,
    scale: o.Scale = None,
    people: o.People = None,
    encoder: o.Encoder = None,
    weights: o.Weights = None,
    as_published: o.AsPublished = False,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Learn your codes from the recordings rated so far."""
    result = demeanor.train(**keywords(context))
    show_verdicts(result.evaluation)
    finish(result.problems, out)


@app.command()
def analyze(
    context: Context,
    recordings: o.Recordings,
    out: o.Out,
    model: Annotated[Path | None, Option(help="Score the codes that `train` learned.", metavar="DIR")] = None,
    speakers: o.Speakers = None,
    roles: o.Roles = None,
    export: o.Export = None,
    share: o.Share = False,
    weights: o.Weights = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Find who spoke when, how they sounded, and their codes."""
    result = demeanor.analyze(**keywords(context))
    show(result.speakers, "recording", "speaker", "speech_seconds", "snr_db", "status", "found_by")
    if result.codes is not None:
        show(result.codes)
    finish(result.problems, out)


@app.command()
def roles(
    context: Context,
    recordings: o.Recordings,
    out: o.Out = Path("roles"),
    ratings: Annotated[
        Path | None, Option(help="Take the roles and groups from this sheet.", metavar="FILE")
    ] = None,
    speakers: o.Speakers = None,
    roles: o.Roles = None,
    jobs: o.Jobs = None,
) -> None:
    """Write a page on which you listen to each voice and name it."""
    result = demeanor.roles(**keywords(context))
    typer.echo(f"Open {out / 'roles.html'}, name the voices, and save roles.csv in the folder of recordings.")
    finish(result.problems, out)


@app.command()
def suggest(
    context: Context,
    recordings: o.Folder,
    ratings: o.AnyRatings = None,
    count: Annotated[int, Option(help="How many to name.", min=1, metavar="N")] = 10,
    speakers: o.Speakers = None,
    roles: o.Roles = None,
    columns: o.Columns = None,
    missing: o.Missing = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Name the unrated recordings most worth rating next."""
    result = demeanor.suggest(**keywords(context))
    show(result.suggestions, most=None)
    if result.suggestions.empty:
        typer.echo("Every usable recording is rated already.")
    finish(result.problems)


@app.command()
def download(
    training: Annotated[
        bool, Option("--training", help="Also fetch Whisper, to rebuild the emotion encoder.")
    ] = False,
) -> None:
    """Fetch the models for finding speakers and reading words, once."""
    show(demeanor.download(training=training))


@app.command()
def cache(clear: Annotated[bool, Option("--clear", help="Delete everything in it.")] = False) -> None:
    """Show or clear what is kept from your recordings between runs."""
    usage = demeanor.cache(clear=clear)
    typer.echo(
        f"{usage.folder} holds {usage.megabytes:,.0f} MB, of a limit of {usage.limit_megabytes:,.0f} MB."
    )
