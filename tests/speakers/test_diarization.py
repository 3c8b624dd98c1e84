import numpy as np
import pytest
from media import speech

from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.io.audio import read_samples
from demeanor.io.networks import Network
from demeanor.speakers.activity import detect_activity
from demeanor.speakers.clustering import find_voices
from demeanor.speakers.diarization import diarize
from demeanor.speakers.filterbank import Filterbank
from demeanor.speakers.fragments import Fragments
from demeanor.speakers.placement import place
from demeanor.speakers.segmentation import HOP, SEGMENTATION, segment
from demeanor.speakers.voiceprint import SIZE, unit, voiceprint
from demeanor.training.voices import list_voices

AXES = np.eye(SIZE)


def fragments(means, *, pause=1.0):
    """Two seconds each, around the given voiceprints, and each in a window of its own."""
    places = np.arange(len(means))
    prints = unit(means + np.random.default_rng(0).normal(0, 0.06, means.shape))
    start = (2 + pause) * places
    return Fragments(start, start + 2, np.column_stack([3 * places] * 2), prints)


def speakers(found, count=None):
    return place(found, find_voices(found, count))


@pytest.mark.parametrize("n_people", [1, 2, 3, 4, 6])
@pytest.mark.parametrize("n_fragments", [60, 3000])
def test_people_are_counted_whatever_their_mood_and_however_long_they_talk(n_people, n_fragments):
    rng = np.random.default_rng(1)
    people, moods = rng.integers(n_people, size=n_fragments), rng.uniform(-0.5, 0.5, (n_fragments, 1))
    labels = speakers(fragments(AXES[people] + moods * AXES[-1])).argmax(axis=1)
    assert len(set(labels)) == len(set(zip(labels, people, strict=True))) == n_people


def test_two_close_voices_are_two_people_if_they_take_turns_and_a_change_of_mood_if_not():
    close = np.array([AXES[0] + 0.36 * AXES[1], AXES[0] - 0.36 * AXES[1]])
    assert len(find_voices(fragments(close[np.arange(200) % 2]), None)) == 2
    assert len(find_voices(fragments(close[np.arange(200) // 100]), None)) == 1


def test_a_partner_who_says_a_twentieth_is_found():
    people = (np.arange(2000) % 20 == 7).astype(int)
    labels = speakers(fragments(AXES[people] + AXES[-1] * 0.7)).argmax(axis=1)
    assert len(set(labels)) == len(set(zip(labels, people, strict=True))) == 2


def test_a_rare_sound_is_not_a_third_speaker():
    means = AXES[np.arange(600) % 2]
    means[::26] += 2.5 * AXES[2]
    assert len(find_voices(fragments(means), None)) == 2


def test_brief_noises_are_not_a_speaker():
    knocks = np.arange(100) % 3 == 0
    found = fragments(AXES[knocks.astype(int)])
    found.end[knocks] -= 1.6
    assert len(find_voices(found, None)) == 1


@pytest.mark.parametrize(("heard", "n_people"), [(AXES[1], 2), (AXES[0], 1)])
def test_much_overlap_means_two_people_unless_it_is_one_voice_and_its_echo(heard, n_people):
    found = fragments(AXES[np.zeros(20, int)])
    found.prints[::4] = heard
    found.tracks[::4, 1] += 1
    assert len(find_voices(found, None)) == n_people


def test_a_count_caps_the_speakers_but_does_not_split_a_person():
    assert len(find_voices(fragments(AXES[np.arange(60) % 3]), 2)) == 2
    assert len(find_voices(fragments(AXES[np.arange(400) % 2]), 4)) == 2


def test_a_doubtful_fragment_stays_with_the_turn_around_it():
    people = np.arange(60) // 10 % 2
    found = fragments(AXES[people], pause=0)
    found.prints[15] = unit(AXES[0] + 0.97 * AXES[1])
    np.testing.assert_array_equal(place(found, AXES[:2]).argmax(axis=1), people)


@pytest.mark.parametrize(
    ("heard", "expected"),
    [(AXES[0] + AXES[2], [1, 0, 1]), (0 * AXES[0], [0, 1, 1]), (AXES[1], [0, 1, 0])],
    ids=["between two voices", "too brief to tell", "one voice and its echo"],
)
def test_overlap_goes_to_two_people_unless_it_sounds_like_one(heard, expected):
    found = fragments(AXES[np.arange(31) % 3])
    found.prints[-1] = unit(heard)
    if heard.any():
        found.tracks[-1, 1] += 1
    else:
        found.tracks[-1] = found.tracks[-3:-1, 0]
    assert place(found, AXES[:3])[-1].tolist() == expected


@pytest.mark.parametrize("n_samples", [271, 1600, 40_007])
def test_the_filterbank_equals_a_convolution(n_samples):
    rng = np.random.default_rng(0)
    filters, samples = rng.normal(size=(4, 251)), rng.normal(size=n_samples)
    steps = np.abs([np.correlate(samples, taps)[::10] for taps in filters])
    expected = steps[:, : steps.shape[1] // 3 * 3].reshape(4, -1, 3).max(axis=2)
    np.testing.assert_allclose(Filterbank(filters).peaks(samples), expected, atol=1e-9)


def test_the_segmentation_agrees_with_the_published_network(shared, downloaded):
    downloaded(SEGMENTATION)
    samples = read_samples(shared / "data/ami/dev00.flac")[: 10 * RATE]
    published = Network(SEGMENTATION.path().read_bytes())((samples / samples.std())[None, None])[0][0]
    ours = np.concatenate(list(segment(samples))).any(axis=1)
    assert len(ours) == len(samples) // HOP
    # A published frame sees 991 samples, and the next starts 270 later.
    nearest = np.round(((np.arange(len(ours)) + 0.5) * HOP - 495) / 270).astype(int).clip(0, 588)
    assert 0.5 < ours.mean() < 0.95
    assert np.mean(ours == (published.argmax(axis=1) > 0)[nearest]) > 0.95


def test_gain_does_not_change_a_voiceprint():
    assert voiceprint(speech(2)) @ voiceprint(speech(2) / 100) == pytest.approx(1, abs=1e-4)


def test_silence_and_a_moment_of_sound_have_no_speakers(downloaded):
    downloaded(SEGMENTATION)
    for length in 100, 2 * RATE:
        assert not len(diarize(np.zeros(length, np.float32)).turns)


def test_two_unseen_readers_are_told_apart(shared, downloaded):
    downloaded(SEGMENTATION)
    readers = [voice for voice in list_voices(shared / "data", "choosing") if voice.corpus == "librispeech"]
    clips = [read_samples(readers[who].files[turn])[: 6 * RATE] for turn in (0, 1, 2) for who in (0, 2)]
    edges = np.cumsum([0, *map(len, clips)]) / RATE
    turns, spoken = diarize(np.concatenate(clips)).turns, detect_activity(np.concatenate(clips)).speech
    assert turns.speakers == ["speaker 1", "speaker 2"]
    for first, speaker in enumerate(turns.speakers):
        own = Spans(np.column_stack([edges[:-1], edges[1:]])[first::2])
        assert (turns.of(speaker) & own & spoken).seconds > 0.85 * (own & spoken).seconds
        assert (turns.of(speaker) - own).seconds < 0.05 * own.seconds


def test_no_voice_or_dialogue_is_in_two_parts(shared):
    parts = [list_voices(shared / "data", part) for part in ("training", "choosing", "reporting")]
    keys = [{voice.dialogue or voice.files[0] for voice in part} for part in parts]
    assert len(set().union(*keys)) == sum(map(len, keys))
    assert not any("emodb" in voice.corpus for voice in parts[0])
