"""`demeanor similar`: which recordings sound most like each other, as in the second paper's Figure 2."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from demeanor.core.command import command
from demeanor.core.errors import StudyError
from demeanor.core.options import AnyPath, EncodingOptions, Paths, as_paths
from demeanor.core.subject import EVERYONE, Subject
from demeanor.encoders.encoder import find_encoders
from demeanor.encoders.manifold import check_window
from demeanor.io.outputs import check_writable, output_folder
from demeanor.listening.batch import Batch
from demeanor.models.similarity import nearest_shares
from demeanor.report.results import Results, problem_table


@dataclass(frozen=True, eq=False)
class Similarity(Results):
    similarity: pd.DataFrame
    """A row for each recording: the share of its windows whose nearest window lies in each other recording."""
    closest: pd.DataFrame
    """recording, closest, share."""


@command
def similar(
    recordings: Paths,
    *,
    out: AnyPath | None = None,
    window_seconds: int = 5,
    **options: Unpack[EncodingOptions],
) -> Similarity:
    """Compare recordings in the manifold. `out` gets the tables and a heat map."""
    check_window(window_seconds)
    if out is not None:
        check_writable(Path(out), Similarity.files())
    encoder = f"manifold-{window_seconds}s"
    encoders = find_encoders([encoder], as_paths(options.get("weights")))
    conversations, problems = Batch(recordings, options).listen(encoders)
    windows = {c.id: rows for c in conversations if len(rows := Subject(c, EVERYONE).frames(encoder).values)}
    if len(windows) < 2:
        why = f" {problems[0].problem} {problems[0].remedy}" if problems else ""
        raise StudyError(f"Fewer than two recordings have a second of speech to compare.{why}", "Name more.")
    shares = nearest_shares(list(windows.values()), np.arange(len(windows)))
    matrix = pd.DataFrame(shares, index=pd.Index(windows, name="recording"), columns=list(windows)).round(4)
    closest = pd.DataFrame({"closest": matrix.idxmax(axis=1), "share": matrix.max(axis=1)})
    result = Similarity(
        problem_table(problems), matrix.reset_index(allow_duplicates=True), closest.reset_index()
    )
    if out is not None:
        from demeanor.report.paper_figures import heat_map
        from demeanor.report.saving import save_figure

        with output_folder(Path(out), "similar") as draft:
            result.write(draft)
            save_figure(heat_map(matrix), draft / "similarity")
    return result
