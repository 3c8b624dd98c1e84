import shutil
from pathlib import Path

import media
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demeanor.core.emotions import EMOTIONS
from demeanor.core.frames import Frames
from demeanor.core.signal import RATE, Joined
from demeanor.core.spans import Spans
from demeanor.encoders import tone
from demeanor.encoders.encoder import find_encoders
from demeanor.encoders.speech import Speech
from demeanor.io.audio import read_samples
from demeanor.speakers.activity import detect_activity
from demeanor.speakers.clip import without_pauses

TONE, PROSODY = find_encoders(["tone", "prosody"])
RELEASED_NETWORK = Path(__file__).parents[1] / "commands/stored_models/1-voice/network-5b53ab963b7c50fd.onnx"


@pytest.mark.parametrize("gain", [0.1, 10])
def test_gain_does_not_change_the_tone(gain):
    plain, scaled = (
        tone.overall(TONE(Speech(media.speech(12) * each, Spans([(1, 11)])))) for each in (1, gain)
    )
    np.testing.assert_allclose(scaled, plain, atol=5e-3)


@pytest.mark.parametrize(("lead", "shown"), [(-0.2, "neutral"), (1, "anger")])
def test_a_second_in_calm_talk_shows_only_if_it_is_clear(lead, shown):
    logits = np.tile(2.0 * np.eye(7)[tone.NEUTRAL], (120, 1))
    logits[60, 0] = 2 + lead
    rows = Frames(logits, np.arange(120.0), np.arange(120.0) + 1, EMOTIONS)
    showing = tone.standing_out(tone.probabilities(tone.logits_in_context(rows)))
    assert [EMOTIONS[each] for each in showing[59:62]] == ["neutral", shown, "neutral"]


def test_an_emotion_that_barely_leads_does_not_stand_out():
    probabilities = tone.probabilities(np.array([[0, 0, 0, 0, 2.2, 0, 2], [0, 0, 0, 0, 3, 0, 2]]))
    assert [EMOTIONS[each] for each in tone.standing_out(probabilities)] == ["neutral", "sadness"]


@given(st.permutations(range(7)), st.floats(0.05, 2))
def test_probabilities_keep_the_order_of_the_logits(order, scale):
    assert tone.probabilities(scale * np.array([order])).argsort().argsort().tolist() == [order]


def test_weights_from_the_release_run_under_its_code(tmp_path):
    shutil.copy(RELEASED_NETWORK, tmp_path / "tone.onnx")
    old, prosody = find_encoders(["tone", "prosody"], [tmp_path])
    assert (old.version, old.network.graph, prosody) == (1, RELEASED_NETWORK.read_bytes(), PROSODY)
    assert old(Speech(media.speech(), Spans([(1, 5)]))).values[:, :7].sum() == pytest.approx(4, abs=0.01)


def test_an_unseen_call_is_calm_until_someone_shouts(shared):
    call = read_samples(shared / "data/spokenwoz/SNG0072.flac")
    talk = Joined(call, detect_activity(call).speech)[: 40 * RATE]
    shout = without_pauses(read_samples(next((shared / "data/emodb/audio").glob("*W*"))))[: 2 * RATE]
    talk[20 * RATE :][: len(shout)] = shout * 2 * talk.std() / shout.std()
    probabilities = TONE(Speech(talk, Spans([(0, 40)]))).values[:, tone.PROBABILITIES]
    assert EMOTIONS[tone.standing_out(probabilities)[20]] == "anger"
    assert np.delete(probabilities, [20, 21], axis=0)[:, tone.NEUTRAL].mean() > 0.6
