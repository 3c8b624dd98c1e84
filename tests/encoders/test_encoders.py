from dataclasses import replace

import media
import numpy as np
import pytest
from studies import subject

from demeanor.core.spans import Spans
from demeanor.core.subject import Subject
from demeanor.core.turns import Turn, Turns
from demeanor.encoders.encoder import ENCODERS, find_encoders
from demeanor.encoders.speech import Speech
from demeanor.encoders.turn_taking import turn_taking

SAMPLES = media.speech(12)
SPANS = Spans([(1, 4.5), (6, 11)])


# The channel is the whole recording's, whoever speaks.
OF_A_SPEAKER = [name for name in ENCODERS if name != "channel"]


@pytest.mark.parametrize("name", [name for name in OF_A_SPEAKER if not ENCODERS[name].reads_words])
def test_an_encoder_never_hears_the_other_speakers(name):
    (encoder,) = find_encoders([name])
    changed = np.where(SPANS.contains(np.arange(len(SAMPLES)) / 16_000), SAMPLES, 0.5).astype(np.float32)
    frames, same = (encoder(Speech(each, SPANS, others=~SPANS)) for each in (SAMPLES, changed))
    np.testing.assert_array_equal(same.values, frames.values)
    assert frames.values.shape == (len(frames.start), len(frames.columns))
    assert len(frames) and frames.start[0] >= 1 and frames.end[-1] <= 11
    assert SPANS.contains(frames.start).all() and np.isfinite(frames.values).all()


@pytest.mark.parametrize("name", OF_A_SPEAKER)
@pytest.mark.parametrize("spans", [Spans(), Spans([(1, 1.01)])])
def test_no_speech_gives_no_rows(name, spans):
    assert len(find_encoders([name])[0](Speech(SAMPLES, spans, others=~spans))) == 0


def test_turn_taking_worked_out_by_hand():
    turns = Turns(
        [Turn(0, 10, "B"), Turn(4, 4.5, "A"), Turn(11, 20, "A"), Turn(21, 30, "B"), Turn(28, 38.5, "A")]
    )
    made = subject(np.zeros((59, 1))).conversation
    talk = turn_taking(Subject(replace(made, turns=turns), "A"))
    assert talk.talk_share == pytest.approx(20 / 39)
    assert talk.overlap_share == pytest.approx(2.5 / 20)
    # The "mhm" at 4 s is neither a reply nor an interruption. The replies come 1 s late and 2 s early.
    assert (talk.interruptions_per_minute, talk.response_latency_seconds) == (1, -0.5)
