import numpy as np
import pytest
from media import speech

from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.speakers.activity import detect_activity
from demeanor.speakers.microphones import find_microphones

# Person 0 talks from 0 s, person 1 from 6 s, person 2 from 12 s, and the first two together from 18 s.
SAID = speech(5)
PEOPLE = np.zeros((3, 24 * RATE), np.float32)
for person, start, sound in (0, 0, SAID), (1, 6, SAID), (2, 12, SAID), (0, 18, SAID), (1, 18, SAID[::-1]):
    PEOPLE[person, start * RATE :][: len(sound)] = sound


def microphones(*mixes):
    """Each mix is how much of each person a channel hears."""
    hiss = np.random.default_rng(0).normal(0, SAID.std() / 300, (len(mixes), PEOPLE.shape[1]))
    channels = np.array(mixes) @ PEOPLE[: len(mixes[0])] + hiss
    return find_microphones([detect_activity(channel.astype(np.float32)) for channel in channels])


def seconds(spans, start):
    return (spans & Spans([(start, start + 5)])).seconds


@pytest.mark.parametrize("gain", [1, 0.1, 10])
def test_bleed_goes_to_nobody_whatever_the_gain(gain):
    found = microphones([1, 0.316], [0.316 * gain, gain])
    spoken = detect_activity(SAID).speech.seconds
    assert seconds(found[0], 0) > 0.9 * spoken
    assert seconds(found[1], 6) > 0.9 * spoken
    assert seconds(found[0], 6) == seconds(found[1], 0) == 0
    assert seconds(found[0] & found[1], 18) > 1.5


@pytest.mark.parametrize(
    "mixes",
    [
        ([1, 1], [1, 1]),
        ([1, 0.75], [0.75, 1]),
        ([1, 1], [0.1, 0.1]),
        ([1, 1], [0, 0]),
        ([1, 1], [0.01, 0.01]),
    ],
    ids=["copies", "a camera", "unequal gains", "a dead channel", "a faint leak"],
)
def test_ordinary_stereo_is_not_two_microphones(mixes):
    assert microphones(*mixes) == {}


def test_three_people_are_found_beside_a_room_microphone_and_an_unused_channel():
    found = microphones([0.5, 0.5, 0.5], [1, 0.2, 0.2], [0, 0, 0], [0.6, 3, 0.6], [0.2, 0.2, 1])
    leading = {
        channel: max((0, 6, 12), key=lambda start: seconds(own, start)) for channel, own in found.items()
    }
    assert leading == {1: 0, 3: 6, 4: 12}
