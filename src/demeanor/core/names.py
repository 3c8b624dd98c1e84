"""When two spellings of a recording's id or a speaker's name are the same, or only alike."""

import re
import unicodedata


def spelled(name: str) -> str:
    """RTTM allows no space in a name, and letter case names nobody new."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFC", name)).strip().casefold()


def loosely(name: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)|[\s-]", "", spelled(name))
