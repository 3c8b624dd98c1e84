import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from demeanor.core.spans import Spans
from demeanor.words.alignment import align
from demeanor.words.matching import match_letters
from demeanor.words.word import Word

LINES = [
    ("Wife", "I waited for you outside the station until the last train had gone."),
    ("Husband", "Nobody told me that the meeting would run past midnight."),
    ("Wife", "You could have called from the office."),
]


def heard(lines, split=str.split):
    """Words of 0.4 s with a second before each line, and where there is speech."""
    words, spans, clock = [], [], 0
    for _, said in lines:
        opens = clock = clock + 1
        for text in split(said):
            words.append(Word(clock, clock := clock + 0.4, f" {text}"))
        spans.append((opens, clock))
    return words, Spans(spans)


def times_of(alignment):
    return [turn[:2] for turn in alignment.turns]


def test_turns_keep_their_text_and_are_on_time_despite_mistakes_and_notes():
    words, speech = heard(LINES)
    script = [
        ("Wife", "[sighs] I waited for you the station until the last bus had"),
        ("Husband", "told me that the um meeting (inaudible) would run past 12."),
        ("Wife", "They could have called from the office."),
    ]
    found = align(script, words, speech)
    assert [(turn.speaker, turn.text) for turn in found.turns] == script
    np.testing.assert_allclose(times_of(found), speech.pairs, atol=0.11)
    assert (found.lost, len(found.unwritten)) == ([], 0)


def test_a_line_never_spoken_is_lost_and_speech_never_written_goes_to_nobody():
    words, speech = heard(LINES)
    invented = ("Child", "Quick brown foxes jump over lazy dogs by the dozen")
    found = align([LINES[0], invented, LINES[2]], words, speech)
    assert found.lost == [invented]
    np.testing.assert_allclose(times_of(found), speech.pairs[[0, 2]], atol=0.11)
    np.testing.assert_allclose(found.unwritten.pairs, speech.pairs[[1]])


def test_a_short_line_that_the_recogniser_missed_takes_the_sound_between_its_neighbours():
    script = [LINES[0], ("Husband", "Mm-hmm."), LINES[2]]
    words, speech = heard(script)
    found = align(script, [word for word in words if "Mm" not in word.text], speech)
    np.testing.assert_allclose(times_of(found), speech.pairs, atol=0.11)


def test_other_scripts_align_with_or_without_spaces_and_accents():
    script = [("Жена", "Я ждала тебя возле вокзала весь вечер"), ("Mąż", "Mogłeś zadzwonić z biura")]
    words, speech = heard([("", "я ждала тебя возле вакзала весь вечер"), ("", "Mogłes zadzwonic z biura.")])
    np.testing.assert_allclose(times_of(align(script, words, speech)), speech.pairs, atol=0.11)
    words, speech = heard([("", "我在车站等了你很久"), ("", "没有人告诉我会议时间")], split=list)
    found = align([("妻", "我在車站等你很久。"), ("夫", "沒有人告诉我会议的时间。")], words, speech)
    np.testing.assert_allclose(times_of(found), speech.pairs, atol=0.11)


def test_with_nothing_heard_every_line_is_lost():
    assert align(LINES, [], Spans()).lost == LINES


def test_a_long_recording_recovers_from_a_missing_page():
    rng = np.random.default_rng(0)
    vocabulary = " ".join(said for _, said in LINES).split()
    lines = [(str(index), " ".join(rng.choice(vocabulary, 8))) for index in range(120)]
    words, speech = heard(lines)
    found = align(lines[:30] + lines[60:], words, speech)
    np.testing.assert_allclose(times_of(found), np.r_[speech.pairs[:30], speech.pairs[60:]], atol=0.11)


@given(st.text("abc ", max_size=40), st.text("abc ", max_size=40))
def test_matches_are_the_same_letters_in_the_same_order(written, spoken):
    places = match_letters(written, spoken)
    found = np.flatnonzero(places >= 0)
    assert [written[index] for index in found] == [spoken[place] for place in places[found]]
    assert np.all(np.diff(places[found]) > 0)
