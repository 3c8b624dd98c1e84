"""Model folders written by each released format must open, and give the scores that they gave then.

Never regenerate these. A change of format adds a folder here, and a migration. Their networks are tiny and random,
and each CSV file holds the scores that the release gave.
"""

import shutil
from pathlib import Path

import media
import numpy as np
import pandas as pd
import pytest
from studies import subject

import demeanor
from demeanor.encoders.words import DOWNLOADS
from demeanor.io.turns import read_turns
from demeanor.models.folder import read_model

STORED = Path(__file__).parent / "stored_models"
SAID = ["You never walk the dog, and it is your fault.", "It was kind of you to cook dinner.", "Thank you."]


@pytest.mark.parametrize("name", ["1-voice", "1-words"])
def test_format_1_scores_a_recording_as_it_did(name, tmp_path, downloaded):
    for download in DOWNLOADS if name == "1-words" else ():
        downloaded(download)
    sound = Path(shutil.copy(media.CONVERSATION, tmp_path))
    turns = pd.DataFrame(read_turns(media.CONVERSATION.with_suffix(".rttm"), sound.stem))
    turns.assign(text=np.resize(SAID, len(turns))).to_csv(sound.with_suffix(".csv"), index=False)
    codes, then = demeanor.analyze(sound, model=STORED / name).codes, pd.read_csv(STORED / f"{name}.csv")
    # Processors round int8 networks differently.
    pd.testing.assert_frame_equal(codes[then.columns], then, atol=0.1 if name == "1-words" else 0.01)


def test_format_1_opens_every_kind_of_model():
    rows = np.sin(np.arange(80.0)).reshape(8, 10)
    scores = [model.predict([subject(rows)]).item() for model in read_model(STORED / "1-kinds")]
    np.testing.assert_allclose(scores, [5.3967, 4.7096], atol=1e-3)
