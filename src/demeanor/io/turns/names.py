"""Telling who speaks from the start of each line. A file has a habit of naming speakers, or it names nobody."""

import difflib
import re
import statistics
from collections import Counter
from collections.abc import Collection, Sequence

from demeanor.core.names import spelled
from demeanor.io.turns.stamps import Line

UNSURE = "\0"
"""In place of a name, where a line may or may not start with one."""

_LEAD = r"(?:[-–] ?|>> ?|// ?)?"
_CERTAIN = re.compile(r"\[\[(.{1,120}?)\]\]:?|\[([^\[\]]{1,120})\]:")
_COLON = re.compile(rf"{_LEAD}(?!\d+[.,]\d)\**([^:\uff1a?!\"“\[\]]{{1,120}}?)\**(?::(?!\d\d|//)\**|\uff1a)")
_BRACKETS = re.compile(rf"{_LEAD}[\[{{(<]([^\[\]{{}}()<>?!]{{1,60}})[\]}})>]")
_DASH = re.compile(r"([^:?!.,\[\]]{1,40}?) [-–—] ")
_ALONE = re.compile(r"([^:?!\[\]]{0,80}[^:?!.,;\[\]…-])$")
_PARTICLES = frozenset({"al", "bin", "da", "de", "del", "der", "di", "du", "el", "la", "le", "van", "von"})
# Words that open a spoken clause or a heading, or stand for a sound, and are never a name.
_NOT_NAMES = re.compile(
    r"\b(is|was|are|said|says|asked|this|that|it|you|we|like|look|listen|see|okay|ok|well|yes|no|yeah|mhm|right|"
    r"and|but|so|first|second|honestly|remember|again|question|example|notes?|date|time|duration|title|"
    r"transcript\w*|laugh\w*|sighs?|coughs?|pause|inaudible|unintelligible|crosstalk|music|applause|noise|silence)\b",
    re.IGNORECASE,
)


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
    if form is _ALONE:
        heads = [head if _is_followed_by_words(lines, index) else None for index, head in enumerate(heads)]
    counts = Counter(spelled(head[1]) for head in heads if head)
    n_turns = sum(line.start is not None for line in lines) or len(lines)
    names = [
        head[1].strip() if head and _is_name(head[1].strip(), counts[spelled(head[1])], n_turns, form) else ""
        for head in heads
    ]
    names = _placed_alike(lines, names) if form is _ALONE else names
    usual = {spelled(name) for name in names if name and counts[spelled(name)] > 1}
    n_named = sum(map(bool, names))
    opening = next(
        (
            name
            for name, line in zip(names, lines, strict=True)
            if name or (line.text and line.start is not None)
        ),
        "",
    )
    untimed = form is _COLON and all(line.start is None for line in lines)
    habit = len(usual) > 1 or (
        n_named >= min(2, n_turns) and (2 * n_named > n_turns or (bool(opening) and form is _COLON))
    )
    if not (habit or untimed):
        return [("", line.text) for line in lines]

    known = {spelled(name) for name in names if name}
    split: list[tuple[str, str]] = []
    begun = len(usual) < 2
    for line, head, name in zip(lines, heads, names, strict=True):
        words = line.text[head.end() :].strip() if head and name else line.text
        if not name:
            split.append(_mistyped(line.text, known, strict=n_named >= 0.7 * len(lines)))
        elif spelled(name) in usual or (form is _COLON and len(usual) < 2):
            begun = True
            split.append((name, words))
        elif not begun and form is _COLON and not re.search(r"[.?!…]", words) and line.start is None:
            split.append(("", line.text))  # A heading, such as `Location: Lab 2`.
        else:
            split.append(
                (name if _is_newcomer(name, usual, regular=n_named >= 0.8 * n_turns) else UNSURE, words)
            )
    return split


def _is_followed_by_words(lines: Sequence[Line], index: int) -> bool:
    """Whether a name alone on this line would have words. One with a stamp has none if the next line has its own."""
    following = next((line for line in lines[index + 1 : index + 3] if line.text), None)
    return following is not None and (lines[index].start is None or following.start is None)


def _placed_alike(lines: Sequence[Line], names: list[str]) -> list[str]:
    """Any short line could be a name. A real one recurs, or has its stamp where the others do, and words follow."""
    stamped = [False, *(line.start is not None for line in lines), False]
    places = {
        i: (stamped[i] and not lines[i - 1].text, *stamped[i + 1 : i + 3])
        for i, name in enumerate(names)
        if name
    }
    counts, habit = (
        Counter(names),
        statistics.mode([place for place in places.values() if any(place)] or [()]),
    )
    kept, last = [], ""
    for index, (line, name) in enumerate(zip(lines, names, strict=True)):
        likely = name and (counts[name] > 1 or places[index] == habit) and last in ("", name)
        kept.append(name if likely else "")
        last = kept[-1] if line.text else last
    return kept


def _is_name(head: str, count: int, n_turns: int, form: re.Pattern[str]) -> bool:
    parts = [part for part in re.sub(r"\(.*?\)", "", head).split() if part not in _PARTICLES]
    if _NOT_NAMES.search(head) or not parts:
        return bool(head) and form is _COLON and count >= max(3, n_turns / 10)
    capitals = sum(not part.islower() for part in parts)
    if form is _COLON and (count >= max(3, n_turns / 10) or len(parts) <= min(count, 2)):
        return True
    # Display names run long and mix their case, as `ben's iPhone` does.
    mixed = form is _COLON and 2 * capitals >= len(parts)
    return capitals == len(parts) <= 6 or (count > 1 and (mixed or len(parts) == 1))


def _is_newcomer(name: str, usual: Collection[str], *, regular: bool) -> bool:
    """Whether a name that comes once is another person's, and neither prose nor a slip for one of the `usual`."""
    if re.sub(r"\d+", "", spelled(name)) in {re.sub(r"\d+", "", other) for other in usual}:
        return True
    stem = spelled(name)
    slips = (
        sorted(stem) == sorted(other) or difflib.SequenceMatcher(None, stem, other).ratio() >= 0.75
        for other in usual
        if stem[:-1] != other[:-1]
    )
    return (regular or len(usual) < 2) and not any(slips)


def _mistyped(text: str, known: Collection[str], *, strict: bool) -> tuple[str, str]:
    """`Ben; words` is Ben's. `Ben They said` may be too, if nearly every line starts with a name."""
    if slip := re.match(r"([^;]{1,40}?)\s*;\s*(.*)", text):
        return (slip[1], slip[2]) if spelled(slip[1]) in known else ("", text)
    starts = (
        (text[: gap.start()] for gap in re.finditer(r"[.,]? (?=[^\Wa-z])|$", text[:60])) if strict else ()
    )
    return (UNSURE, text) if any(spelled(start) in known for start in starts) else ("", text)


def split_within(speaker: str, words: str, known: re.Pattern[str]) -> list[tuple[str, str]]:
    """A paragraph's parts, where others break in: `//Ben: words//`, `(Ben: words)`, or `Ben:` after a sentence."""
    parts, host, done = [], speaker, 0
    for mark in known.finditer(words):
        if mark.start() < done:
            continue
        parts.append((host, words[done : mark.start()]))
        closer = {"//": "//", "(": ")", "[": "]"}.get(mark["opener"] or "")
        if closer and (end := words.find(closer, mark.end())) >= 0:
            parts.append((mark["name"], words[mark.end() : end]))
            done = end + len(closer)
        else:
            host, done = mark["name"], mark.end()
    parts.append((host, words[done:]))
    tidied = [(name, said.strip().removesuffix("//").strip()) for name, said in parts]
    return [part for part in tidied if re.search(r"\w", part[1])] or [(speaker, words)]


def names_pattern(names: Collection[str]) -> re.Pattern[str]:
    """For `split_within`. After noScribe's slashes any short name counts."""
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)[:200])) or "(?!)"
    opener = r"(?P<opener>(?<!:)//|[(\[])\s*|(?<=[.?!…])\s+(?:[-–] ?|>> ?)?"
    return re.compile(rf"(?:{opener})(?P<name>{known}|(?<=//)\w{{1,20}}):\s*", re.IGNORECASE)
