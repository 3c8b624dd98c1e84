import numpy as np
import pytest
from scipy.io import wavfile

from demeanor.commands.features import features
from demeanor.core.errors import DemeanorError


@pytest.fixture
def tone(tmp_path):
    def write(seconds):
        path = tmp_path / "tone.wav"
        wavfile.write(path, 44_100, np.sin(2 * np.pi * 220 * np.arange(44_100 * seconds) / 44_100) / 2)
        return path

    return write


def test_kaldi84_is_written_as_frames_by_columns(tone, tmp_path):
    features(tone(1), out=tmp_path / "new" / "x.npy")
    assert np.load(tmp_path / "new" / "x.npy").shape == (98, 84)


def test_lld420_gives_the_pitch_of_a_tone(tone):
    frames = features(tone(6), set="lld420")
    np.testing.assert_allclose(frames.values[:, frames.columns.index("f0_median")], [220, 220], rtol=0.01)


@pytest.mark.parametrize(
    ("options", "problem"),
    [({"set": "mfcc"}, "no feature set"), ({"out": "x.csv"}, "npy"), ({"set": "lld420"}, "too short")],
)
def test_bad_requests_name_the_cause(tone, options, problem):
    with pytest.raises(DemeanorError, match=problem):
        features(tone(0.5), **options)
