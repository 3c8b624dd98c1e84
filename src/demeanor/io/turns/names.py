"""Telling who speaks from the start of each line. A file has a habit of naming speakers, or it names nobody."""

import difflib
import re
import statistics
from collections import Counter
from collections.abc import Collection, Sequence

from demeanor.core.names import spelled
from demeanor.io.turns.stamps import NAME_END, Line

UNSURE = "\0"
"""In place of a name, where a line may or may not start with one."""

_LEAD = r"(?:[-–] ?|>> ?|// ?)?"
_CERTAIN = re.compile(r"\[\[(.{1,120}?)\]\]:?|\[([^\[\]]{1,120})\]:")
_COLON = re.compile(
    rf"{_LEAD}(?!\d+[.,]\d|\()\**([^:\uff1a?!\"“\[\]]{{1,120}}?)\**(?::(?!\d\d|//)\**|\uff1a)"
)
_BRACKETS = re.compile(rf"{_LEAD}[\[{{(<]([^\[\]{{}}()<>?!]{{1,60}})[\]}})>]")
_DASH = re.compile(r"([^:?!.,\[\]]{1,40}?) [-–—] ")
_ALONE = re.compile(rf"([^:?!\[\]]{{0,80}}{NAME_END})$")
_PARTICLES = frozenset({"al", "bin", "da", "de", "del", "der", "di", "du", "el", "la", "le", "van", "von"})
# Words that open a spoken clause or a heading, or stand for a sound, and are never a name.
_NOT_NAMES = re.compile(
    r"\b(is|was|are|said|says|asked|this|that|it|you|we|like|look|listen|see|okay|ok|well|yes|no|yeah|mhm|right|"
    r"and|but|so|first|second|honestly|remember|again|question|example|things?|notes?|date|time|duration|title|"
    r"transcript\w*|laugh\w*|sighs?|coughs?|pause|inaudible|unintelligible|crosstalk|music|applause|noise|silence)\b",
    re.IGNORECASE,
)
_MOST_PEOPLE = 50


def split_names(lines: Sequence[Line]) -> list[tuple[str, str]]:
    """The speaker and the words of each line. The speaker is blank where a line names nobody."""
    habits = (_by_habit(lines, form) for form in (_COLON, _BRACKETS, _DASH, _ALONE))
    split = max(habits, key=lambda parts: sum(bool(name) for name, _ in parts))
    certain = [_CERTAIN.match(line.text) for line in lines]
    if 2 * sum(map(bool, certain)) > sum(bool(name) for name, _ in split):
        split = [("", line.text) for line in lines]
    return [
        ((match[1] or match[2]).strip(" /"), line.text[match.end() :].strip()) if match else parts
        for line, match, parts in zip(lines, certain, split, strict=True)
    ]


def _by_habit(lines: Sequence[Line], form: re.Pattern[str]) -> list[tuple[str, str]]:
    heads = [form.match(line.text) for line in lines]
    counts = Counter(spelled(head[1]) for head in heads if head)
    n_turns = sum(line.start is not None for line in lines) or len(lines)
    # Where nearly every turn opens in this form, a name that is odd or comes once is still a name.
    regular = counts.total() >= 0.8 * n_turns
    names = [
        head[1].strip()
        if head and _is_name(head[1], counts[spelled(head[1])], n_turns, form, regular)
        else ""
        for head in heads
    ]
    names = _placed_alike(lines, names) if form is _ALONE else names
    known = {spelled(name) for name in names if name}
    usual = {name for name in known if counts[name] > 1}
    if not _is_habit(lines, names, n_turns, form, usual):
        return [("", line.text) for line in lines]

    words = [
        x.text[head.end() :].strip() if head and name else x.text
        for x, head, name in zip(lines, heads, names, strict=True)
    ]
    lower_case = [said[:1].islower() for said, name in zip(words, names, strict=True) if name]
    capitals = 5 * sum(lower_case) <= len(lower_case)
    split, opening = [], _opening(lines, names, usual)
    for index, (name, said) in enumerate(zip(names, words, strict=True)):
        if not name:
            split.append(_mistyped(said, known, strict=counts.total() >= 0.7 * len(lines)))
        elif spelled(name) in usual:
            split.append((name, said))
        elif index < opening and said and not re.search(r"[.?!…]$", said):
            split.append(("", lines[index].text))
        else:
            plausible = regular and not (capitals and said[:1].islower())
            split.append((name if len(usual) < 2 or _is_newcomer(name, usual, plausible) else UNSURE, said))
    return split


def _opening(lines: Sequence[Line], names: Sequence[str], usual: Collection[str]) -> int:
    """Where headings such as `Location: Lab 2` end: by the first stamp, or at the first who speaks twice."""
    stamped = (index - 1 for index, line in enumerate(lines) if line.start is not None)
    recurring = (index for index, name in enumerate(names) if len(usual) > 1 and spelled(name) in usual)
    return next(stamped, next(recurring, 0))


def _is_habit(
    lines: Sequence[Line], names: list[str], n_turns: int, form: re.Pattern[str], usual: Collection[str]
) -> bool:
    """Whether most turns are named, or several people are, from the first turn on. A colon or two is only prose."""
    if form is _COLON and all(line.start is None for line in lines):
        return True
    named = list(filter(None, names))
    share = len(named) / max(n_turns, 1)
    first = next(
        (name for name, x in zip(names, lines, strict=True) if name or (x.text and x.start is not None)), ""
    )
    several = bool(first) and len(set(named)) > 1 and (len(usual) > 0 or share > 0.3)
    recurring = form is _COLON and len(usual) > 1 and share >= 0.1
    return len(named) >= min(2, n_turns) and (share > 0.5 or several or recurring)


def _placed_alike(lines: Sequence[Line], names: list[str]) -> list[str]:
    """Any short line could be a name. A real one recurs, or has its stamp where the others do, and words follow."""
    stamped = [False, *(line.start is not None for line in lines), False]
    places = {
        i: (stamped[i] and not lines[i - 1].text, *stamped[i + 1 : i + 3])
        for i, name in enumerate(names)
        if name
    }
    habit = statistics.mode([place for place in places.values() if any(place)] or [()])
    counts = Counter(map(_unnumbered, names))
    kept, last = [], ""
    for index, (line, name) in enumerate(zip(lines, names, strict=True)):
        following = next((other for other in lines[index + 1 : index + 3] if other.text), None)
        has_words = following is not None and (line.start is None or following.start is None)
        likely = name and (counts[_unnumbered(name)] > 1 or places[index] == habit)
        kept.append(name if likely and has_words and last in ("", name) else "")
        last = kept[-1] if line.text else last
    return kept


def _is_name(head: str, count: int, n_turns: int, form: re.Pattern[str], regular: bool) -> bool:
    parts = [part for part in re.sub(r"\(.*?\)", "", head).split() if part not in _PARTICLES]
    if form is _COLON and head.strip() and count >= max(3, n_turns / 10):
        return True
    if _NOT_NAMES.search(head) or not parts:
        return False
    capitals = sum(not part.islower() for part in parts)
    if capitals == len(parts) <= 6 or (count > 1 and sum(not x.isdigit() for x in parts) == 1):
        return True
    # Display names run long and mix their case, as `ben's iPhone` does.
    return form is _COLON and (
        len(parts) <= max(min(count, 2), 3 * regular) or (count > 1 and 2 * capitals >= len(parts))
    )


def _unnumbered(name: str) -> str:
    return re.sub(r"\d+", "", spelled(name))


def _is_newcomer(name: str, usual: Collection[str], plausible: bool) -> bool:
    """Whether a name that comes once is another person's, and neither prose nor a slip for one of the `usual`."""
    if len(usual) > _MOST_PEOPLE or _unnumbered(name) in map(_unnumbered, usual):
        return True
    own = spelled(name)
    rivals = [other for other in usual if own[:-1] != other[:-1]]
    slip = difflib.get_close_matches(own, rivals, 1, 0.75) or sorted(own) in map(sorted, rivals)
    return plausible and not slip


def _mistyped(text: str, known: Collection[str], *, strict: bool) -> tuple[str, str]:
    """`Ben; words` is Ben's. `Ben They said` may be too, if nearly every line starts with a name."""
    if (slip := re.match(r"([^;]{1,40}?)\s*;\s*(.*)", text)) and spelled(slip[1]) in known:
        return slip[1], slip[2]
    starts = (text[: gap.start()] for gap in re.finditer(r"[.,]? (?=[^\Wa-z])|$", text[:60]))
    return UNSURE if strict and any(spelled(start) in known for start in starts) else "", text
