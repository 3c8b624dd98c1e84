"""`demeanor download`: the one command that uses the network."""

import numpy as np
import pandas as pd

from demeanor.core.options import AnyPath
from demeanor.core.progress import progress
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn
from demeanor.encoders.encoder import ENCODERS
from demeanor.encoders.speech import Speech
from demeanor.encoders.text import text_encoders
from demeanor.encoders.whisper import WHISPER_SMALL, WHISPER_TINY
from demeanor.listening.words import ALIGNER
from demeanor.speakers import segmentation
from demeanor.words.recognisers import find_recogniser


def download(
    *, transcribe: AnyPath | None = None, language: str | None = None, training: bool = False
) -> pd.DataFrame:
    """Fetch the models that others publish, unless they are here already. Returns where each file lies.

    Parameters
    ----------
    transcribe : also fetch this recogniser: `tiny`, `small` or `turbo`. `base` is always fetched, to time transcripts
    language : also fetch the encoder for words in this language, if it is not English
    training : also fetch the 1.1 GB that `emotions train --start whisper` needs
    """
    recognisers = [find_recogniser(name) for name in (ALIGNER, transcribe) if name]
    files = [segmentation.SEGMENTATION, *(file for each in recognisers for file in each.downloads)]
    readers = [*text_encoders("en"), *text_encoders(language or "en"), ENCODERS["words"]]
    files += [file for each in readers for file in each.downloads]
    if training:
        files += [WHISPER_TINY, WHISPER_SMALL]
    files = list({file.path(): file for file in files}.values())
    paths = [file.fetch() for file in progress(files, "Downloading")]
    segmentation.prepare()
    for recogniser in recognisers:
        recogniser.load()
    for reader in readers:
        reader(Speech(np.empty(0), Spans(), (Turn(0, 1, "", "This prepares its network."),)))
    return pd.DataFrame(
        {
            "model": [file.repository for file in files],
            "megabytes": [round(path.stat().st_size / 1e6, 1) for path in paths],
            "path": list(map(str, paths)),
        }
    )
