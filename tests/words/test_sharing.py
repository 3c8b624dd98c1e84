from hypothesis import given
from hypothesis import strategies as st

from demeanor.core.turns import Turn, Turns
from demeanor.words.sharing import share_out
from demeanor.words.word import Word


def spoken(text):
    """A word each half second."""
    return [Word(index / 2, (index + 1) / 2, f" {word}") for index, word in enumerate(text.split())]


def texts(turns):
    return [turn.text for turn in turns]


def test_a_sentence_stays_whole_when_the_change_of_speaker_is_a_word_late():
    turns = Turns([Turn(0, 2, "A"), Turn(2, 4, "B")])
    shared = share_out(spoken("Where were you? I was at the office."), turns)
    assert texts(shared) == ["Where were you?", "I was at the office."]


def test_a_reply_of_one_word_goes_to_its_speaker():
    turns = Turns([Turn(0, 1, "A"), Turn(1, 1.5, "B"), Turn(1.5, 2.5, "A")])
    assert texts(share_out(spoken("I waited. Sorry. For hours."), turns)) == [
        "I waited.",
        "Sorry.",
        "For hours.",
    ]


def test_words_far_from_every_turn_are_someone_elses():
    shared = share_out(spoken("Please begin to talk now. Well then."), Turns([Turn(3, 4, "A")]))
    assert texts(shared) == ["Well then."]


@given(st.lists(st.tuples(st.floats(0, 9), st.floats(0.1, 5), st.sampled_from("ABC")), max_size=8))
def test_every_word_within_a_turn_is_given_once_and_the_turns_stay(extra):
    turns = Turns([Turn(0, 10, "A"), *(Turn(start, start + length, name) for start, length, name in extra)])
    shared = share_out(spoken(" ".join(map(str, range(20)))), turns)
    assert sorted(map(int, " ".join(texts(shared)).split())) == list(range(20))
    assert list(shared.without_words()) == list(turns)
