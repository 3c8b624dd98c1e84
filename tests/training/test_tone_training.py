import media
import numpy as np
import pytest
import torch

from demeanor.core.schedule import Schedule
from demeanor.encoders.encoder import find_encoders
from demeanor.encoders.tone import FLOOR, TOKEN, spectrum
from demeanor.research.emotions.targets import count_syllables
from demeanor.training.bank import Bank
from demeanor.training.channels import Channels
from demeanor.training.export import read_weights
from demeanor.training.loop import tensor
from demeanor.training.mels import log_mels
from demeanor.training.tone.distillation import distil, fit_teacher
from demeanor.training.tone.examples import Examples
from demeanor.training.tone.head import refit_heads
from demeanor.training.tone.mixing import Mixture
from demeanor.training.tone.networks import EmotionNetwork, ToneNetwork
from demeanor.training.whisper_networks import Trunk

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
    logits, *_ = ToneNetwork.from_exported(read_weights(shipped)).eval()(torch.tensor(mel))
    np.testing.assert_allclose(logits.detach().mean(dim=0), shipped(mel)[0].mean(axis=0), atol=0.05)


def test_a_mixtures_segments_are_those_of_its_sound():
    mixture = Mixture.draw(np.arange(30) % 2 == 0, 20, np.random.default_rng(0))
    # Each clip is a constant, positive only if it is no host.
    levels = np.where(np.arange(30) % 2, 1 + np.arange(30), 0)
    sound = mixture.sound(tensor(levels)[:, None].repeat(1, 20 * TOKEN))[:, ::TOKEN, None]
    means, sources = mixture.segments(sound)
    assert len(sources) > 30 and (sound[1::2, :, 0] == tensor(levels[1::2])[:, None]).all()
    gains = means.flatten().cpu().numpy()[levels[sources] > 0] / levels[sources][levels[sources] > 0]
    assert (gains > 0.7).all() and (gains < 4).all() and not means[levels[sources] == 0].any()


def test_a_student_learns_emotions_from_its_teacher_and_then_arousal():
    """Low tones stand for neutral and high ones for anger. The student is shown no labels."""
    torch.manual_seed(0)
    is_angry = np.arange(32) % 2
    bank = Bank(sine(300 + 1700 * angry, 8 * TOKEN) for angry in is_angry)
    labelled = Examples(bank, np.eye(7)[np.where(is_angry, 0, 6)], np.full(32, 4.0))
    teacher = EmotionNetwork(Trunk(128, 1), read=(0,))
    student = ToneNetwork(Trunk(64, 2, merged=2, halved_after=0), read=(0, 1))
    schedule = Schedule(epochs=3, rate=1e-3, batch=32)
    fit_teacher(teacher, labelled, schedule, None)
    distil(student, teacher, Examples(bank, 0 * labelled.targets, labelled.draws), schedule, None)

    mels = tensor([spectrum(sine(hertz, 8 * TOKEN)) for hertz in (300, 2000)])
    # So few steps leave the head's running statistics behind, and a batch has its own.
    logits, _ = student.train().hear(mels)
    assert logits[0, 6] > logits[0, 0] and logits[1, 0] > logits[1, 6]
    refit_heads(
        student,
        labelled,
        1,
        weights=np.ones(32),
        aroused=1.0 * is_angry,
        rates=np.r_[2.0, 6.0, 2.0, 6.0, [np.nan] * 28],
    )
    heard = zip(*(student(mel[None]) for mel in mels), strict=True)
    logits, _, prosody = (torch.stack(each).detach().mean(dim=1).cpu() for each in heard)
    assert logits.argmax(dim=1).tolist() == [6, 0]
    np.testing.assert_allclose(prosody[:, 0].sigmoid(), [0.1, 0.9], atol=0.15)
    np.testing.assert_allclose(prosody[:, 1], [2, 6], atol=1.2)


@pytest.mark.parametrize(("text", "count"), [("He hoped the little horses waited.", 9), ("Моя семья", 4)])
def test_syllables_are_counted_from_spelling(text, count):
    assert count_syllables(text) == count
