"""Training ER and EC, on made-up sound and features."""

import numpy as np
import torch

from demeanor.core.schedule import Schedule
from demeanor.core.signal import RATE
from demeanor.encoders import paper
from demeanor.training.emotion_classifiers import _fit_head
from demeanor.training.emotion_regression import fit_to_teacher
from demeanor.training.paper_networks import EmotionRegression
from demeanor.training.passages import passages, stacked_on_disk


def test_a_passage_is_one_speakers_and_knows_the_clip_of_each_second():
    hertz = np.array([200, 400, 800, 1600])
    clips = [np.sin(2 * np.pi * each * np.arange(3 * RATE, dtype=np.float32) / RATE) for each in hertz]
    cut = passages(clips, ["a", "a", "b", "b"], [""] * 4, seconds=4)
    clean, altered, sources = stacked_on_disk((each.clean, each.altered, each.clips) for each in cut)
    middles = clean.reshape(-1, RATE)[:, 7600:8400]
    heard = np.abs(np.fft.rfft(middles)).argmax(axis=1) * 20
    np.testing.assert_allclose(heard, hertz[sources.ravel()], rtol=0.2)
    assert not np.ptp(sources // 2, axis=1).any() and len(np.unique(sources)) == 4
    assert np.ptp(altered.std(axis=1) / clean.std(axis=1)) > 1


def test_er_keeps_what_the_teacher_hears_and_ends_in_the_papers_form():
    rng = np.random.default_rng(0)
    manners = rng.normal(size=(60, 1, 2))
    features = rng.normal(size=(60, 200, 84)) + 0.15 * manners @ rng.normal(size=(2, 84))
    unlabelled, held_out = np.full((60, 2, 6), np.nan), np.arange(60) >= 40

    for manner in manners.T[:, 0]:
        states = manner[:, None, None].repeat(2, axis=1)
        network = fit_to_teacher(features, unlabelled, states, held_out, Schedule(10, 3e-3, 8), None)
        assert network.state_dict().keys() == EmotionRegression(torch.ones(84)).state_dict().keys()
        rows = network.layers(torch.tensor(features).float().transpose(1, 2))[3].mean(dim=2).detach().numpy()
        leading = np.linalg.svd(rows - rows.mean(axis=0))[0][:, 0]
        assert abs(np.corrcoef(leading[held_out], manner[held_out])[0, 1]) > 0.9


def test_ec_keeps_the_epoch_with_the_best_weighted_accuracy_and_not_the_last():
    """The held-out clips contradict the others, so the more that a head learns, the worse it does on them."""
    rng = np.random.default_rng(0)
    present, held_out = np.arange(400) % 2.0, np.arange(400) >= 300
    hidden = torch.tensor(rng.normal(size=(400, 128)) + 0.5 * (present != held_out)[:, None] - 0.25).float()
    fits = [_fit_head(hidden, np.arange(400), present, held_out, Schedule(n, 1e-4, 32, 0)) for n in (1, 30)]
    assert fits[1][0] <= fits[0][0] < 0.8


def test_a_clip_takes_the_majority_of_its_seconds_and_their_mean_in_a_tie():
    chances, clips = np.array([0.6, 0.6, 0, 0.9, 0.4, 0.6, 0.1]), np.array([0, 0, 0, 1, 1, 2, 2])
    assert paper.majority(chances, clips).tolist() == [1, 1, 0]
