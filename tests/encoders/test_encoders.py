import media
import numpy as np
import pytest
from studies import subject

from demeanor.core.spans import Spans
from demeanor.core.subject import Subject
from demeanor.core.turns import Turn, Turns
from demeanor.encoders import tone
from demeanor.encoders.encoder import ENCODERS, find_encoders
from demeanor.encoders.speech import Speech
from demeanor.encoders.turn_taking import turn_taking

SAMPLES = media.speech(12)
SPANS = Spans([(1, 4.5), (6, 11)])


@pytest.mark.parametrize("name", [name for name in ENCODERS if not ENCODERS[name].reads_words])
def test_an_encoder_hears_only_the_speakers_own_speech(name):
    (encoder,) = find_encoders([name])
    others = np.where(SPANS.contains(np.arange(len(SAMPLES)) / 16_000), SAMPLES, 0.5).astype(np.float32)
    frames = encoder(Speech(SAMPLES, SPANS))
    np.testing.assert_array_equal(encoder(Speech(others, SPANS)).values, frames.values)
    assert frames.values.shape == (len(frames.start), len(frames.columns))
    assert frames.start[0] == 1 and 9.5 < frames.end[-1] <= 11
    assert SPANS.contains(frames.start).all() and np.isfinite(frames.values).all()


@pytest.mark.parametrize("name", ENCODERS)
@pytest.mark.parametrize("spans", [[], [(1, 1.01)]])
def test_no_speech_gives_no_rows(name, spans):
    assert len(find_encoders([name])[0](Speech(SAMPLES, Spans(spans)))) == 0


@pytest.mark.parametrize("gain", [0.1, 10])
def test_gain_does_not_change_the_tone(gain):
    (encoder,) = find_encoders(["tone"])
    plain, scaled = (tone.overall(encoder(Speech(SAMPLES * each, SPANS))) for each in (1, gain))
    np.testing.assert_allclose(scaled, plain, atol=2e-3)


def test_turn_taking_worked_out_by_hand():
    turns = Turns(
        [Turn(0, 10, "B"), Turn(4, 4.5, "A"), Turn(11, 20, "A"), Turn(21, 30, "B"), Turn(28, 38.5, "A")]
    )
    made = subject(np.zeros((59, 1))).conversation
    talk = turn_taking(Subject(type(made)(**vars(made) | {"turns": turns}), "A"))
    assert talk.talk_share == pytest.approx(20 / 39)
    assert talk.overlap_share == pytest.approx(2.5 / 20)
    # The "mhm" at 4 s is neither a reply nor an interruption. The replies come 1 s late and 2 s early.
    assert (talk.interruptions_per_minute, talk.response_latency_seconds) == (1, -0.5)


def test_a_second_leans_on_its_neighbours_but_a_change_still_shows():
    def loud_is_angry(mel):
        by_token = mel[0].reshape(-1, 8 * 80).std(axis=1, keepdims=True) > 0.15
        return [4 * np.eye(7)[np.where(by_token[:, 0], 0, 6)], by_token]

    seconds = np.arange(120 * 16_000) / 16_000
    hiss = np.random.default_rng(0).normal(size=len(seconds))
    sound = np.where((seconds >= 60) & (seconds < 69), np.sin(2000 * seconds), hiss).astype(np.float32)
    frames = tone.tone(Speech(sound, Spans([(0, 120)])), loud_is_angry)
    anger = frames.values[:, 0]
    assert anger[0] < anger[55] < anger[59] < anger[64]
    assert (frames.values[61:68, tone.PROBABILITIES].argmax(axis=1) == 0).all()
