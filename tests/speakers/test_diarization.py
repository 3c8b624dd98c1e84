import numpy as np
import pytest
from media import speech

from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.io.audio import read_samples
from demeanor.speakers.activity import detect_activity
from demeanor.speakers.clustering import cluster
from demeanor.speakers.diarization import diarize
from demeanor.speakers.fragments import Fragments
from demeanor.speakers.segmentation import SEGMENTATION
from demeanor.speakers.voiceprint import SIZE, unit, voiceprint
from demeanor.training.voices import list_voices


def fragments(people, *, mood=0.0):
    """Two seconds each, one to a window. Every other fragment is in a second mood."""
    rng = np.random.default_rng(0)
    axes, places = np.eye(SIZE), np.arange(len(people))
    prints = axes[people] + mood * axes[-1] * (places % 2)[:, None] + rng.normal(0, 0.06, (len(people), SIZE))
    return Fragments(10.0 * places, 10.0 * places + 2, 3 * places, np.full(len(people), 2.0), unit(prints))


@pytest.mark.parametrize("n_people", [1, 2, 3, 4, 6])
@pytest.mark.parametrize("n_fragments", [60, 3000])
def test_people_are_counted_whatever_their_mood_and_however_long_they_talk(n_people, n_fragments):
    people = np.random.default_rng(1).integers(n_people, size=n_fragments)
    labels = cluster(fragments(people, mood=0.5), None)
    assert len(set(labels)) == len(set(zip(labels, people, strict=True))) == n_people


def test_a_count_caps_the_speakers_but_does_not_split_a_person():
    assert len(set(cluster(fragments(np.arange(60) % 3), 2))) == 2
    assert len(set(cluster(fragments(np.arange(400) % 2), 4))) == 2


def test_speech_heard_only_over_someone_is_not_theirs():
    found = fragments([0, 1] * 10 + [0])
    found.start[-1], found.end[-1], found.track[-1] = 190.5, 191, found.track[-2] + 1
    found.alone[-1], found.prints[-1] = 0, 0
    labels = cluster(found, None)
    assert labels[-1] == labels[0] != labels[-2]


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
