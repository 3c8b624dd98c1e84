"""Model folders written by each released format must open, and give the scores that they gave then.

Never regenerate these. A change of format adds a folder here, and a migration.
"""

from pathlib import Path

import media
import numpy as np
import pytest
from studies import subject

import demeanor
from demeanor.models.scorer import load_scorer

STORED = Path(__file__).parent / "stored_models"


def test_format_1_scores_a_recording_as_it_did(caplog):
    codes = demeanor.analyze(media.CONVERSATION, model=STORED / "1-demo").codes
    assert codes["score"].tolist() == pytest.approx([6.666, 2.766], abs=0.15)
    assert "scores may shift" in caplog.text


def test_format_1_opens_every_kind_of_model():
    rows = np.sin(np.arange(80.0)).reshape(8, 10)
    scores = [model.predict([subject(rows)]).item() for model in load_scorer(STORED / "1-kinds")]
    np.testing.assert_allclose(scores, [5.3967, 4.7096], atol=1e-3)
