import csv

import numpy as np
import pytest
import torch
from media import write
from scipy.signal import sawtooth
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from demeanor.acoustics.logmel import log_mel
from demeanor.core.schedule import Schedule
from demeanor.core.signal import RATE
from demeanor.io.networks import Network
from demeanor.speakers.voiceprint import SIZE
from demeanor.training import voiceprint, voices

PITCHES = (90, 150, 250, 410)


def buzz(pitch, rng, *, angry):
    """A synthetic voice, which trembles when it is angry."""
    times = np.arange(RATE) / RATE
    tremor = 1 + angry * np.sin(2 * np.pi * 6 * times + rng.uniform(0, 6))
    return (0.1 * sawtooth(2 * np.pi * pitch * times) * tremor + rng.normal(0, 1e-3, RATE)).astype(np.float32)


def test_the_documented_command_learns_voices_and_arousal(tmp_path, monkeypatch):
    monkeypatch.setattr(voices, "_HELD_OUT", {"crema-d": 0})
    monkeypatch.setattr(voiceprint, "_STEPS_AN_EPOCH", 12)
    rng, folder = np.random.default_rng(0), tmp_path / "crema-d"
    folder.mkdir()
    rows = [(f"{pitch}-{mood}.wav", pitch, mood) for pitch in PITCHES for mood in ("neutral", "anger")]
    for file, pitch, mood in rows:
        write(folder / file, buzz(pitch, rng, angry=mood == "anger"))
    with (folder / "clips.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("file", "speaker", "emotion"), *rows])

    voiceprint.main(tmp_path, tmp_path / "new.onnx", Schedule(epochs=3, rate=2e-3, batch=8))

    network = Network((tmp_path / "new.onnx").read_bytes())
    heard = [network(log_mel(buzz(pitch, rng, angry=mood == "anger"))[None]) for _, pitch, mood in rows]
    prints, arousal = (np.concatenate(output) for output in zip(*heard, strict=True))
    assert prints.shape == (8, SIZE)
    assert (prints[::2] @ prints[1::2].T).argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert arousal[1::2].mean() > arousal[::2].mean() + 0.3


def test_the_arousal_head_is_a_ridge_regression():
    pooled = torch.tensor(np.random.default_rng(0).normal(3, [0.1, 1, 5], (400, 3)), dtype=torch.float32)
    angry, head = (pooled[:, 0] > 3).numpy(), torch.nn.Linear(3, 1)
    voiceprint.fit_arousal(head, pooled, np.where(angry, "anger", "").tolist())
    expected = make_pipeline(StandardScaler(), Ridge(0.1 * 400)).fit(pooled, angry).predict(pooled)
    assert head(pooled).detach().numpy().ravel() == pytest.approx(expected, abs=2e-3)
