import numpy as np
import pytest
from media import speech
from scipy.signal import butter, istft, sosfilt, stft

from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.io.audio import read_samples
from demeanor.speakers.activity import detect_activity

RNG = np.random.default_rng(0)


def in_quiet(sound):
    """From 1 s on, 40 dB above a hiss."""
    padded = np.pad(sound / sound.std(), RATE)
    return (0.05 * padded + 0.0005 * RNG.standard_normal(len(padded))).astype(np.float32)


def dull(sound):
    return sosfilt(butter(3, 200, fs=RATE, output="sos"), sound)


def test_a_rumble_is_not_speech_but_a_hummed_note_as_dull_is():
    pulses = 1.0 * (np.arange(2 * RATE) % 125 == 0)
    assert detect_activity(in_quiet(dull(RNG.standard_normal(2 * RATE)))).speech.seconds == 0
    hummed = detect_activity(in_quiet(dull(pulses - pulses.mean()))).speech
    np.testing.assert_allclose(hummed.pairs, [[1, 3]], atol=0.15)


def test_a_whisper_is_speech():
    # Frames shorter than a pitch period, with random phases, keep the vowels and lose the pitch.
    spectra = np.abs(stft(speech(5), nperseg=64)[2])
    whisper = istft(spectra * np.exp(2j * np.pi * RNG.random(spectra.shape)))[1]
    spoken = detect_activity(in_quiet(speech(5))).speech
    assert (detect_activity(in_quiet(whisper)).speech & spoken).seconds > 0.9 * spoken.seconds > 2


@pytest.mark.parametrize("snr_db", [3, 8, 20])
def test_the_ratio_to_added_noise_is_recovered(snr_db):
    voice = 0.1 * (np.arange(2 * RATE) % 100 < 10)
    sound = np.pad(voice - voice.mean(), 2 * RATE) + RNG.normal(
        0, voice.std() / 10 ** (snr_db / 20), 6 * RATE
    )
    activity = detect_activity(sound.astype(np.float32))
    assert activity.snr_db(activity.speech) == pytest.approx(snr_db, abs=1.5)


def test_rustling_in_a_real_meeting_is_mostly_left_out(shared):
    found = detect_activity(read_samples(shared / "data/ami/trn02.flac")).speech
    assert found.seconds < 8
    assert (found & Spans([(20.7, 21.3)])).seconds > 0.5


def test_short_sad_clips_are_kept(shared):
    for path in sorted((shared / "data/crema-d/audio").glob("*_IEO_SAD_LO.opus"))[:30]:
        assert detect_activity(read_samples(path)).speech.seconds > 0.4, path.name
