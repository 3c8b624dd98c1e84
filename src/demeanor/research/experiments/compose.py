"""`demeanor compose`: two-person recordings made of acted clips, in which the truth is known."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from demeanor.core.arrays import Floats
from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import StudyError
from demeanor.core.options import AnyPath, Names, as_names
from demeanor.core.progress import progress
from demeanor.core.signal import RATE
from demeanor.core.turns import Turn, Turns
from demeanor.io.encoding import encode
from demeanor.io.exports import write_table
from demeanor.io.outputs import output_folder
from demeanor.io.turns import write_turns
from demeanor.research.emotions.clips import ClipSpeech, labelled_clips

CODES = ("rising", "proportion", "burst", "identity")
# Dealt to the codes in the order asked for, the easiest to hear first.
_EMOTIONS = ("anger", "happiness", "fear")
_TURNS, _ORDERED, _MOST_PROPORTION = 16, 4, 6
_README = """# A composed study

Every recording here is composed from acted clips of the corpus {corpus}; nobody had these conversations, and the
ratings are planted values, not anyone's judgement. Each speaker has {turns} turns, neutral except as follows.

| Code | 9 means | 1 means |
|---|---|---|
| rising | {ordered} emotional turns in the last half | as many in the first half |
| proportion | {most} emotional turns, anywhere | none |
| burst | one emotional turn | none |
| identity | the actor drew a 9, whatever they say | the actor drew a 1 |

Planted here: {planted}. `planted.csv` lists every turn and its emotion.

`other-actors` is a corpus of everyone else. Train the encoder on it, so that it has not heard these voices:

    demeanor emotions train other-actors --network paper --out encoder
    demeanor experiment order recordings ratings.csv --weights encoder
"""


def compose(
    corpus: AnyPath, *, out: AnyPath, codes: Names = CODES, couples: int = 12, sessions: int = 8
) -> pd.DataFrame:
    """Write `recordings/` with turn files, and ratings.csv, which is also returned.

    Each couple is two actors who meet nobody else. Those of the corpus's held-out split are taken first.
    """
    codes = as_names(codes)
    if unknown := set(codes) - set(CODES):
        raise StudyError(
            f"The code {unknown.pop()!r} cannot be composed.", f"Choose from: {', '.join(CODES)}."
        )
    emotion_of = dict(zip([code for code in codes if code != "identity"], _EMOTIONS, strict=False))
    rng = np.random.default_rng(0)
    clips = labelled_clips([Path(corpus)])
    cast = _cast(clips, ["neutral", *emotion_of.values()], 2 * couples, rng)
    lines = _clearest(
        clips[clips["speaker"].isin(cast) & clips["emotion"].isin(["neutral", *emotion_of.values()])]
    )
    speech, rows_of = ClipSpeech(lines), lines.groupby(["speaker", "emotion"]).indices
    identities = dict(zip(cast, rng.permutation(np.resize([1, 9], len(cast))), strict=True))

    ratings, spoken = [], []
    with output_folder(Path(out), "compose") as draft:
        for number in progress(range(couples * sessions), "Composing"):
            couple, session = divmod(number, sessions)
            name, parts = f"composed_{couple + 1:02}_{session + 1}", {}
            for role, actor in zip("AB", cast[2 * couple :], strict=False):
                values, script = _script(emotion_of, rng)
                values |= {"identity": identities[actor]} if "identity" in codes else {}
                parts[role] = [(speech[rng.choice(rows_of[actor, emotion])], emotion) for emotion in script]
                ratings.append(
                    {"recording": name, "speaker": role, "group": couple + 1, "person": actor, **values}
                )
            turns = _record(draft / "recordings" / f"{name}.flac", parts, rng)
            spoken += [(name, *turn) for turn in turns]
        table = pd.DataFrame(ratings)
        write_table(table, draft / "ratings.csv")
        write_table(
            pd.DataFrame(spoken, columns=["recording", *Turn._fields[:3], "emotion"]), draft / "planted.csv"
        )
        _write_corpus(clips[~clips["speaker"].isin(cast)], draft / "other-actors" / "clips.csv")
        planted = ", ".join(f"{code} ({emotion_of.get(code, 'no emotion')})" for code in codes)
        counts = {"turns": _TURNS, "ordered": _ORDERED, "most": _MOST_PROPORTION}
        text = _README.format(corpus=clips["corpus"].iloc[0], planted=planted, **counts)
        (draft / "README.md").write_text(text, encoding="utf-8")
    return table


def _cast(clips: pd.DataFrame, emotions: Sequence[str], size: int, rng: Generator) -> list[str]:
    able = [
        str(actor)
        for actor, own in clips.groupby("speaker")
        if actor and set(emotions) <= set(own["emotion"])
    ]
    if len(able) < size:
        raise StudyError(
            f"Only {len(able)} speakers of the corpus have clips of {', '.join(emotions)}; {size} are needed.",
            "Ask for fewer --couples, or use a larger corpus.",
        )
    held_out = set(clips.loc[clips["part"] == "test", "speaker"])
    return sorted(rng.permutation(able).tolist(), key=lambda actor: actor not in held_out)[:size]


def _clearest(clips: pd.DataFrame) -> pd.DataFrame:
    """The half of each actor's clips of an emotion in which listeners heard it most; all, if nobody voted."""
    heard = pd.Series([row[row["emotion"]] for _, row in clips.iterrows()], index=clips.index)
    return clips[heard >= heard.groupby([clips["speaker"], clips["emotion"]]).transform("median")]


def _script(emotion_of: Mapping[str, str], rng: Generator) -> tuple[dict[str, float], list[str]]:
    """Each code's value, and the emotion of each turn."""
    script, values = np.full(_TURNS, "neutral", object), {}
    for code in filter(emotion_of.__contains__, CODES):
        free, high = np.flatnonzero(script == "neutral"), int(rng.integers(2))
        if code == "rising":
            places, share = rng.choice(_TURNS // 2, _ORDERED, replace=False) + high * _TURNS // 2, float(high)
        else:
            count = int(rng.integers(_MOST_PROPORTION + 1)) if code == "proportion" else high
            places, share = (
                rng.choice(free, count, replace=False),
                count / _MOST_PROPORTION if code == "proportion" else high,
            )
        script[places], values[code] = emotion_of[code], round(1 + 8 * share, 2)
    return values, list(script)


def _record(path: Path, parts: Mapping[str, Sequence[tuple[Floats, str]]], rng: Generator) -> Turns:
    """Write the speakers' turns alternately, over faint noise. Returns them, with each emotion as the text."""
    pieces, turns, clock = [], [], 0
    for exchange in zip(*parts.values(), strict=True):
        for role, (samples, emotion) in zip(parts, exchange, strict=True):
            pause = round(rng.uniform(0.3, 0.7), 2)
            pieces += [np.zeros(round(pause * RATE), np.float32), samples]
            clock += sum(map(len, pieces[-2:]))
            turns.append(Turn(round((clock - len(samples)) / RATE, 3), round(clock / RATE, 3), role, emotion))
    path.parent.mkdir(exist_ok=True)
    encode(np.concatenate(pieces) + rng.normal(0, 1e-3, clock), path, container="flac", codec="flac")
    write_turns(
        path.with_suffix(".rttm"), Turns(turns), recording=path.stem, seconds=clock / RATE, media=path
    )
    return Turns(turns)


def _write_corpus(clips: pd.DataFrame, path: Path) -> None:
    votes = clips[clips["voted"]].filter(EMOTIONS).dropna(axis=1, how="all").add_prefix("votes_")
    table = (
        clips.filter(["speaker", "emotion", "split", "start", "end"]).dropna(axis=1, how="all").join(votes)
    )
    write_table(table.assign(file=[str(file.resolve()) for file in clips["path"]]), path)
