from pathlib import Path

import numpy as np
import pytest

from demeanor.acoustics import pitch
from demeanor.acoustics.kaldi84 import centre, kaldi84, uncentred
from demeanor.core.errors import RecordingError
from demeanor.io.audio import read_samples

REFERENCE = Path(__file__).with_name("kaldi_reference")


@pytest.fixture(scope="module")
def speech():
    return read_samples(REFERENCE.with_suffix(".wav"))


def test_matches_real_kaldi(speech):
    ours, theirs = kaldi84(speech).values, np.load(REFERENCE.with_suffix(".npy"))
    assert ours.dtype == np.float32
    np.testing.assert_allclose(ours[:, 3:], theirs[:, 3:], atol=1e-2)
    for column in range(3):
        assert np.corrcoef(ours[:, column], theirs[:, column])[0, 1] > 0.98
        assert np.median(abs(ours[:, column] - theirs[:, column])) < 1e-3


def test_block_borders_leave_no_trace(speech, monkeypatch):
    long = np.tile(speech, 3)
    whole = kaldi84(long).values
    monkeypatch.setattr(pitch, "_BLOCK_FRAMES", 333)
    np.testing.assert_allclose(kaldi84(long).values, whole, atol=1e-4)
    # The sound repeats every 500 frames, and the third time crosses a border between blocks of spectra.
    np.testing.assert_allclose(whole[1000:, 3:], whole[:498, 3:], atol=1e-3)


@pytest.mark.parametrize(
    ("n_samples", "n_frames"), [(0, 0), (399, 0), (400, 1), (559, 1), (560, 2), (2960, 17)]
)
def test_only_whole_windows_give_rows_and_silence_is_finite(n_samples, n_frames):
    frames = kaldi84(np.zeros(n_samples, np.float32))
    assert frames.values.shape == (n_frames, 84)
    assert np.isfinite(frames.values).all()
    np.testing.assert_allclose(frames.centres, 0.0125 + 0.01 * np.arange(n_frames))


def test_pooled_means_keep_the_difference_between_clips(speech):
    clips = [uncentred(speech), uncentred(speech * 2), uncentred(speech[:10])]
    pitch_columns = clips[0].values[:, :3].copy()
    centre(clips)
    np.testing.assert_allclose([clip.values[:, 3].mean() for clip in clips[:2]], np.log([0.5, 2]), atol=1e-4)
    np.testing.assert_array_equal(clips[0].values[:, :3], pitch_columns)


def test_any_float_array_is_a_signal(speech):
    strided = np.column_stack([speech, speech]).astype(float)[:, 0]
    np.testing.assert_array_equal(kaldi84(strided).values, kaldi84(speech).values)


def test_samples_that_are_not_numbers_are_refused():
    with pytest.raises(RecordingError, match="not finite"):
        kaldi84(np.full(1000, np.nan, np.float32))
