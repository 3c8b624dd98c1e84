"""Tying what coders marked in time to a recording's turns, whose bounds are never quite the same."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats, Ints
from demeanor.core.conversation import Conversation, Note, Problem
from demeanor.core.errors import StudyError
from demeanor.core.spans import Spans
from demeanor.core.subject import EVERYONE
from demeanor.speakers.diarization import DIARIZED

NONE = "none"
UNCODED = (NONE, "skip")
# Seconds by which a coder's onset may be off. A label at a point in time is about the second that follows it.
_SLACK, _POINT = 0.4, 1.0
# Up to this share of anything is an accident of timing. More is how the scheme works.
_OFTEN = 0.1
_CODING = ["recording", "rater", "code"]


@dataclass(eq=False)
class CodedTurns:
    """`rows` are a sheet's, with each one's `voice` and `turn`, and that turn's times."""

    rows: pd.DataFrame
    categories: dict[str, tuple[str, ...]]
    notes: list[Note]
    problems: list[Problem]


def turn_table(conversations: Mapping[str, Conversation]) -> pd.DataFrame:
    turns = [
        (name, at, *turn[:3], each.source == DIARIZED)
        for name, each in conversations.items()
        for at, turn in enumerate(each.turns)
    ]
    return pd.DataFrame(turns, columns=["recording", "turn", "start", "end", "voice", "diarized"])


def marked_turns(rows: pd.DataFrame) -> pd.DataFrame:
    """A `turn_table` with no recording to go by: the first coder's rows, and the others' that meet none of those."""
    turns = rows[["recording", "start", "end", "voice"]][:0]
    for _, own in rows.assign(end=lasting(rows)).groupby("rater"):
        new = ~np.isin(np.arange(len(own)), _overlaps(own, turns)["row"])
        turns = pd.concat([turns, own.loc[new, turns.columns]]).sort_values(
            ["recording", "start"], ignore_index=True
        )
    return turns.assign(turn=np.arange(len(turns)))


def are_turns(rows: pd.DataFrame, turns: pd.DataFrame, *, categorical: bool) -> bool:
    """Whether timed rows are about turns, rather than about stretches of a set length or of many turns."""
    best = _overlaps(rows, turns).sort_values("seconds").drop_duplicates("row", keep="last")
    length = (rows["end"] - rows["start"]).to_numpy()
    inside = best["seconds"] / np.fmax(length[best["row"]], _POINT * (length[best["row"]] == 0))
    if np.sum(np.fmin(inside, best["covered"]) > 0.7) > len(rows) / 2:
        return True
    regular = np.median(length) > 0 and np.mean(np.isclose(length, np.median(length), rtol=0.02)) > 0.7
    return not regular and (categorical or bool(np.sum(inside > 0.5) > len(rows) / 2))


def code_turns(
    rows: pd.DataFrame, turns: pd.DataFrame, categories: Mapping[str, tuple[str, ...]], uncoded: str | None
) -> CodedTurns:
    """A row goes to the turn that it overlaps most, and to any other that it mostly covers."""
    rows = rows.reset_index(drop=True)
    pairs = _overlaps(rows, turns).sort_values("seconds", kind="stable")
    pairs = pairs[~pairs.duplicated("row", keep="last") | (pairs["covered"] > 0.5)]
    tied = rows.drop(columns=["start", "end", "voice"]).iloc[pairs["row"]].reset_index(drop=True)
    tied = tied.join(turns.drop(columns="recording").iloc[pairs["place"]].reset_index(drop=True))
    coded = CodedTurns(tied, dict(categories), [], [])
    lost = pd.Series(~rows.index.isin(pairs["row"])).groupby(rows["recording"]).agg(["sum", "mean"])
    for recording, count, share in lost[lost["sum"] > 0].itertuples():
        text = (
            f"{count} of the coded rows of {recording} fall on no turn of their speaker, and were left out."
        )
        if share > 2 * _OFTEN:
            coded.problems.append(Problem(recording, text, "Check its speakers' names, and the rows' times."))
        else:
            coded.notes.append(Note(recording, text))
    blank = _uncoded(tied, rows, turns, uncoded, list(categories))
    for code in categories:
        _one_label_each(coded, code, blank[blank["code"] == code])
    numbers = ~coded.rows["code"].isin(coded.categories)
    coded.rows.loc[numbers, "value"] = (
        coded.rows[numbers].groupby([*_CODING, "turn"])["value"].transform("mean")
    )
    coded.rows = coded.rows.drop_duplicates([*_CODING, "turn"], keep="last")
    return coded


def ask_if_often(unlabelled: float) -> None:
    if unlabelled > _OFTEN:
        raise StudyError(
            f"{unlabelled:.0%} of the turns in the coded recordings have no label, which can mean two things.",
            "Add --uncoded none if no behaviour occurred there, or --uncoded skip if they were not coded.",
        )


def lasting(rows: pd.DataFrame) -> Floats:
    """Each row's end, with a little length for a point in time."""
    return np.where(rows["end"] > rows["start"], rows["end"], rows["start"] + _POINT)


def _uncoded(
    tied: pd.DataFrame, rows: pd.DataFrame, turns: pd.DataFrame, uncoded: str | None, codes: list[str]
) -> pd.DataFrame:
    """The turns to be labelled `NONE`: those of a role that has the code, in a recording that the coder coded."""
    if uncoded not in (None, *UNCODED):
        raise StudyError(f"Uncoded turns cannot be {uncoded!r}.", f"Choose {' or '.join(UNCODED)}.")
    roles = tied.loc[tied["code"].isin(codes), ["code", "voice"]].drop_duplicates()
    if uncoded is None:
        # A diarized turn within someone's coded turn may be a piece of it.
        covered, diarized = np.zeros(len(turns)), turns.loc[turns["diarized"], "recording"]
        for recording, own in rows[rows["recording"].isin(diarized)].groupby("recording"):
            marked = Spans(np.column_stack([own["start"], np.fmax(own["end"], own["start"] + 1e-3)]))
            at = np.flatnonzero(turns["recording"] == recording)
            covered[at] = marked.contains((turns["start"].iloc[at] + turns["end"].iloc[at]).to_numpy() / 2)
        eligible = turns["voice"].isin(roles["voice"]) & turns["recording"].isin(rows["recording"])
        labelled = pd.MultiIndex.from_frame(turns[["recording", "turn"]]).isin(
            pd.MultiIndex.from_frame(tied[["recording", "turn"]])
        )
        # Many a short turn is little of the time, but much of the counts.
        sizes = np.array([eligible, (turns["end"] - turns["start"]) * eligible], float)
        ask_if_often((sizes @ (~labelled & (covered == 0)) / sizes.sum(axis=1).clip(1e-9)).max())
    sessions = (
        tied[["recording", "rater"]].drop_duplicates()
        if uncoded == NONE
        else tied[["recording", "rater"]][:0]
    )
    every = (
        sessions.merge(turns)
        .merge(roles)
        .merge(tied[[*_CODING, "turn"]].drop_duplicates(), how="left", indicator=True)
    )
    return every[every.pop("_merge") == "left_only"]


def _one_label_each(coded: CodedTurns, code: str, blank: pd.DataFrame) -> None:
    """If turns often have several labels, each label becomes a code of its own. If not, the longest counts."""
    own, rest = (coded.rows[rows] for rows in (coded.rows["code"] == code, coded.rows["code"] != code))
    labels = coded.categories.pop(code)
    several = own.groupby([*_CODING, "turn"])["value"].nunique() > 1
    if len(blank):
        labels += (NONE,) * (NONE not in labels)
        own = pd.concat([own, blank.assign(value=float(labels.index(NONE)))])
    if several.mean() > _OFTEN:
        parts = []
        for index, label in enumerate(labels):
            if label != NONE:
                coded.categories[name := f"{code}: {label}"] = (label, NONE)
                parts.append(
                    own.assign(code=name, value=1.0 * (own["value"] != index)).sort_values(
                        "value", ascending=False
                    )
                )
        own, said = pd.concat(parts), "each label is a code of its own"
    else:
        coded.categories[code], said = labels, "the label that covers most of the turn was kept"
    if several.any():
        coded.notes.append(
            Note("", f"{several.sum()} turns have several labels of {code} from one coder, so {said}.")
        )
    coded.rows = pd.concat([rest, own], ignore_index=True)


def _overlaps(rows: pd.DataFrame, turns: pd.DataFrame) -> pd.DataFrame:
    """Each `row` and the `place` of each turn of its speaker that it meets.

    They share so many `seconds`, by which a share of the turn is `covered`.
    """
    start = rows["start"].to_numpy()
    end = lasting(rows)
    bounds, voices = turns[["start", "end"]].to_numpy(), turns["voice"].to_numpy()
    places: Any = turns.groupby("recording").indices
    speakers: Any = rows.groupby(["recording", "voice"]).indices
    found = [np.empty((2, 0), int)]
    for (recording, voice), own in speakers.items():
        theirs = places.get(recording, np.empty(0, int))
        theirs = theirs if voice == EVERYONE else theirs[voices[theirs] == voice]
        mine, near = _meeting(start[own] - _SLACK, end[own] + _SLACK, bounds[theirs])
        found.append(np.array([own[mine], theirs[near]]))
    row, place = np.hstack(found)
    seconds = np.fmin(end[row], bounds[place, 1]) - np.fmax(start[row], bounds[place, 0])
    covered = seconds / np.fmax(np.diff(bounds[place]).ravel(), 1e-9) * (rows["end"] > start).to_numpy()[row]
    return pd.DataFrame({"row": row, "place": place, "seconds": seconds, "covered": covered})


def _meeting(start: Floats, end: Floats, bounds: Floats) -> tuple[Ints, Ints]:
    """The pairs of a stretch and a row of `bounds`, which are in order of start, that overlap."""
    first = np.searchsorted(np.maximum.accumulate(bounds[:, 1]), start, side="right")
    counts = (np.searchsorted(bounds[:, 0], end) - first).clip(0)
    mine = np.repeat(np.arange(len(start)), counts)
    theirs = np.arange(len(mine)) - np.repeat(np.cumsum(counts) - counts - first, counts)
    met = bounds[theirs, 1] > start[mine]
    return mine[met], theirs[met]
