"""Who recurs, and so must never be split between folds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from demeanor.core.arrays import Ints
from demeanor.core.options import AnyPath
from demeanor.core.subject import Subject
from demeanor.io.cells import plain, words
from demeanor.io.tables import read_table
from demeanor.study.voices import Voices

FEWEST_GROUPS = 4
LINK_COLUMNS = ["recording", "speaker", "other_recording", "other_speaker", "found_by"]
_ID = re.compile(
    r"(fam(ily)?|couple|dyad|pair|house(hold)?|subj(ect)?|part(icipant)?|person|patient|client|child|case|study|s|p)?(id|no|nr|num|number)"
)
_NOT_PEOPLE = re.compile(
    "site|lab|cent(re|er)|clinic|room|coder|rater|observer|session|visit|wave|time|task|topic|arm"
)
_BY_VOICE = "voices"


@dataclass(frozen=True, eq=False)
class Recurrence:
    """For each speaker in a recording: their group, and the person whom they are. `links` says why, beyond the sheet.

    If the voices join too much of the study for it to be split, they are `heard` in other folds: a number for each.
    """

    groups: Ints
    people: Ints
    links: pd.DataFrame
    heard: Ints | None = None


def find_recurrence(speakers: Sequence[Subject], sheet: pd.DataFrame, links: AnyPath | None) -> Recurrence:
    """`sheet` has each speaker's group and person, blank if unknown. `links` is a links.csv, or "none".

    Speakers share a group if a chain joins them: of the same sound, group or person, or of links.
    """
    who = pd.DataFrame([(s.conversation.id, s.speaker) for s in speakers], columns=LINK_COLUMNS[:2])
    role = who["speaker"].where(np.array([speaker.conversation.named for speaker in speakers]), "")
    # A name in most of the recordings is a role, however many names are beside it.
    rare = 2 * role.groupby(role).transform("size") <= who["recording"].nunique()
    named = [sheet["person"], role.where(rare & (sheet["group"] == ""), "")][: 1 + names_are_people(who)]
    sound = pd.Series([speaker.conversation.content for speaker in speakers])
    stated = [*map(_pairs, named)], [_pairs(sheet["group"]), _pairs(sound)]
    found = _read_links(Path(links), who) if links and links != "none" else {}
    voices = Voices(speakers)
    if links is None:
        found = {name: _pairs(labels) for name, labels in _ids(speakers, role, voices)}
        found[_BY_VOICE] = _pairs(pd.Series(voices.people()).astype(str))

    def joined(*pairs: Ints) -> Ints:
        return _components(len(speakers), pairs)

    known = joined(*stated[0], *stated[1])
    groups, heard = joined(*stated[0], *stated[1], *found.values()), None
    if _BY_VOICE in found and not _can_split(groups) and len(set(groups)) < len(set(known)):
        heard = joined(found.pop(_BY_VOICE))
        groups = joined(*stated[0], *stated[1], *found.values())
    # Within a couple or a family, one role is one person.
    families = joined(_pairs(sheet["group"]), *(pairs for name, pairs in found.items() if name != _BY_VOICE))
    same_role = _pairs(pd.Series(families).astype(str) + " " + role.where(role != "", who["speaker"]))
    people = joined(*stated[0], same_role, found.get(_BY_VOICE, same_role))
    rows = [
        (*who.iloc[first], *who.iloc[second], name)
        for name, pairs in found.items()
        for first, second in pairs
        if known[first] != known[second]
    ]
    return Recurrence(groups, people, pd.DataFrame(rows, columns=LINK_COLUMNS, dtype=str), heard)


def names_are_people(who: pd.DataFrame) -> bool:
    """Roles such as "wife" are few. Many names are people, who may come back in another recording."""
    return bool(who["speaker"].nunique() > 2 * who.groupby("recording")["speaker"].nunique().max() + 2)


def _ids(
    speakers: Sequence[Subject], role: "pd.Series[str]", voices: Voices
) -> Iterator[tuple[str, "pd.Series[str]"]]:
    """Columns, and parts of file names, that tell people apart: by their header, or because the voices agree."""
    columns = pd.DataFrame([speaker.attributes for speaker in speakers]).fillna("")
    parts = pd.DataFrame([re.findall(r"[^\W_]+?\d+|[^\W_]+", s.conversation.id) for s in speakers]).fillna("")
    candidates = {
        f"column {header}": columns[header] for header in columns if not _NOT_PEOPLE.match(plain(str(header)))
    }
    for last in range(parts.shape[1]):
        candidates[f"file names, part {last + 1}"] = parts[last]
        candidates[f"file names, up to part {last + 1}"] = parts.loc[:, :last].sum(axis=1)
    # With no sound to check it by, the first part of the names that looks like a person's number is believed.
    numbered = (
        last for last in range(parts.shape[1]) if not voices.heard.any() and _numbers_people(parts[last])
    )
    believed = f"file names, part {next(numbered, -1) + 1}"
    taken: list[Ints] = []
    for name, labels in candidates.items():
        pairs, count = _pairs((labels + " " + role).where(labels != "", "")), labels.nunique()
        header = name.removeprefix("column ")
        by_header = name != header and bool(_ID.fullmatch(plain(header)) or "id" in words(header))
        new = not any(np.array_equal(pairs, other) for other in taken)
        if new and count >= FEWEST_GROUPS and (by_header or name == believed or voices.agree(*pairs.T)):
            taken.append(pairs)
            yield name, labels


def _numbers_people(labels: "pd.Series[str]") -> bool:
    """Waves and topics are few, or say what they are."""
    many = labels.nunique() > 8 and labels.str.contains(r"\d").all()
    return bool(many and not _NOT_PEOPLE.match(labels.iloc[0].casefold()))


def _pairs(labels: "pd.Series[str]") -> Ints:
    """Each row with the row before it that has the same label, shape (n, 2). A blank is no label."""
    before = (
        pd.Series(np.arange(len(labels)))
        .groupby(labels.to_numpy())
        .shift()
        .where(labels.to_numpy() != "")
        .dropna()
    )
    return np.column_stack([before, before.index]).astype(int)


def _components(count: int, pairs: Sequence[Ints]) -> Ints:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    edges = np.concatenate(pairs)
    graph = coo_array((np.ones(len(edges)), edges.T), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1])


def _can_split(groups: Ints) -> bool:
    return len(set(groups)) >= FEWEST_GROUPS and 2 * np.bincount(groups).max() <= len(groups)


def _read_links(path: Path, who: pd.DataFrame) -> dict[str, Ints]:
    table = read_table(path, lambda header: plain(header) == "recording")
    places = {(recording, speaker): place for place, (recording, speaker) in enumerate(who.to_numpy())}
    ends = [
        [places.get(end) for end in zip(*map(table.__getitem__, side), strict=True)]
        for side in (LINK_COLUMNS[:2], LINK_COLUMNS[2:4])
    ]
    for row, pair in enumerate(zip(*ends, strict=True)):
        if None in pair:
            raise table.problem(
                row, "it links someone who is not among the rated speakers.", "Correct or delete it."
            )
    return {path.name: np.array(ends, int).T.reshape(-1, 2)}
