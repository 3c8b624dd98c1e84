"""Everything around the network, with a recogniser that reads beeps: each beep's height is its word."""

import numpy as np
import pytest

from demeanor.core.keys import key_of
from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.words.search import Hypothesis, loop_start
from demeanor.words.timing import timed_words
from demeanor.words.transcription import transcribe
from demeanor.words.word import Heard, Word

# Sentences of five beeps, with 5 s of silence between them.
BEEPS = Spans([(start, start + 0.4) for n in range(400) for start in [1 + 0.6 * n + 5 * (n // 5)]])
SOUND = np.zeros(round(BEEPS.end[-1] * RATE), np.float32)
for number, (opens, closes) in enumerate(BEEPS, 1):
    SOUND[round(opens * RATE) : round(closes * RATE)] = number


def read_beeps(clips, language, most=None):
    assert max(map(len, clips)) <= 30 * RATE
    words = [
        [
            Word(start, end, f" {clip[round(start * RATE)]:.0f}")
            for start, end in Spans.from_mask(clip > 0, 1 / RATE)
        ]
        for clip in clips
    ]
    return Heard(language or "pl", [each[:most] for each in words])


def test_every_word_is_heard_once_and_at_its_time_in_the_file():
    language, words = transcribe(SOUND, BEEPS.bridged(1), read_beeps)
    assert (language, [int(word.text) for word in words]) == ("pl", list(range(1, 401)))
    np.testing.assert_allclose([word[:2] for word in words], BEEPS.pairs, atol=0.002)


def test_speech_after_an_early_stop_is_heard_again():
    words = transcribe(SOUND, BEEPS.bridged(1), lambda *inputs: read_beeps(*inputs, most=20)).words
    numbers = [int(word.text) for word in words]
    assert numbers == sorted(set(numbers))
    assert len(numbers) > 380


def test_skipped_sentences_are_heard_again_however_short_each_stretch_of_speech():
    passes = []

    def hear(clips, language):
        passes.append(len(passes))
        return read_beeps(clips, language, most=None if passes[-1] else 1)

    sound = SOUND[: 40 * RATE]
    assert len(transcribe(sound, BEEPS & Spans([(0, 40)]), hear).words) == 25


def test_an_interrupted_recording_resumes_in_the_language_that_was_detected():
    kept, asked = {}, []

    def cached(compute, *inputs):
        return kept.get(key_of(inputs)) or kept.setdefault(key_of(inputs), compute())

    def hear(clips, language):
        asked.append(language)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return read_beeps(clips, language)

    with pytest.raises(KeyboardInterrupt):
        transcribe(SOUND, BEEPS.bridged(1), hear, cached=cached)
    assert len(transcribe(SOUND, BEEPS.bridged(1), hear, cached=cached).words) == 400
    assert asked == [None, "pl", "pl"]


def test_a_loop_is_cut_to_one_round_but_a_person_may_repeat_themselves():
    tokens = (1, 2, *(7, 8, 9) * 8)
    looping = Hypothesis(tokens, (None,) * 26, tuple(range(27)))
    assert looping.without_loop().tokens[:-1] == (1, 2, 7, 8, 9)
    assert loop_start((1, 2, *(7, 8) * 6)) is None
    assert loop_start(tuple(range(15)) * 2) is None


def test_a_word_begins_after_the_pause_that_the_attention_gave_it():
    samples = np.repeat(np.float32([1, 0, 0, 1, 1, 0]), RATE // 5)
    attention = np.repeat(np.eye(5)[:, [0, 2, 2, 2, 3, 4]], 10, axis=1)
    words = list(timed_words([" Oh", ",", " re", "ally", ""], attention, samples, spaced=True))
    assert [word.text for word in words] == [" Oh,", " really"]
    np.testing.assert_allclose([word[:2] for word in words], [(0, 0.2), (0.6, 1)], atol=0.06)


def test_with_no_spaces_each_character_is_a_word_even_if_it_takes_two_tokens():
    attention, samples = np.repeat(np.eye(5), 10, axis=1), np.ones(RATE, np.float32)
    words = timed_words(["你", "", "好", "。", ""], attention, samples, spaced=False)
    assert [word.text for word in words] == ["你", "好。"]
