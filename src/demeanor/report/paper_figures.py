"""Figures for the papers' experiments."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from demeanor.core.emotions import BASIC_EMOTIONS
from demeanor.report.palette import BLUE, VERMILION

_MOST_LABELS, _MOST_PANELS = 40, 6


def intervals(table: pd.DataFrame, column: str, label: str, *, reference: float) -> Figure:
    """A panel for each `code` and a line for each `arm`: the figure, its interval, and what was published."""
    panels = table.groupby("code", sort=False)
    places = {arm: place for place, arm in enumerate(table["arm"].unique())}
    height, width = -(-len(panels) // _MOST_PANELS), min(len(panels), _MOST_PANELS)
    figure = Figure(figsize=(3 + 2.2 * width, 0.8 + height * (1 + 0.35 * len(places))), layout="constrained")
    grid = figure.subplots(height, width, sharex=True, sharey=True, squeeze=False).ravel()
    for axes in grid[len(panels) :]:
        axes.remove()
    for axes, (code, arms) in zip(grid, panels, strict=False):
        heights = arms["arm"].map(places)
        axes.axvline(reference, color="0.7", linewidth=1, linestyle=":")
        axes.hlines(heights, arms[f"{column}_low"], arms[f"{column}_high"], color=BLUE)
        axes.plot(arms[column], heights, "o", color=BLUE, label="these data, with 95% interval")
        axes.plot(
            arms["published"],
            heights,
            "D",
            color=VERMILION,
            fillstyle="none",
            label="published, on the paper's data",
        )
        axes.set_title(str(code), fontsize="medium", parse_math=False)
        axes.set_xlabel(label, fontsize="small")
        axes.spines[["top", "right"]].set_visible(False)
    grid[0].set_yticks(range(len(places)), places)
    grid[0].set_ylim(len(places) - 0.5, -0.5)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return figure


def presence(speakers: Sequence[pd.DataFrame]) -> Figure:
    """A panel for each speaker, marking the seconds of speech in which each emotion was found."""
    figure = Figure(figsize=(9, 2.4 * len(speakers)), layout="constrained")
    for axes, seconds in zip(figure.subplots(len(speakers), squeeze=False)[:, 0], speakers, strict=True):
        axes.imshow(seconds[list(BASIC_EMOTIONS)].T, aspect="auto", cmap="Blues", vmin=0, vmax=1.3)
        axes.set_yticks(range(len(BASIC_EMOTIONS)), [f"{e} {seconds[e].mean():.0%}" for e in BASIC_EMOTIONS])
        axes.set_title(
            "{recording}, {speaker}: {code} rated {rating:.1f}".format(**seconds.iloc[0]), parse_math=False
        )
        axes.set_xlabel("Seconds of speech")
    return figure


def heat_map(matrix: pd.DataFrame) -> Figure:
    side = float(np.clip(4.5 + 0.25 * len(matrix), 6, 13))
    figure = Figure(figsize=(side + 1, side), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(matrix, cmap="Blues", vmin=0), label="Share of the row's windows", shrink=0.6)
    if len(matrix) <= _MOST_LABELS:
        axes.set_yticks(range(len(matrix)), matrix.index, parse_math=False)
        axes.set_xticks(range(len(matrix)), matrix.columns, rotation=90, parse_math=False)
    axes.set_xlabel("Where the nearest window lies")
    return figure
