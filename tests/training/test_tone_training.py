import media
import numpy as np
import pytest
import torch

from demeanor.encoders.encoder import find_encoders
from demeanor.encoders.tone import FLOOR, TOKEN, spectrum
from demeanor.training.bank import Bank
from demeanor.training.channels import Channels
from demeanor.training.export import read_weights
from demeanor.training.loop import tensor
from demeanor.training.mels import log_mels
from demeanor.training.tone.networks import ToneNetwork

SPEECH = media.speech(4)[: 40 * TOKEN]


def sine(hertz, length):
    return np.sin(2 * np.pi * hertz * np.arange(length) / 16_000).astype(np.float32)


def test_training_hears_the_same_spectrum_as_analyze():
    np.testing.assert_allclose(log_mels(tensor([SPEECH]), floor=FLOOR)[0].cpu(), spectrum(SPEECH), atol=2e-3)


def test_a_cut_comes_from_its_own_clip_at_its_own_speed():
    bank = Bank([sine(200, 40_000), 0.01 * sine(1000, 1600)])
    cuts = bank.cut(np.array([0, 1, 1]), 16_000, np.array([1.2, 1, 0.8]), np.random.default_rng(0)).cpu()
    assert np.abs(np.fft.rfft(cuts)).argmax(axis=1).tolist() == [240, 1000, 800]
    assert cuts.std(dim=1).tolist() == pytest.approx([1, 1, 1], abs=0.02)


def test_channels_leave_a_fifth_clean_and_the_rest_recognisable():
    torch.manual_seed(0)
    clean = tensor([sine(700, 4000)] * 200)
    heard = Channels(echoing=0.5, telephones=0.2, colour_db=3, worst_snr_db=4)(clean)
    assert 25 < (heard == clean).all(dim=1).sum() < 55
    assert (torch.fft.rfft(heard).abs().argmax(dim=1) == 175).all()


def test_training_goes_on_from_the_very_network_that_ships():
    shipped, mel = find_encoders(["tone"])[0].network, spectrum(SPEECH)[None]
    logits, _ = ToneNetwork.from_exported(read_weights(shipped)).eval()(torch.tensor(mel))
    np.testing.assert_allclose(logits.detach().mean(dim=0), shipped(mel)[0].mean(axis=0), atol=0.05)
