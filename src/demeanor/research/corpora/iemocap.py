"""IEMOCAP: acted dialogues, with each observer's categories."""

import re
from collections import Counter
from pathlib import Path

import pandas as pd

from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import StudyError
from demeanor.io.text import read_text
from demeanor.research.corpora.clips import below, clip_table, emotion_named, shares

_TURN = re.compile(
    r"^\[([\d.]+) - ([\d.]+)\]\s+((Ses\d\d)\w+_([FM])\d+)\s+(\w+)(.*(?:\n[^\[\n].*)*)", re.MULTILINE
)
_LABELS = {"exc": "excitement", "fru": "frustration", "oth": "other", "xxx": ""}


def read_iemocap(dialog: Path) -> pd.DataFrame:
    """Every session, given one session's `dialog`. Excitement is not merged into happiness."""
    clips, votes = [], []
    for file in below(dialog.parents[1], "Session*/dialog/EmoEvaluation/*.txt", depth=1):
        session = file.parents[2]
        said = _transcript(session / "dialog" / "transcriptions" / file.name)
        turns = sorted(_TURN.findall(read_text(file, StudyError)), key=lambda turn: float(turn[0]))
        for number, (start, end, name, pair, sex, label, block) in enumerate(turns):
            sentence = session / "sentences" / "wav" / file.stem / f"{name}.wav"
            stretch = {
                "path": session / "dialog" / "wav" / f"{file.stem}.wav",
                "start": float(start),
                "end": float(end),
            }
            clips.append(
                ({"path": sentence} if sentence.is_file() else stretch)
                | {"speaker": pair + sex, "emotion": _LABELS.get(label, label), "text": said.get(name, "")}
                | {"sex": "female" if sex == "F" else "male", "dialogue": file.stem, "turn": number}
            )
            votes.append(_votes(block))
    return clip_table("iemocap", pd.DataFrame(clips), shares(pd.DataFrame(votes).fillna(0)))


def _votes(block: str) -> dict[str, float]:
    """Actors' own votes do not count. An observer who chose several categories divides one among them."""
    votes = dict.fromkeys(EMOTIONS, 0.0)
    for line in re.findall(r"^C-E\d+:([^(\n]*)", block, re.MULTILINE):
        chosen = [emotion_named(category.split()[0]) for category in line.split(";") if category.strip()]
        for emotion, count in Counter(chosen).items():
            votes[emotion] = votes.get(emotion, 0) + count / len(chosen)
    return votes


def _transcript(path: Path) -> dict[str, str]:
    text = read_text(path, StudyError) if path.is_file() else ""
    return dict(re.findall(r"^(Ses\w+) \[[^\]]*\]: *(.*)", text, re.MULTILINE))
