"""`demeanor download`: the one command that uses the network."""

import pandas as pd

from demeanor.core.progress import progress
from demeanor.encoders import words
from demeanor.encoders.whisper import WHISPER_SMALL, WHISPER_TINY
from demeanor.listening import turns as find
from demeanor.speakers import segmentation


def download(*, training: bool = False) -> pd.DataFrame:
    """Fetch the models that others publish, unless they are here already. Returns where each file lies.

    Parameters
    ----------
    training : also fetch the 1.1 GB that `emotions train --start whisper` needs
    """
    files = [*find.DOWNLOADS, *words.DOWNLOADS, *[WHISPER_TINY, WHISPER_SMALL] * training]
    paths = [file.fetch() for file in progress(files, "Downloading")]
    segmentation.prepare()
    return pd.DataFrame(
        {
            "model": [file.repository for file in files],
            "megabytes": [round(path.stat().st_size / 1e6, 1) for path in paths],
            "path": list(map(str, paths)),
        }
    )
