"""Finding the people among made-up voiceprints."""

import re

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from demeanor.speakers import voices as model
from demeanor.speakers.diarization import speakers_of
from demeanor.speakers.fragments import Fragments
from demeanor.speakers.placement import place, settled
from demeanor.speakers.voiceprint import SIZE, unit
from demeanor.speakers.voices import Voices

AXES = np.eye(SIZE)


def fragments(means, *, pause=1.0, arousal=None, noise=0.07):
    """Two seconds each, around the given voiceprints, and each in a window of its own."""
    places = np.arange(len(means))
    prints = unit(means + np.random.default_rng(0).normal(0, noise, means.shape))
    start = (2 + pause) * places
    arousal = np.zeros(len(means)) if arousal is None else arousal
    return Fragments(start, start + 2, np.column_stack([3 * places] * 2), prints, arousal)


def labels(speakers, found):
    """The number of each fragment's speaker, or 0 for nobody."""
    heard = [speakers.turns.of(name).contains(found.start + 0.1) for name in speakers.turns.speakers]
    return np.arange(1, len(heard) + 1) @ heard


def assert_the_same_people(found, people):
    assert len(set(found)) == len(set(people)) == len(set(zip(found, people, strict=True)))


def count_of(found, count=None):
    return len(speakers_of(found, count).turns.speakers)


@pytest.mark.parametrize("n_people", [1, 2, 3, 4, 6])
@pytest.mark.parametrize("n_fragments", [60, 1500])
def test_people_are_counted_whatever_their_mood_and_however_long_they_talk(n_people, n_fragments):
    rng = np.random.default_rng(1)
    people, moods = rng.integers(n_people, size=n_fragments), rng.uniform(-0.5, 0.5, (n_fragments, 1))
    found = fragments(AXES[people] + moods * AXES[-1], arousal=rng.normal(moods[:, 0], 0.2))
    assert_the_same_people(labels(speakers_of(found, None), found), people)


@pytest.mark.parametrize(("n_people", "count"), [(1, None), (2, None), (2, 2)])
def test_moods_that_lie_further_apart_than_people_do_not_pass_for_people(n_people, count):
    people, angry = np.arange(80) % n_people, np.random.default_rng(2).integers(2, size=80)
    found = fragments(0.7 * AXES[people] + AXES[10 + angry], arousal=1.0 * angry)
    assert_the_same_people(labels(speakers_of(found, count), found), people)


def test_an_angry_person_and_a_calm_one_are_two_people_if_the_count_says_so():
    people = np.arange(60) % 2
    found = fragments(AXES[people], arousal=people * 0.7 + np.random.default_rng(3).normal(0, 0.15, 60))
    assert_the_same_people(labels(speakers_of(found, 2), found), people)


def test_a_partner_who_says_a_twentieth_is_found():
    people = (np.arange(1000) % 20 == 7).astype(int)
    found = fragments(AXES[people] + AXES[-1] * 0.7)
    for count in None, 2:
        speakers = speakers_of(found, count)
        assert_the_same_people(labels(speakers, found), people)
        assert not speakers.doubtful


def test_a_rare_sound_is_not_a_third_speaker():
    means = AXES[np.arange(600) % 2]
    means[::26] += 2.5 * AXES[2]
    assert count_of(fragments(means)) == count_of(fragments(means), 2) == 2


def test_brief_noises_are_not_a_speaker():
    knocks = np.arange(100) % 3 == 0
    found = fragments(AXES[knocks.astype(int)])
    found.end[knocks] -= 1.6
    assert count_of(found) == 1


@pytest.mark.parametrize(("heard", "n_people"), [(AXES[1], 2), (AXES[0], 1)])
def test_much_overlap_means_two_people_unless_it_is_one_voice_and_its_echo(heard, n_people):
    found = fragments(AXES[np.zeros(20, int)])
    found.prints[::4] = heard
    found.tracks[::4, 1] += 1
    assert count_of(found) == n_people


def test_a_count_does_not_split_a_person():
    speakers = speakers_of(fragments(AXES[np.arange(400) % 2]), 4)
    assert len(speakers.turns.speakers) == 2
    assert speakers.doubtful


@pytest.mark.parametrize("length", [3, 20])
@pytest.mark.parametrize("places", [[0], [50], [100], [0, 100]])
def test_a_third_voice_is_set_aside_and_reported(length, places):
    people = np.insert(np.arange(100) % 2, np.repeat(places, length), 2)
    found = fragments(AXES[people] + AXES[-1] * (people < 2)[:, None])
    speakers = speakers_of(found, 2)
    np.testing.assert_array_equal(labels(speakers, found), (people + 1) % 3)
    assert f"({3 * places[0]}.0 to " in speakers.notes[0]
    assert not speakers.doubtful
    assert count_of(found) == count_of(found, 3) == 3


def test_a_withdrawn_partner_is_kept_over_an_assistant_who_says_more():
    people = np.r_[[2] * 20, np.arange(100) % 12 == 5]
    found = fragments(AXES[people])
    np.testing.assert_array_equal(labels(speakers_of(found, 2), found), (people + 1) % 3)


@pytest.mark.parametrize(
    "people",
    [np.arange(90) % 3, np.repeat([2, 0, 1, 0], [10, 30, 8, 30])],
    ids=["three converse", "a partner speaks only once"],
)
def test_everyone_is_kept_if_it_is_unclear_who_converses(people):
    found = fragments(AXES[people])
    speakers = speakers_of(found, 2)
    assert_the_same_people(labels(speakers, found), people)
    assert speakers.doubtful
    assert "3 voices, not 2" in speakers.warnings[0][0]


def test_two_people_who_speak_one_after_the_other_are_both_kept():
    people = np.repeat([0, 1], [15, 60])
    found = fragments(AXES[people])
    speakers = speakers_of(found, 2)
    assert_the_same_people(labels(speakers, found), people)
    assert not speakers.doubtful


def test_voices_too_alike_are_doubtful_and_the_unclear_turns_are_named():
    means = AXES[-1] + 0.22 * AXES[np.arange(60) % 2]
    found = fragments(means)
    found.prints[40] = unit(means[:2].mean(axis=0))
    speakers = speakers_of(found, 2)
    named = np.reshape(re.findall(r"\d+\.\d", speakers.warnings[0][0]), (-1, 2)).astype(float)
    assert speakers.doubtful
    assert any(start <= 121 <= end for start, end in named)


@pytest.mark.parametrize("count", [None, 2, 5])
@pytest.mark.parametrize("n_fragments", [0, 1, 2, 3])
def test_a_few_words_all_get_a_speaker(n_fragments, count):
    found = fragments(AXES[:n_fragments])
    assert speakers_of(found, count).turns.of_others("").seconds == 2 * n_fragments


def test_a_doubtful_fragment_stays_with_the_turn_around_it():
    people = np.arange(60) // 10 % 2
    found = fragments(AXES[people], pause=0)
    found.prints[15] = unit(AXES[0] + 0.97 * AXES[1])
    np.testing.assert_array_equal(settled(found, np.eye(2)[people], rounds=4).shares.argmax(axis=1), people)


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
    assert place(found, Voices(found[found.clear], np.eye(3)[np.arange(30) % 3]))[-1].tolist() == expected


def test_the_loss_of_a_merge_is_that_of_the_gaussian_process_written_out():
    people, arousal = np.arange(12) % 3, np.random.default_rng(4).random(12)
    found = fragments(AXES[people], arousal=arousal)
    design = np.column_stack([np.ones(12), arousal - arousal.mean()])

    def fit(groups):
        own = design * model._OWN @ design.T * (groups[:, None] == groups)
        noise = np.eye(12) * (model._LASTING_NOISE + model._NOISE_IN_A_SECOND / 2)
        process = multivariate_normal(cov=(design * model._SHARED @ design.T + own + noise) / SIZE)
        return 2 * process.logpdf(found.prints.T).mean()

    losses, _ = Voices(found, np.eye(3)[people]).merging()
    assert losses[0] == pytest.approx(fit(people) - fit(people // 2))
