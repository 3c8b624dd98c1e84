"""Writing a figure in the formats that journals take."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure


def save_figure(figure: Figure, stem: str | Path) -> None:
    """As PNG, SVG and PDF. The same figure gives the same bytes."""
    # Journals refuse the Type 3 fonts that are Matplotlib's default.
    with rc_context({"svg.hashsalt": "demeanor", "pdf.fonttype": 42}):
        for suffix, metadata in {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}.items():
            figure.savefig(f"{stem}.{suffix}", dpi=150, metadata=metadata)
            # Laying out takes longer than drawing, and once is enough.
            figure.set_layout_engine(None)
