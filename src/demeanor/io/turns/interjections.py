"""Where one speaker breaks into another's paragraph."""

import re
from collections.abc import Collection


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
    tidied = [(name, said.strip().removeprefix("//").removesuffix("//").strip()) for name, said in parts]
    return [part for part in tidied if re.search(r"\w", part[1])] or [(speaker, words)]


def names_pattern(names: Collection[str]) -> re.Pattern[str]:
    """For `split_within`. After noScribe's slashes any short name counts."""
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)[:200])) or "(?!)"
    opener = r"(?P<opener>(?<!:)//|[(\[])\s*|(?<=[.?!…])\s+(?:[-–] ?|>> ?)?"
    return re.compile(rf"(?:{opener})(?P<name>{known}|(?<=//)\w{{1,20}}):\s*", re.IGNORECASE)
