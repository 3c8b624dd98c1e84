"""Reducing a transcript to what a typist and a recogniser would both write."""

import re
import unicodedata

NOTE = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}|<\w+>")
_FALSE_START = re.compile(r"\b(\w+)-+\s*(?=\1)")
_ENGLISH_FILLER = re.compile(r"\b(?:u+h*m+|u+h+|er+m|er)\b(?!-(?:huh|oh|hm))")
_LOOSE_APOSTROPHE = re.compile(r"(?<!\w)'|'(?!\w)")
_QUESTION_MARKS = re.compile(r" ?\?(?: ?\?)*")
_REPEAT = re.compile(r"(?<!\S)(\S+(?: \S+){0,2})(?: \1(?![^ ?]))+")
_SAME_MARK = str.maketrans("’؟–—", "'?--")
# Common in English, and rare as words of any other language.
_ENGLISH = {"the", "and", "you", "that", "it", "this", "what", "with", "they", "but", "not", "your", "yeah"}
_ENGLISH_SHARE = 0.05


def plain_text(text: str, *, english: bool) -> str:
    """Lower-case words and question marks, without notes in brackets, stutters or English fillers.

    >>> plain_text("So, um, wh-what do you-- do you think? [laughs]", english=True)
    'so what do you think?'
    """
    text = NOTE.sub(" ", unicodedata.normalize("NFKC", text).lower().translate(_SAME_MARK))
    text = _FALSE_START.sub("", text)
    if english:
        # Elsewhere these are words, such as German "um" and "er".
        text = _ENGLISH_FILLER.sub(" ", text)
    # Marks count as letters, since they are the vowels of many scripts.
    text = "".join(char if char in "'?" or unicodedata.category(char)[0] in "LMN" else " " for char in text)
    text = " ".join(_LOOSE_APOSTROPHE.sub(" ", text).split())
    return _REPEAT.sub(r"\1", " ".join(_QUESTION_MARKS.sub("? ", text).split()).lstrip("? "))


def is_english(text: str) -> bool:
    """Whether it holds as many of the commonest English words as English does. No words count as English."""
    words = re.findall(r"\w+", text.lower())
    return sum(word in _ENGLISH for word in words) >= _ENGLISH_SHARE * len(words)
