"""Headers that hold a rater or a speaker as well as a code, such as `warmth_wife_R1`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_GAP = r"[\s_.:-]"
_TITLE = "rater|coder|judge|observer"


def _token(pattern: str, flags: int = re.IGNORECASE) -> re.Pattern[str]:
    return re.compile(rf"(?:^|{_GAP}+\(?)({pattern})\)?(?:$|{_GAP}+)", flags)


# A bare suffix is not enough: in `positive_affect, positive_talk` it is part of the code.
_RATERS = (
    _token(rf"(?:{_TITLE}){_GAP}?\d+|(?:{_TITLE}){_GAP}[^\W_]+|(?:{_TITLE})[a-z]"),
    _token(rf"(?:r|ra|obs|(?<={_GAP})[cj]){_GAP}?\d+"),
)
_NUMBERED = _token(rf"(?<={_GAP})ra?{_GAP}?\d+")
_INITIALS = _token("[A-Z]{2,3}$", flags=0)
PEOPLE = (
    rf"wife|husband|mother|father|parent|child|therapist|client|patient|(?:partner|speaker){_GAP}?[a-z\d]"
)
_SPEAKERS = _token(PEOPLE)
_SUMMARY = _token("mean|avg|average|sd|sum")


class Meaning(NamedTuple):
    """What a column's cells are ratings of, and by whom. A part that the header does not give is blank."""

    code: str
    speaker: str = ""
    rater: str = ""


def split_rater(name: str) -> tuple[str, str]:
    """`c01_R2` is c01 and R2. The rater is blank unless the name plainly has one."""
    found = (_split({name: Meaning(name)}, pattern) for pattern in (_RATERS[0], _NUMBERED))
    return next((parts[name] for parts in found if parts and parts[name][0]), (name, ""))


def split_headers(headers: Sequence[str], *, raters: bool, speakers: bool) -> dict[str, Meaning]:
    """The meaning of each header, looking for raters and speakers if asked.

    Columns that summarise the raters' columns, such as `warmth_mean`, are left out.
    """
    meanings = {header: Meaning(header) for header in headers}
    for pattern in (*_RATERS, _INITIALS) if raters else ():
        found = _split(meanings, pattern)
        everywhere = len(found) == len(headers) and all(code != code.upper() for code, _ in found.values())
        if (everywhere and _varies(found)) if pattern is _INITIALS else (everywhere or _varies(found)):
            codes = {code.casefold() for code, _ in found.values()}
            meanings = {
                header: Meaning(found[header][0], rater=found[header][1]) if header in found else meaning
                for header, meaning in meanings.items()
                if header in found or _SUMMARY.sub("", header).casefold() not in codes
            }
            break
    if speakers and _varies(found := _split(meanings, _SPEAKERS)):
        # Beside codes of the whole group, a lone `parent_child_conflict` is one too.
        uses = [code for code, _ in {(code.casefold(), who) for code, who in found.values()}]
        meanings |= {
            header: Meaning(code, speaker, meanings[header].rater)
            for header, (code, speaker) in found.items()
            if len(found) == len(meanings) or uses.count(code.casefold()) > 1
        }
    return meanings


def _split(meanings: dict[str, Meaning], pattern: re.Pattern[str]) -> dict[str, tuple[str, str]]:
    """Each code without the pattern's token, and that token, for the headers that have one."""
    found = {}
    for header, (code, *_) in meanings.items():
        if matches := list(pattern.finditer(code)):
            token = matches[-1]
            found[header] = "_".join(filter(None, [code[: token.start()], code[token.end() :]])), token[1]
    return found


def _varies(found: dict[str, tuple[str, str]]) -> bool:
    """Whether some code comes with several tokens."""
    pairs = {(code.casefold(), token.casefold()) for code, token in found.values()}
    return len({code for code, _ in pairs}) < len(pairs)
