from pathlib import Path

import numpy as np
import pytest
from feature_peers import from_opensmile, from_praat

from demeanor.acoustics import lld420 as module
from demeanor.acoustics.lld420 import descriptors, lld420
from demeanor.core.errors import DemeanorError
from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples


@pytest.fixture(scope="module")
def speech():
    return read_samples(Path(__file__).with_name("kaldi_reference.wav"))


def by_name(frames):
    return dict(zip(frames.columns, frames.values.T, strict=True))


def test_spectral_descriptors_match_opensmile(speech):
    ours = by_name(descriptors(speech))
    for name, theirs in from_opensmile(speech).items():
        mine = ours[name][: len(theirs)]
        assert np.corrcoef(mine, theirs)[0, 1] > (0.93 if name.startswith("lsf") else 0.995), name
        assert np.median(abs(mine - theirs)) < 0.15 * theirs.std(), name


def test_pitch_and_loudness_match_praat(speech):
    frames = descriptors(speech)
    ours, theirs = by_name(frames), from_praat(speech, frames.centres)
    voiced, they_voiced = ours["f0"] > 0, theirs["f0"] > 0
    assert np.mean(voiced == they_voiced) > 0.8
    assert np.mean(abs(ours["f0"] / theirs["f0"] - 1)[voiced & they_voiced] < 0.05) > 0.9
    assert np.corrcoef(ours["loudness"], theirs["loudness"])[0, 1] > 0.99


@pytest.mark.parametrize(("jitter", "shimmer"), [(0, 0), (0.02, 0), (0, 0.1)])
def test_planted_jitter_and_shimmer_are_recovered(jitter, shimmer):
    alternating = np.resize([0.5, -0.5], 150)
    marks = np.cumsum(106.3 * (1 + jitter * alternating))
    offsets = np.arange(RATE)[:, None] - marks
    pulses = np.exp(-((offsets / 8) ** 2)) * np.cos(offsets / 5)
    ours = by_name(descriptors(pulses @ (0.3 * (1 + shimmer * alternating)))[10:-10])
    np.testing.assert_allclose(ours["f0"], RATE / 106.3, rtol=0.02)
    np.testing.assert_allclose(ours["jitter"], jitter, atol=0.001)
    np.testing.assert_allclose(ours["shimmer"], shimmer, atol=0.005)


def test_noise_is_unvoiced():
    assert np.mean(by_name(descriptors(np.random.default_rng(0).normal(0, 0.1, RATE)))["f0"] > 0) < 0.03


def test_deltas_are_least_squares_slopes(speech):
    values = descriptors(speech).values
    slopes = np.polyfit(np.arange(5), values[98:103, :35], 1)[0]
    np.testing.assert_allclose(values[100, 35:], slopes, atol=1e-4)


def test_functionals_match_numpy_across_block_borders(speech, monkeypatch):
    values = descriptors(speech).values.astype(float)
    monkeypatch.setattr(module, "_BLOCK_SECONDS", 2)
    rows = lld420(speech, window_seconds=2).values
    for second in range(3):
        window = values[100 * second : 100 * second + 200]
        low, median, high = np.percentile(window, [1, 50, 99], axis=0)
        expected = np.column_stack([low, high, high - low, window.mean(0), median, window.std(0)])
        np.testing.assert_allclose(rows[second], expected.ravel(), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    ("seconds", "ends"), [(0, []), (0.9, []), (1, [1]), (3.5, [3.5]), (5.9, [5]), (7, [5, 6, 7])]
)
def test_rows_open_each_second_and_silence_is_finite(seconds, ends):
    frames = lld420(np.zeros(round(seconds * RATE), np.float32))
    assert frames.values.shape == (len(ends), 420)
    assert (frames.start.tolist(), frames.end.tolist()) == (list(range(len(ends))), ends)
    assert np.isfinite(frames.values).all()


@pytest.mark.parametrize("seconds", [0, 2.5])
def test_a_window_is_whole_seconds(speech, seconds):
    with pytest.raises(DemeanorError, match="whole number"):
        lld420(speech, window_seconds=seconds)
