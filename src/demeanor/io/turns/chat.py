"""TalkBank's CHAT transcripts."""

import re

from demeanor.core.errors import RecordingError
from demeanor.io.turns.source import TurnFile, numbered_lines
from demeanor.io.turns.tiers import Tier, by_speaker

_BULLET = re.compile(r"\x15[^\x15]*?(\d{1,12})_(\d{1,12})-?\x15")
_MARKUP = re.compile(
    r"\[[^\[\]]*\]"  # [/], [: word]
    r"|\([\d:.]+\)"  # pauses
    r"|(?<!\S)(?:&[=*]|\+|0(?!\d))\S*"  # events, linkers, terminators, omitted words
    r"|(?<!\w)(?:xxx|yyy|www)(?!\w)"  # speech that was not transcribed
    r"|@\S*|&[-+~]?|[<>()^:ˈˌ↑↓‡„⌈⌉⌊⌋]"
)


def read_chat(file: TurnFile) -> list[Tier]:
    """Utterances without a time bullet are left out, unless all are."""
    records: list[tuple[str, list[str]]] = []
    for place, line in numbered_lines(file.path):
        if line[0].isspace() and records:
            records[-1][1].append(line)
        else:
            records.append((place, [line]))

    names: dict[str, str] = {}
    turns, untimed = [], []
    for place, lines in records:
        tier, _, content = " ".join(lines).partition(":")
        if tier == "@Participants":
            # An entry is a code, an optional name, and a role.
            names = {entry[0]: entry[1] for entry in map(str.split, content.split(",")) if len(entry) > 2}
            names = names if len(set(names.values())) == len(names) else {}
        elif tier.startswith("*"):
            text = _MARKUP.sub("", _BULLET.sub(" ", content))
            text = re.sub(r" (?=[.,?!])", "", " ".join(text.split()))
            speaker = names.get(tier[1:], tier[1:])
            # An utterance of `0` is an action without speech.
            if not re.search(r"\w", text) and content.lstrip().startswith("0"):
                continue
            if bullets := _BULLET.findall(content):
                turns += file.turn(
                    place, int(bullets[0][0]) / 1000, int(bullets[-1][1]) / 1000, speaker, text
                )
            else:
                untimed.append((speaker, text))
    if not turns and not untimed and not file.faults:
        raise RecordingError(f"{file.path.name} has no utterance.", "Start each with a code, as in *MOT:.")
    if not turns:
        file.script = untimed
    elif untimed:
        problem = f"{file.path.name} has utterances without a time bullet, which are left out: {len(untimed)} in all."
        file.warnings.append((problem, "Link them to the audio in CLAN."))
    return by_speaker(turns)
