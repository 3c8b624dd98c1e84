"""The commands for the papers' methods, and for training encoders."""

from pathlib import Path
from typing import Annotated, Unpack

import typer
from typer import Argument, Option

import demeanor
from demeanor.cli.display import finish, show
from demeanor.cli.options import AnyRatings, Out, Protocol, Recordings, with_options
from demeanor.core import options as o

app = typer.Typer()
emotions = typer.Typer(help="Train or test emotion networks on an emotion corpus.", no_args_is_help=True)
manifold = typer.Typer(help="Learn the second paper's manifold from unrated audio.", no_args_is_help=True)
app.add_typer(emotions, name="emotions")
app.add_typer(manifold, name="manifold")

Corpora = Annotated[list[Path], Argument(help="Folders of emotion corpora.", metavar="CORPUS...")]
Epochs = Annotated[int | None, Option(help="Passes over the data.", min=0, metavar="N")]
Calm = Annotated[
    list[Path] | None, Option(help="A folder of ordinary, calm speech. May be repeated.", metavar="DIR")
]
Window = Annotated[int, Option("--window", help="Seconds in a window: 5 or 20.", metavar="SECONDS")]


@app.command()
def features(
    recording: Annotated[Path, Argument(help="An audio or video file.")],
    out: Annotated[Path, Option(help="The NumPy file to write.", metavar="FILE.npy")],
    set: Annotated[str, Option(help="kaldi84 or lld420.", metavar="NAME")] = "kaldi84",
) -> None:
    """Write one recording's acoustic features."""
    frames = demeanor.features(recording, set=set, out=out)
    typer.echo(f"{len(frames)} frames of {len(frames.columns)} columns written to {out}")


@app.command()
@with_options
def similar(
    recordings: Recordings,
    out: Out,
    window_seconds: Window = 5,
    **options: Unpack[o.EncodingOptions],
) -> None:
    """Show which recordings sound most like each other."""
    result = demeanor.similar(recordings, out=out, window_seconds=window_seconds, **options)
    show(result.closest)
    finish(result.problems, out)


@app.command()
@with_options
def experiment(
    name: Annotated[str, Argument(help="Such as p1-table4 or p2-figure2; `list` names them all.")],
    data: Annotated[Path | None, Argument(help="Recordings, or an emotion corpus for p1-table2.")] = None,
    ratings: AnyRatings = None,
    out: Out = Path("experiments"),
    corpus: Annotated[
        Path | None, Option(help="The emotion corpus, for p1-half-data.", metavar="DIR")
    ] = None,
    protocol: Protocol = None,
    **options: Unpack[o.ExperimentOptions],
) -> None:
    """Make a table or figure of the papers from your own data."""
    result = demeanor.experiment(name, data, ratings, out=out, corpus=corpus, protocol=protocol, **options)
    show(result.table, most=60)
    finish(result.problems, None if name == "list" else out / name)


@app.command()
def compose(
    corpus: Annotated[Path, Argument(help="An emotion corpus.")],
    out: Out,
    codes: Annotated[str, Option(help="Which to plant.", metavar="A,B")] = "rising,proportion,burst,identity",
    couples: Annotated[int, Option(help="Pairs of actors to set aside.", min=1)] = 12,
    sessions: Annotated[int, Option(help="Recordings of each pair.", min=1)] = 8,
) -> None:
    """Compose a study with known truth from acted clips."""
    demeanor.compose(corpus, out=out, couples=couples, sessions=sessions, codes=codes)
    typer.echo(f"A composed study is in {out}; its README.md says how to use it.")


@emotions.command("train")
@with_options
def train_emotions(
    corpora: Corpora,
    out: Out,
    network: Annotated[
        str, Option(help="tone, the default encoder, or paper: ER and EC.", metavar="NAME")
    ] = "tone",
    calm: Calm = None,
    calm_check: Annotated[
        list[Path] | None, Option(help="Calm speech that only sets the lean toward neutral.", metavar="DIR")
    ] = None,
    start: Annotated[
        str, Option(help="What tone starts from: shipped, or whisper on a GPU.", metavar="NAME")
    ] = "shipped",
    acted_only: Annotated[bool, Option("--acted-only", help="Ignore listeners' votes.")] = False,
    epochs: Epochs = None,
    as_published: bool = False,
    jobs: int | None = None,
) -> None:
    """Fine-tune an emotion network, or train one afresh, which resumes if interrupted."""
    show(demeanor.emotions.train(**locals()))
    typer.echo(f"Written to {out}. Use it with --weights {out}")


@emotions.command("evaluate")
@with_options
def evaluate_emotions(
    corpora: Corpora,
    out: Annotated[Path | None, Option(help="Also write the table to this folder.", metavar="DIR")] = None,
    network: Annotated[str | None, Option(help="tone or paper. By default, both.", metavar="NAME")] = None,
    calm: Calm = None,
    conditions: Annotated[
        bool, Option("--conditions", help="Also test with gain, a telephone band, MP3 and noise.")
    ] = False,
    weights: list[Path] | None = None,
    jobs: int | None = None,
) -> None:
    """Test emotion networks on speakers whom they were not trained on."""
    show(demeanor.emotions.evaluate(**locals()), most=None)


@manifold.command("train")
@with_options
def train_manifold(
    recordings: Recordings,
    out: Out,
    size: Annotated[str, Option(help="large (five hidden layers) or small (two).", metavar="NAME")] = "large",
    window_seconds: Window = 5,
    raw: Annotated[
        bool, Option("--raw", help="Use all of the sound, without finding speech or speakers.")
    ] = False,
    per_speaker: Annotated[bool, Option("--per-speaker", help="Subtract each speaker's mean first.")] = False,
    no_teacher: Annotated[bool, Option("--no-teacher", help="Use random channels, but not tone.")] = False,
    as_published: Annotated[bool, Option("--as-published", help="Use neither, as in the paper.")] = False,
    epochs: Epochs = None,
    **options: Unpack[o.BatchOptions],
) -> None:
    """Train the manifold on recordings, or on a corpus of clips."""
    finish(
        demeanor.manifold.train(
            recordings,
            out=out,
            size=size,
            window_seconds=window_seconds,
            raw=raw,
            per_speaker=per_speaker,
            no_teacher=no_teacher,
            as_published=as_published,
            epochs=epochs,
            **options,
        ),
        out,
    )
