"""Any corpus, listed in a clips.csv."""

from pathlib import Path

import pandas as pd

from demeanor.io.cells import plain, to_number
from demeanor.research.corpora.clips import (
    EXTRAS,
    clip_table,
    emotion_named,
    read_labels,
    shares,
    split_named,
)


def read_listing(path: Path) -> pd.DataFrame:
    """A table with `file`, relative to the table, and whichever other columns are known."""
    table = read_labels(path, "file")
    if "" in table["file"]:
        raise table.problem(table["file"].index(""), "the row names no file.", "Name it, or remove the row.")
    clips = pd.DataFrame(
        {"path": [path.parent / file.replace("\\", "/") for file in table["file"]], "emotion": ""}
    )
    for name in filter(table.find, ("speaker", "emotion", "start", "end", *EXTRAS)):
        clips[name] = table.seconds(name) if name in ("start", "end") else table[name]
    for name in clips.columns.intersection(["age", "turn"]):
        clips[name] = clips[name].map(to_number)
    if table.find("split"):
        clips["split"] = splits = [split_named(label) for label in table["split"]]
        if None in splits:
            row = splits.index(None)
            raise table.problem(row, f"{table['split'][row]!r} is not a split.", "Use train, valid or test.")
    votes = {
        emotion_named(plain(header).removeprefix("votes")): table.numbers(header)
        for header in table.columns
        if plain(header).startswith("votes") and plain(header) not in ("votes", "votestotal")
    }
    return clip_table(path.resolve().parent.name, clips, shares(pd.DataFrame(votes).fillna(0)))
