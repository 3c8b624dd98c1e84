"""The commands for a lab's own study."""

import logging
from pathlib import Path
from typing import Annotated, Unpack

import typer
from typer import Argument, Option

import demeanor
from demeanor.cli.display import finish, show, show_verdicts
from demeanor.cli.options import AnyRatings, Folder, Out, Protocol, Ratings, Recordings, with_options
from demeanor.core import options as o

app = typer.Typer()
_RECIPES = "auto (the default), ridge, bbp, ebp0-4, reduced0-4, neighbours, and others: see docs/recipes.md."


@app.command("open")
def workbench(
    folder: Annotated[
        Path,
        Argument(
            help="The folder of recordings and ratings. By default, this one.",
            metavar="[FOLDER]",
            show_default=False,
        ),
    ] = Path(),
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Do the whole job in your browser."""
    from demeanor.workbench.server import serve

    serve(folder, browser=not no_browser, say=typer.echo)


@app.command()
@with_options
def demo(out: Out = Path("demeanor-demo"), **options: Unpack[o.WorkerOptions]) -> None:
    """Run the whole job on a small synthetic study."""
    typer.echo("This study is synthetic: text-to-speech voices, with simulated ratings of a planted code.\n")
    # Notes on how its own sheets were read would bury the results.
    logging.disable(logging.WARNING)
    try:
        result = demeanor.demo(out=out, **options)
    finally:
        logging.disable(logging.NOTSET)
    show_verdicts(result.evaluation)
    typer.echo("Scores for a recording that was held back:")
    show(result.codes)
    typer.echo("A second code gives each turn a label.")
    show_verdicts(result.turn_evaluation)
    typer.echo("How often each label was given in that recording:")
    show(result.code_counts)
    finish(result.problems, out, then=f"Open {out / 'results' / 'report.html'} to listen.")


@app.command()
@with_options
def check(recordings: Folder, ratings: AnyRatings = None, **options: Unpack[o.StudyOptions]) -> None:
    """List every problem with a study."""
    finish(demeanor.check(recordings, ratings, **options), most=None)
    typer.echo("No problems found.")


@app.command()
@with_options
def agreement(
    ratings: Ratings,
    out: Annotated[Path | None, Option(help="Also write the tables to this folder.", metavar="DIR")] = None,
    **options: Unpack[o.SheetOptions],
) -> None:
    """Measure how well the coders agree."""
    result = demeanor.agreement(ratings, out=out, **options)
    figures = [name + part for name in ("icc", "kappa", "alpha") for part in ("", "_low", "_high")]
    show(result.codes, "code", "n", "raters", *figures, "icc_average", "icc_form", "kappa_by_time", most=None)
    show(result.categories, "code", "label", "n", *figures, "kappa_by_time", most=None)
    show(result.coders, most=None)


@app.command()
@with_options
def evaluate(
    recordings: Folder,
    ratings: Ratings,
    out: Out,
    recipe: Annotated[list[str] | None, Option(help=f"{_RECIPES} Repeat to compare.", metavar="NAME")] = None,
    model: Annotated[
        Path | None, Option(help="Judge this saved model on the ratings.", metavar="DIR")
    ] = None,
    protocol: Protocol = None,
    **options: Unpack[o.EvaluateOptions],
) -> None:
    """Say how far a model can be trusted, beside the coders."""
    names = ",".join(recipe or [])
    result = demeanor.evaluate(
        recordings, ratings, out=out, recipe=names, model=model, protocol=protocol or "everyone", **options
    )
    show_verdicts(result.evaluation)
    finish(result.problems, out, then="Open the page there for the evidence, and methods.txt for your paper.")


@app.command()
@with_options
def train(
    recordings: Folder,
    ratings: Ratings,
    out: Annotated[Path, Option(help="The folder to write the model to.", metavar="MODEL")],
    recipe: Annotated[str, Option(help=_RECIPES, metavar="NAME", show_default=False)] = "auto",
    **options: Unpack[o.TrainOptions],
) -> None:
    """Learn your codes from the recordings rated so far."""
    result = demeanor.train(recordings, ratings, out=out, recipe=recipe, **options)
    show_verdicts(result.evaluation)
    typer.echo(f"Written to {out}")
    finish(result.problems)


@app.command()
@with_options
def analyze(
    recordings: Recordings,
    out: Out,
    model: Annotated[Path | None, Option(help="Score the codes that `train` learned.", metavar="DIR")] = None,
    ratings: Annotated[
        Path | None, Option(help="Set this sheet's ratings beside the scores.", metavar="FILE")
    ] = None,
    **options: Unpack[o.AnalyzeOptions],
) -> None:
    """Find who spoke when, how they sounded, and their codes."""
    result = demeanor.analyze(recordings, out=out, model=model, ratings=ratings, **options)
    show(result.speakers, "recording", "speaker", "speech_seconds", "arousal", "snr_db", "status", "found_by")
    if result.codes is not None:
        show(result.codes)
    if result.code_counts is not None and (labels := result.turn_codes) is not None:
        show(result.code_counts)
        for status, n in labels.loc[labels["label"].isna(), "status"].value_counts().items():
            typer.echo(f"{n} of {len(labels)} labels could not be given: {status}.")
    finish(result.problems, out, then=f"Open {out / 'report.html'} to see it.")


@app.command()
@with_options
def roles(
    recordings: Recordings,
    out: Out = Path("roles"),
    ratings: Annotated[
        Path | None, Option(help="Take the roles and groups from this sheet.", metavar="FILE")
    ] = None,
    **options: Unpack[o.StudyOptions],
) -> None:
    """Write a page on which you listen to each voice and name it."""
    result = demeanor.roles(recordings, out=out, ratings=ratings, **options)
    steps = f"Open {out / 'roles.html'}, name the voices, and save roles.csv in the folder of recordings."
    finish(result.problems, out, then=steps)


@app.command()
@with_options
def suggest(
    recordings: Folder,
    ratings: AnyRatings = None,
    count: Annotated[int, Option(help="How many to name.", min=1, metavar="N")] = 10,
    **options: Unpack[o.StudyOptions],
) -> None:
    """Name the unrated recordings most worth rating next."""
    result = demeanor.suggest(recordings, ratings, count=count, **options)
    show(result.suggestions, most=None)
    typer.echo(
        "Every usable recording in this folder is rated already."
        if result.suggestions.empty
        else "gain is the share of the model's uncertainty that rating the recording would remove."
    )
    finish(result.problems)


@app.command()
def download(
    language: Annotated[
        str | None, Option(help="Also fetch what reads words in this language, such as de.", metavar="CODE")
    ] = None,
    transcribe: Annotated[
        str | None, Option(help="Also fetch a recogniser: tiny, small or turbo.", metavar="NAME")
    ] = None,
    training: Annotated[
        bool, Option("--training", help="Also fetch Whisper, to rebuild the emotion encoder.")
    ] = False,
) -> None:
    """Fetch the models for finding speakers and reading words, once."""
    show(demeanor.download(transcribe=transcribe, language=language, training=training))


@app.command()
def cache(clear: Annotated[bool, Option("--clear", help="Delete everything in it.")] = False) -> None:
    """Show or clear what is kept from your recordings between runs."""
    usage = demeanor.cache(clear=clear)
    typer.echo(
        f"{usage.folder} holds {usage.megabytes:,.0f} MB, of a limit of {usage.limit_megabytes:,.0f} MB."
    )
