"""Figures for papers and notebooks. Each takes a table of a command's result, and returns a `Figure`."""

import textwrap
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import DemeanorError
from demeanor.encoders.tone import standing_out
from demeanor.report.palette import BLUE, EMOTION_COLOURS, GREY, VERMILION
from demeanor.report.saving import save_figure

__all__ = ["learning_curves", "model_against_coders", "save_figure", "subgroups", "timeline", "verdicts"]

_PANELS_ACROSS = 3
# A long label is wrapped, or it would squeeze the axes to nothing.
_LABEL_WIDTH, _LABEL_LINES, _LINE_INCHES = 30, 3, 0.18
_WITH_MEAN = "Correlation with the coders' mean"


def timeline(table: pd.DataFrame, recording: str) -> Figure:
    """From `Analysis.timeline`: each speaker's arousal, coloured where an emotion stands out, and their pitch."""
    speakers = table[table["recording"] == recording].groupby("speaker")
    if not len(speakers):
        raise DemeanorError(
            f"The timeline has no recording {recording!r}.", "Use an id from its first column."
        )
    if not {"arousal", "pitch_hz"} <= {*table}:
        raise DemeanorError("The timeline has no arousal or pitch.", "Run `analyze` again.")
    figure = Figure(figsize=(9, 0.8 + 2 * len(speakers)), layout="constrained")
    panels = figure.subplots(2 * len(speakers), sharex=True, height_ratios=[3, 2] * len(speakers))
    seen = set()
    for above, below, (speaker, rows) in zip(panels[::2], panels[1::2], speakers, strict=True):
        shown = [EMOTIONS[index] for index in standing_out(rows[list(EMOTIONS)].to_numpy())]
        colours = [EMOTION_COLOURS[emotion] for emotion in shown]
        above.bar(rows["start"], rows["arousal"], rows["end"] - rows["start"], align="edge", color=colours)
        above.set(ylabel="Arousal", ylim=(0, 1))
        below.hlines(rows["pitch_hz"], rows["start"], rows["end"], color="black")
        below.set(ylabel="Pitch, Hz")
        _finish(above, str(speaker))
        _finish(below, "")
        seen.update(shown)
    panels[-1].set(xlabel="Seconds", xlim=(0, None))
    key = [
        Patch(color=EMOTION_COLOURS[name], label=name.replace("neutral", "no emotion stands out"))
        for name in filter(seen.__contains__, EMOTIONS)
    ]
    figure.legend(handles=key, loc="outside lower center", ncols=len(key), frameon=False)
    figure.align_ylabels()
    return figure


def verdicts(table: pd.DataFrame) -> Figure:
    """From `Evaluation.evaluation`: each code's agreement with the coders, beside a baseline and a coder."""
    names = _wrapped(_titles(table))
    figure = Figure(figsize=(9, 1.5 + _height(names)), layout="constrained")
    left, right = figure.subplots(1, 2, sharex=True, sharey=True)
    lines = np.arange(len(table))
    left.hlines(lines, table["correlation_low"], table["correlation_high"], color=BLUE)
    marks = [
        *left.plot(table["correlation"], lines, "o", color=BLUE, label="model (95% interval)"),
        *left.plot(table["baseline"], lines, "s", color=GREY, label="confounds alone"),
        *right.plot(table["coder_vs_rest"], lines, "D", color=VERMILION, fillstyle="none", label="one coder"),
    ]
    right.plot(table["model_vs_rest"], lines, "o", color=BLUE)
    left.set_yticks(lines, names, parse_math=False)
    left.set(xlabel=_WITH_MEAN, xlim=(min(left.get_xlim()[0], 0), 1.02), ylim=(len(table) - 0.5, -0.5))
    right.set_xlabel("Correlation with the other coders")
    for axes in (left, right):
        _finish(axes, "")
    figure.legend(handles=marks, loc="outside lower center", ncols=3, frameon=False)
    return figure


def model_against_coders(table: pd.DataFrame) -> Figure:
    """From `Evaluation.predictions`: held-out scores against the coders' mean, a panel for each code."""
    figure = Figure(layout="constrained")
    for axes, rows in _panels(figure, table, height=3.2):
        ends = rows[["rating", "score"]].stack().agg(["min", "max"]).to_numpy()
        axes.plot(ends, ends, color=GREY, linewidth=1, linestyle=":")
        axes.plot(rows["rating"], rows["score"], "o", color=BLUE, alpha=0.6, markersize=4, markeredgewidth=0)
        axes.set(xlabel="Coders' mean", ylabel="Model's score", aspect="equal")
    return figure


def learning_curves(table: pd.DataFrame) -> Figure:
    """From `Evaluation.learning_curve`: agreement as more is rated, with its 95% interval."""
    figure = Figure(layout="constrained")
    for axes, rows in _panels(figure, table, height=2.8):
        band = rows["correlation_low"], rows["correlation_high"]
        axes.fill_between(rows["rated"], *band, color=BLUE, alpha=0.15, linewidth=0)
        axes.plot(rows["rated"], rows["correlation"], "o-", color=BLUE)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.set(xlabel="Number rated", ylabel="Correlation", ylim=(min(axes.get_ylim()[0], 0), 1))
    return figure


def subgroups(table: pd.DataFrame) -> Figure:
    """From `Evaluation.subgroups`: how far the scores of each subgroup lie from the coders', and which way."""
    figure = Figure(layout="constrained")
    height = _height(_subgroup_names(table.drop_duplicates(["attribute", "subgroup"])))
    for axes, rows in _panels(figure, table, height=1.4 + height, width=5.5):
        lines = np.arange(len(rows))
        axes.axvline(0, color=GREY, linewidth=1, linestyle=":")
        marks = [
            *axes.plot(rows["bias"], lines, "o", color=BLUE, label="score minus rating"),
            *axes.plot(rows["mean_error"], lines, "s", color=GREY, label="mean error"),
        ]
        axes.set_yticks(lines, _subgroup_names(rows), parse_math=False)
        axes.set(xlabel="Points of the scale", ylim=(len(rows) - 0.5, -0.5))
    figure.legend(handles=marks, loc="outside lower center", ncols=2, frameon=False)
    return figure


def _subgroup_names(table: pd.DataFrame) -> list[str]:
    names = _wrapped(f"{row.attribute}: {row.subgroup}" for row in table.itertuples())
    return [f"{name} (n = {n})" for name, n in zip(names, table["n"], strict=True)]


def _wrapped(labels: Iterable[str]) -> list[str]:
    return [textwrap.fill(label, _LABEL_WIDTH, max_lines=_LABEL_LINES, placeholder="…") for label in labels]


def _height(labels: list[str]) -> float:
    """Inches for evenly spaced rows, each with room for the tallest label."""
    return len(labels) * _LINE_INCHES * (2 + max((label.count("\n") for label in labels), default=0))


def _panels(
    figure: Figure, table: pd.DataFrame, *, height: float, width: float = 3.2
) -> Iterator[tuple[Axes, pd.DataFrame]]:
    """A titled panel for each code of each recipe, with its rows."""
    if table.empty:
        raise DemeanorError("The table has no rows to plot.", "docs/report.md says when each has any.")
    panels = table.groupby(_titles(table), sort=False)
    across, down = min(len(panels), _PANELS_ACROSS), -(-len(panels) // _PANELS_ACROSS)
    figure.set_size_inches(width * across, height * down)
    for place, (title, rows) in enumerate(panels, 1):
        axes = figure.add_subplot(down, across, place)
        _finish(axes, str(title))
        yield axes, rows


def _titles(table: pd.DataFrame) -> pd.Series:
    several = table["recipe"].nunique() > 1
    return table["code"] + " (" + table["recipe"] + ")" if several else table["code"]


def _finish(axes: Axes, title: str) -> None:
    axes.set_title(_wrapped([title])[0], loc="left", fontsize="medium", fontweight="bold", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
