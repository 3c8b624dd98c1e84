"""What the terminal shows."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 20
_MEANINGS = {
    "correlation": "the model with the coders' mean",
    "kappa": "the model with one coder",
    "adjusted": "the same, after allowing for confounds such as role and equipment",
    "coder_vs_rest": "one coder with the other coders",
    "model_vs_rest": "the model with those same coders",
    "coder_kappa": "the coders with each other",
}


def show(table: "pd.DataFrame", *columns: str, most: int | None = _MOST_ROWS) -> None:
    """The first rows of a table, with all of its columns unless some are named."""
    if len(table):
        shown = table.filter(columns) if columns else table
        typer.echo(shown[:most].to_string(index=False, na_rep="", float_format="{:.2f}".format))
        typer.echo(f"... and {len(table) - most} more rows\n" if most and len(table) > most else "")


def show_verdicts(evaluation: "pd.DataFrame") -> None:
    typer.echo("Agreement with the coders, on held-out ratings:")
    figures = evaluation.filter(list(_MEANINGS)).dropna(axis="columns", how="all").columns
    show(evaluation, "recipe", "code", "n", *figures, "verdict", most=None)
    typer.secho("".join(f"  {name:<14} {_MEANINGS[name]}\n" for name in figures), dim=True)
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


def finish(
    problems: "pd.DataFrame", out: Path | None = None, *, most: int | None = _MOST_ROWS, then: str = ""
) -> None:
    """Say where the results are, what to do `then` and what went wrong, and exit with 1 if anything did."""
    if out:
        typer.echo(f"Written to {out}" + (f". {then}" if then else ""))
    for remedy, alike in problems[:most].groupby("remedy", sort=False):
        lines = [text if name in text else f"{name}: {text}" for name, text, _ in alike.to_numpy()]
        complain("\n".join(lines), str(remedy))
    if len(problems):
        listed = f", listed in {out / 'problems.csv'}" if out else ""
        typer.echo(f"{len(problems)} problem{'s' * (len(problems) > 1)}{listed}.", err=True)
        raise typer.Exit(1)
