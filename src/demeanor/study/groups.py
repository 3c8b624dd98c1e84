"""Who must never be split between folds."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from demeanor.core.arrays import Ints
from demeanor.core.subject import Subject

log = logging.getLogger(__name__)


def find_groups(targets: pd.DataFrame, subjects: Sequence[Subject]) -> Ints:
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
