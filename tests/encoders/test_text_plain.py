import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demeanor.encoders.plain_text import is_english, plain_text


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("-and you, uh, usually have [unintelligible 00:01:02] three.", "and you usually have three"),
        ("I-I don’t kn- know (laughs) {cough} <noise> ♪", "i don't know"),
        ("It's kinda hard to- it's kinda, it's kinda hard", "it's kinda hard to it's kinda hard"),
        ("Um, umm, uhm, er, erm, the umpire was there", "the umpire was there"),
        ("Uh-huh. Mm-hmm. Uh-oh.", "uh huh mm hmm uh oh"),
        ("You did WHAT ?!? Really, really?", "you did what? really?"),
        ("'Cause the theory is that that's it", "cause the theory is that that's it"),
        ("(0.4) ?", ""),
    ],
)
def test_english(typed, plain):
    assert plain_text(typed, english=True) == plain


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("Er kommt um acht.", "er kommt um acht"),
        ("¿Qué pasó?", "qué pasó?"),
        ("तुम क्यों नहीं सुनते।", "तुम क्यों नहीं सुनते"),
        ("为什么\uff1f\uff08笑\uff09", "为什么?"),
        ("لماذا؟", "لماذا?"),
    ],
)
def test_other_languages_keep_their_words(typed, plain):
    assert plain_text(typed, english=False) == plain


@given(st.data(), st.lists(st.sampled_from(["you", "never", "don't", "ask", "me", "why?"]), unique=True))
def test_no_habit_of_a_typist_changes_it(data, words):
    habits = st.sampled_from(["{}", "{},", "{}...", "-{}", "um, {}", "[sighs] {}", '"{}"', "{} (.)"])
    cases = st.sampled_from([str.lower, str.upper, str.capitalize])
    typed = " ".join(data.draw(habits).format(data.draw(cases)(word)) for word in words)
    assert plain_text(typed, english=True) == " ".join(words)


@pytest.mark.parametrize(("corpus", "english"), [("librispeech", True), ("resd", False), ("nemo", False)])
def test_each_speakers_language_is_told(shared, corpus, english):
    clips = pd.read_csv(shared / "data" / corpus / "clips.csv").dropna(subset="text")
    assert set(clips.groupby("speaker")["text"].agg(" ".join).map(is_english)) == {english}
