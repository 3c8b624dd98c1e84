"""Telling `Name: words` from speech that happens to hold a colon."""

import re
from collections import Counter
from collections.abc import Sequence

from demeanor.core.turns import Turn

_BRACKETED = re.compile(r"\[\[(.{1,80}?)\]\]:?|\[([^\[\]]{1,80})\]:")
_PREFIX = re.compile(r"(?:- |>> ?)?(?!\d+[.,]\d)([^:\uff1a?!\"“\[\]]{1,80})(?::(?!\d\d|//)|\uff1a)")
_PARTICLES = frozenset({"al", "bin", "da", "de", "del", "der", "di", "du", "el", "la", "le", "van", "von"})
# Words that open a spoken clause or a heading, and never a name.
_NOT_NAMES = re.compile(
    r"\b(is|was|are|said|says|asked|this|that|it|you|we|like|look|listen|see|okay|ok|well|yes|no|yeah|"
    r"and|but|so|first|second|honestly|remember|again|question|example|notes?|date|time|duration|title)\b",
    re.IGNORECASE,
)


def split_names(lines: Sequence[str]) -> list[tuple[str, str]]:
    """The speaker and the words of each line; the speaker is blank where a line names nobody."""
    prefixes = [_PREFIX.match(line) for line in lines]
    counts = Counter(prefix[1].strip() for prefix in prefixes if prefix)
    names = {name for name, count in counts.items() if _is_name(name, count, len(lines))}
    # One spelling for `Wife` and `WIFE`: the commonest.
    spelling = {name.casefold(): name for name, _ in reversed(counts.most_common())}
    split = []
    for line, prefix in zip(lines, prefixes, strict=True):
        if bracketed := _BRACKETED.match(line):
            split.append(((bracketed[1] or bracketed[2]).strip(), line[bracketed.end() :].strip()))
        elif prefix and prefix[1].strip() in names:
            split.append((spelling[prefix[1].strip().casefold()], line[prefix.end() :].strip()))
        else:
            split.append(("", line))
    return split


def with_names(turns: Sequence[Turn]) -> list[Turn]:
    """Take each speaker from the front of the text, unless the format has already given speakers."""
    if any(turn.speaker for turn in turns):
        return list(turns)
    split = split_names([turn.text for turn in turns])
    return [Turn(turn.start, turn.end, *parts) for turn, parts in zip(turns, split, strict=True)]


def _is_name(prefix: str, count: int, n_lines: int) -> bool:
    if count >= max(3, n_lines / 10):
        return bool(prefix)
    parts = re.sub(r"\(.*?\)", "", prefix).split()
    if not 0 < len(parts) <= 5 or _NOT_NAMES.search(prefix):
        return False
    capitalised = all(not part.islower() or part in _PARTICLES for part in parts)
    return capitalised or len(parts) <= min(count, 2)
