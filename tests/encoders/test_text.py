import numpy as np
import pytest

from demeanor.core.spans import Spans
from demeanor.core.turns import Turn
from demeanor.encoders.speech import Speech
from demeanor.encoders.text import ENGLISH, MULTILINGUAL, text_encoders


def read(encoder, *texts):
    turns = tuple(Turn(10 * i, 10 * i + 6, "A", text) for i, text in enumerate(texts))
    return encoder(Speech(np.empty(0), Spans(), turns))


@pytest.fixture
def english(downloaded):
    for download in ENGLISH.downloads:
        downloaded(download)
    return ENGLISH


# The first eight columns of each half, from the published weights run by `transformers` in float32.
def test_english_agrees_with_transformers(english):
    manner, meaning = np.split(read(english, "So, what do you think?").values[0], 2)
    np.testing.assert_allclose(
        manner[:8], [-0.225, -0.263, -0.09, 0.198, -0.058, -0.191, 0.079, 0.119], atol=0.06
    )
    np.testing.assert_allclose(
        meaning[:8], [0.011, 0.011, 0.012, -0.031, 0.073, 0.005, -0.036, -0.048], atol=0.01
    )


@pytest.mark.skipif(not MULTILINGUAL.downloaded, reason="needs the multilingual model")
def test_multilingual_agrees_with_transformers():
    manner, meaning = np.split(read(MULTILINGUAL, "Was denkst du darüber?").values[0], 2)
    np.testing.assert_allclose(
        manner[:8], [-0.016, 0.237, -0.135, -0.202, 0.236, -0.126, 0.776, 0.396], atol=0.02
    )
    np.testing.assert_allclose(
        meaning[:8], [0.059, 0.006, -0.001, -0.03, 0.02, -0.045, 0.083, -0.023], atol=0.01
    )


def test_a_row_is_the_same_however_it_was_typed_and_whatever_is_beside_it(english):
    alone = read(english, "You never listen to me. Why?")
    among = read(english, "Fine.", "[sighs]", "you- you NEVER, um, listen to me -- why?", "")
    assert (among.start.tolist(), among.end.tolist()) == ([0, 20], [6, 26])
    np.testing.assert_array_equal(among.values[1], alone.values[0])
    assert not np.array_equal(among.values[0], alone.values[0])


def test_a_long_turn_is_read_to_its_end_in_equal_parts(english):
    # Each of these words is one token, and there are more than the model has positions.
    dog, tax = "the dog ran after a ball " * 84, "we pay tax on our income " * 21
    frames = read(english, dog + tax)
    np.testing.assert_allclose([frames.start, frames.end], [np.arange(5) * 1.2, np.arange(1, 6) * 1.2])
    meanings, topics = (each.values[:, 768:] for each in (frames, read(english, "a dog", "income tax")))
    assert (meanings @ topics.T).argmax(axis=1).tolist() == [0, 0, 0, 0, 1]


def test_only_words_need_the_model(monkeypatch, tmp_path):
    monkeypatch.setenv("DEMEANOR_MODELS", str(tmp_path))
    assert read(MULTILINGUAL, "", "[Musik]", "...").values.shape == (0, 768)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("", "I told you that I would be late.", ENGLISH),
        ("", "", ENGLISH),
        ("", "Was hat er dir so in der Stadt gesagt? Also, I weiß es nicht.", MULTILINGUAL),
        ("", "Is dat zo? We hebben het er in de auto over gehad, of was het later?", MULTILINGUAL),
        ("", "你为什么总是迟到", MULTILINGUAL),
        ("de", "I told you that I would be late.", MULTILINGUAL),
        ("en", "Sure.", ENGLISH),
    ],
)
def test_the_language_decides_and_otherwise_the_words(language, text, expected):
    assert text_encoders(language, text)[0] is expected
