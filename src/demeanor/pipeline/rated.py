"""A `Study` from a folder of recordings and a sheet of ratings."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from demeanor.core.arrays import Ints
from demeanor.core.conversation import Conversation, Problem, Status
from demeanor.core.errors import StudyError
from demeanor.core.options import Names, Pairs, Range, as_names
from demeanor.core.study import Study
from demeanor.core.subject import EVERYONE, Subject
from demeanor.io.ratings import Ratings, inspect_ratings, read_attributes, read_ratings
from demeanor.io.tables import listed
from demeanor.pipeline.batch import AnyPath, Batch, BatchOptions, Paths
from demeanor.pipeline.matching import match_speakers, missing_recordings
from demeanor.primitives.encoders import Encoder

log = logging.getLogger(__name__)
FEWEST_GROUPS = 4
_ABOUT_GROUPS = " A group is a couple or the like; if your column names study arms, add --columns group="
_KEYS = ["recording", "speaker", "start", "end"]


class StudyOptions(BatchOptions, total=False):
    """The fields of `Batch` and of `Sheet`, which commands on a rated study take as keywords."""

    codes: Names
    columns: Pairs
    missing: Names
    scale: Range
    people: AnyPath | pd.DataFrame | None
    confounds: Names


@dataclass(frozen=True, eq=False)
class Sheet:
    """The ratings, and how to read them; see `read_ratings`.

    people : a second sheet, of attributes such as sex and age, by recording and speaker.
    confounds : attributes, from either sheet, for the baseline that the model should beat.
    """

    source: AnyPath | pd.DataFrame
    codes: Names = None
    columns: Pairs = None
    missing: Names = ()
    scale: Range = None
    people: AnyPath | pd.DataFrame | None = None
    confounds: Names = ()

    def read(self) -> Ratings:
        people, options = self._people_and_options()
        return _with_people(read_ratings(_table(self.source), **options), people)

    def inspect(self) -> tuple[Ratings, list[StudyError]]:
        people, options = self._people_and_options()
        ratings, problems = inspect_ratings(_table(self.source), **options)
        return _with_people(ratings, people), problems

    def _people_and_options(self) -> tuple[pd.DataFrame | None, dict[str, Any]]:
        people = None if self.people is None else read_attributes(_table(self.people), missing=self.missing)
        attributes = [
            name for name in as_names(self.confounds) if people is None or name.casefold() not in people
        ]
        options = {name: getattr(self, name) for name in ("codes", "columns", "missing", "scale")}
        return people, options | {"attributes": attributes}


def split_options(
    recordings: Paths, ratings: AnyPath | pd.DataFrame, options: StudyOptions
) -> tuple[Batch, Sheet]:
    given: dict[str, Any] = dict(options)
    for_batch = {name: given.pop(name) for name in BatchOptions.__annotations__ if name in given}
    return Batch(recordings, **for_batch), Sheet(ratings, **given)


def load_study(batch: Batch, ratings: Ratings, encoders: Iterable[Encoder]) -> tuple[Study, list[Problem]]:
    """Listen to the rated recordings. One that is absent or unusable is left out, with a problem.

    A rating that might belong to another recording or voice stops everything.
    """
    rows = ratings.rows.dropna(subset="value")
    recordings = {recording.id: recording for recording in batch.find()}
    absent = list(missing_recordings(rows, recordings))
    _refuse([problem for problem, misspelt in absent if misspelt])
    conversations, problems = batch.listen(
        encoders, [recordings[name] for name in sorted({*rows["recording"]} & {*recordings})]
    )
    problems += [problem for problem, _ in absent]

    rows, untied = tie(rows, conversations)
    _refuse(untied)
    study = _assemble(rows, ratings, {conversation.id: conversation for conversation in conversations})
    usable = np.array([subject.status == Status.OK for subject in study.subjects], bool)
    problems += [
        _left_out(subject) for subject in study[~usable].subjects if subject.status != Status.DAMAGED
    ]
    _check_speaker_column(study)
    study = study[usable]
    whole = any(subject.speaker == EVERYONE for subject in study.subjects)
    log.info(
        "%d rated %s, in %d independent groups.\n",
        len(study),
        "conversations or stretches, with all speakers together" if whole else "speakers or stretches",
        len(np.unique(study.groups)),
    )
    for code, means in zip(study.codes, study.means.T, strict=True):
        if (count := len(np.unique(study.groups[~np.isnan(means)]))) < FEWEST_GROUPS:
            why = (
                f" {len(problems)} were left out; the first: {' '.join(problems[0][1:])}" if problems else ""
            )
            raise StudyError(
                f"{code!r} has usable ratings for {count} separate people or groups, and needs {FEWEST_GROUPS}.{why}",
                "Rate more recordings (30 or more is a fair start), or choose other codes with --codes."
                + (_ABOUT_GROUPS if ratings.attributes["group"].any() else ""),
            )
    return study, sorted(problems)


def tie(rows: pd.DataFrame, conversations: Sequence[Conversation]) -> tuple[pd.DataFrame, list[Problem]]:
    """The rows that belong to a voice in `conversations`, with its name as `voice`, and why others do not."""
    rated: dict[str, dict[str, int]] = {}
    for recording, speaker, line in rows.drop_duplicates(_KEYS[:2])[[*_KEYS[:2], "line"]].to_numpy():
        rated.setdefault(recording, {})[speaker] = line
    pairs, problems = [], []
    for conversation in conversations:
        matched, untied = match_speakers(conversation, rated.get(conversation.id, {}))
        pairs += [(conversation.id, *names) for names in matched.items()]
        problems += untied
    return rows.merge(pd.DataFrame(pairs, columns=[*_KEYS[:2], "voice"], dtype=str)), problems


def _assemble(rows: pd.DataFrame, ratings: Ratings, conversations: Mapping[str, Conversation]) -> Study:
    rows = rows.fillna({"start": 0, "end": np.inf}).sort_values(["recording", "voice", "start", "end"])
    keys = ["recording", "voice", "start", "end"]
    targets = rows.drop_duplicates(keys)[[*_KEYS, "voice"]].merge(ratings.attributes, how="left")
    described = targets.drop(columns=[*_KEYS, "voice", "group", "person"], errors="ignore").rename(
        columns=str.casefold
    )
    described = described.astype(str).where(described.notna(), "")
    subjects = tuple(
        Subject(
            conversations[recording], voice, start, end, dict(zip(described.columns, attributes, strict=True))
        )
        for (recording, voice, start, end), attributes in zip(
            targets[keys].to_numpy(), described.to_numpy(), strict=True
        )
    )
    raters, names = pd.factorize(rows["rater"], sort=True)
    values = np.full((len(subjects), len(ratings.codes), len(names)), np.nan)
    values[
        rows.groupby(keys).ngroup(), pd.Index(ratings.codes).get_indexer(pd.Index(rows["code"])), raters
    ] = rows["value"]
    return Study(subjects, tuple(ratings.codes), values, _groups(targets, subjects))


def _groups(targets: pd.DataFrame, subjects: Sequence[Subject]) -> Ints:
    """Subjects share a group if a chain of the same sound, the same `group` or the same `person` joins them."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if not subjects:
        return np.empty(0, int)
    links = targets.filter(["group", "person"]).assign(sound=[s.conversation.content for s in subjects])
    if _names_are_people(targets):
        ungrouped = targets.loc[targets["group"] == "", "speaker"]
        links["name"] = targets["speaker"].where(targets["speaker"].isin(ungrouped))
    edges = links.melt(ignore_index=False).dropna().query("value != ''")
    nodes = len(subjects) + edges.groupby(["variable", "value"]).ngroup().to_numpy()
    graph = coo_array((np.ones(len(nodes)), (edges.index, nodes)), shape=(nodes.max() + 1,) * 2)
    return np.asarray(connected_components(graph, directed=False)[1][: len(subjects)])


def _names_are_people(targets: pd.DataFrame) -> bool:
    """Roles such as "wife" are few. Many names are people, who may come back in another recording."""
    names, at_once = targets["speaker"].nunique(), targets.groupby("recording")["speaker"].nunique().max()
    if names > 2 * at_once + 2:
        return True
    if names > at_once and "person" not in targets and (targets["group"] == "").any():
        log.warning(
            "The speakers' names (%s) are taken as roles that different people fill in each recording. If they "
            "name people who come back, add a `person` column, or the model will look better than it is.",
            ", ".join(targets["speaker"].unique()),
        )
    return False


def _with_people(ratings: Ratings, people: pd.DataFrame | None) -> Ratings:
    if people is None:
        return ratings
    keys = _KEYS[:2] if people["speaker"].any() else _KEYS[:1]
    own = ratings.attributes.assign(group=lambda table: table["group"].mask(table["group"] == ""))
    added = own[keys].merge(people, how="left", on=keys)
    if len(absent := added[added["group"].isna()]) == len(added):
        raise StudyError(
            "No row of the people sheet matches a rated recording and speaker.", "Use the same ids in both."
        )
    if len(absent):
        log.warning("The people sheet has no row for %s.", listed(absent["recording"].unique()))
    return replace(ratings, attributes=own.combine_first(added).fillna({"group": ""}))


def _table(source: AnyPath | pd.DataFrame) -> Path | pd.DataFrame:
    return source if isinstance(source, pd.DataFrame) else Path(source)


def _check_speaker_column(study: Study) -> None:
    """A column that names the voices, under a header that we did not recognise, must not be ignored."""
    for subject in study.subjects:
        for column, text in subject.attributes.items():
            if subject.speaker == EVERYONE and text in subject.conversation.voices:
                raise StudyError(
                    f"The column {column!r} seems to say who was rated, as {text!r} is a speaker.",
                    f'Add --columns "speaker={column}", or remove it to rate whole conversations.',
                )


def _left_out(subject: Subject) -> Problem:
    when = f" from {subject.start:g} to {subject.end:g} s" if np.isfinite(subject.end) else ""
    return Problem(
        subject.conversation.id,
        f"The ratings of {subject.speaker or 'the recording'}{when} were left out: {subject.status}.",
        "Listen to it, and check its turns.",
    )


def _refuse(problems: Sequence[Problem]) -> None:
    if problems:
        more = f" `demeanor check` lists all {len(problems)}." if len(problems) > 1 else ""
        raise StudyError(problems[0].problem, problems[0].remedy + more)
