"""TalkBank's CHAT transcripts."""

import re
from pathlib import Path

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turn
from demeanor.io.turns.source import checked, numbered_lines

_BULLET = re.compile(r"\x15[^\x15]*?(\d{1,12})_(\d{1,12})-?\x15")
_MARKUP = re.compile(
    r"\[[^\[\]]*\]"  # [/], [: word]
    r"|\([\d:.]+\)"  # pauses
    r"|(?<!\S)(?:&[=*]|\+|0(?!\d))\S*"  # events, linkers, terminators, omitted words
    r"|(?<!\w)(?:xxx|yyy|www)(?!\w)"  # speech that was not transcribed
    r"|@\S*|&[-+~]?|[<>()^:ˈˌ↑↓‡„⌈⌉⌊⌋]"
)


def read_chat(path: Path, recording: str) -> list[Turn]:
    """Utterances without a time bullet are left out."""
    records: list[tuple[str, list[str]]] = []
    for place, line in numbered_lines(path):
        if line[0].isspace() and records:
            records[-1][1].append(line)
        else:
            records.append((place, [line]))

    names: dict[str, str] = {}
    turns = []
    for place, lines in records:
        tier, _, content = " ".join(lines).partition(":")
        if tier == "@Participants":
            # An entry is a code, an optional name, and a role.
            names = {entry[0]: entry[1] for entry in map(str.split, content.split(",")) if len(entry) > 2}
            names = names if len(set(names.values())) == len(names) else {}
        elif tier.startswith("*") and (bullets := _BULLET.findall(content)):
            text = _MARKUP.sub("", _BULLET.sub(" ", content))
            text = re.sub(r" (?=[.,?!])", "", " ".join(text.split()))
            start, end = int(bullets[0][0]) / 1000, int(bullets[-1][1]) / 1000
            # An utterance of `0` is an action without speech.
            if re.search(r"\w", text) or not content.lstrip().startswith("0"):
                turns.append(checked(place, start, end, names.get(tier[1:], tier[1:]), text))
    if not turns:
        raise RecordingError(
            f"{path.name} has no utterance with a time bullet.",
            "Link it to the audio in CLAN, or save its words as `Name: words` lines in a .txt file.",
        )
    return turns
