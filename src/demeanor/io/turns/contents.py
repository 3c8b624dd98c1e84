"""What a tier holds: words, bare stretches, or labels."""

import re
from enum import Enum, auto

from demeanor.core.names import spelled
from demeanor.io.cells import SENTENCE, words
from demeanor.io.turns.tiers import CODED, SPEECH, Tier

GAPS = frozenset({"silent", "sil", "sp", "<sil>", "<p:>", "<eps>"})
SPEAKING = re.compile(
    r"\(?(speech|sounding|talk(s|ing)?|speak(s|ing)?|vocali[sz]\w+|utterance|turn|x+|s|1)\)?", re.I
)
_REPLIES = re.compile(
    r"(m+-?h?m*|h+m+|u+h+(-huh)?|um+|oh|ah|yes|yeah|yep|no|ok(ay)?|right|sure|ja|nein|oui|non|sí)\W*", re.I
)
_ASIDE = re.compile(r"phones?|phonemes?|syllables?|notes?|comments?|translations?|gloss(es)?")
_MOST_LABELS = 40


class Holds(Enum):
    WORDS = auto()
    MARKS = auto()
    """Stretches with no text, or text that only says that someone speaks."""
    LABELS = auto()
    """A few short texts that recur."""
    UNCLEAR = auto()
    """Too few short texts to tell."""
    ASIDE = auto()
    """Notes, phones, or demeanor's own labels."""


def holds(tier: Tier) -> Holds:
    texts = [label.text for label in tier.labels if label.text not in GAPS]
    said = [
        text
        for text in texts
        if text and not SPEAKING.fullmatch(text) and spelled(text) != spelled(tier.name)
    ]
    coded = None if tier.name == tier.speaker else CODED.fullmatch(tier.name)
    if any(map(_ASIDE.fullmatch, words(tier.name)[-1:] + words(tier.name)[:1])) and not coded:
        return Holds.ASIDE
    if coded and spelled(coded["rater"] or "model") == "model":
        return Holds.ASIDE
    if not said or (SPEECH in texts and not coded):
        return Holds.WORDS if said else Holds.MARKS
    if not coded and all(text.isdigit() for text in texts):
        return Holds.LABELS
    distinct = set(map(str.casefold, said))
    sentences = sum(bool(SENTENCE.search(text)) for text in said)
    recur = 2 * len(distinct) <= len(said) and len(distinct) <= _MOST_LABELS
    if 3 * sentences >= len(said) and not (coded and recur):
        return Holds.WORDS
    if coded:
        return Holds.LABELS
    replies = sum(bool(_REPLIES.fullmatch(text)) for text in said)
    if len(distinct) > _MOST_LABELS or (2 * replies > len(said) and not distinct <= {"yes", "no"}):
        return Holds.WORDS
    return Holds.LABELS if recur else Holds.UNCLEAR
