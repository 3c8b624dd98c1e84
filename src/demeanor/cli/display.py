"""What the terminal shows."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 20


def show(table: "pd.DataFrame", *columns: str, most: int | None = _MOST_ROWS) -> None:
    """The first rows of a table, with all of its columns unless some are named."""
    if len(table):
        shown = table.filter(columns) if columns else table
        typer.echo(shown[:most].to_string(index=False, na_rep="", float_format="{:.2f}".format))
        typer.echo(f"... and {len(table) - most} more rows\n" if most and len(table) > most else "")


def show_verdicts(evaluation: "pd.DataFrame") -> None:
    typer.echo("Agreement with the coders, on held-out ratings:")
    columns = "recipe code n correlation kappa adjusted coder_vs_rest model_vs_rest coder_kappa verdict"
    show(evaluation, *columns.split(), most=None)
    for row in evaluation.itertuples():
        typer.echo(f"{row.code}: {row.reason}")
    words = ", ".join(evaluation["words"].unique())
    added = [
        f"{row.words_added:+.2f} to {row.code}"
        for row in evaluation.dropna(subset="words_added").itertuples()
    ]
    gains = f", and added {', '.join(added)}" if added else ""
    typer.echo(f"The words were {words}{gains}.\n")


def complain(problem: str, remedy: str) -> None:
    typer.secho(problem, fg="red", err=True)
    typer.echo(f"  {remedy}", err=True)


def finish(problems: "pd.DataFrame", out: Path | None = None, *, most: int | None = _MOST_ROWS) -> None:
    """Say where the results are and what went wrong, and exit with 1 if anything did."""
    if out:
        typer.echo(f"Written to {out}")
    for recording, problem, remedy in problems[:most].to_numpy():
        complain(problem if recording in problem else f"{recording}: {problem}", remedy)
    if len(problems):
        listed = f", listed in {out / 'problems.csv'}" if out else ""
        typer.echo(f"{len(problems)} problem{'s' * (len(problems) > 1)}{listed}.", err=True)
        raise typer.Exit(1)
