"""`demeanor download`: the one command that uses the network."""

import pandas as pd

from demeanor.core.progress import progress
from demeanor.pipeline.emotions.training import WHISPER
from demeanor.primitives import words
from demeanor.speakers import find


def download() -> pd.DataFrame:
    """Fetch the models that others publish, unless they are here already. Returns where each file lies."""
    files = [*find.DOWNLOADS, *words.DOWNLOADS, WHISPER]
    paths = [file.fetch() for file in progress(files, "Downloading")]
    return pd.DataFrame(
        {
            "model": [file.repository for file in files],
            "megabytes": [round(path.stat().st_size / 1e6, 1) for path in paths],
            "path": list(map(str, paths)),
        }
    )
