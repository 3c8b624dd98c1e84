"""When each rating or label applies."""

import numpy as np
import pandas as pd

from demeanor.core.errors import StudyError
from demeanor.io.cells import to_times, unit_of
from demeanor.io.ratings.layout import Layout

# Two coders mark the same stretch if both its ends agree within this many seconds, and this share of its length.
_NEAR, _NEAR_SHARE = 1.0, 0.2


def with_seconds(
    rows: pd.DataFrame, layout: Layout, labelled: "pd.Series[bool]"
) -> tuple[pd.DataFrame, list[StudyError]]:
    """Turn `start` and `end` into seconds, and leave out what has no place. Only a label may mark a point."""
    written = rows[["start", "end"]]
    headers = [layout.roles.get(role, "") for role in ("start", "end")]
    unit = unit_of(headers[0]) or unit_of(headers[1]) or 1.0
    start, end = (
        pd.Series(to_times(header, written[role].tolist(), unit=unit), rows.index, dtype=float)
        for header, role in zip(headers, ("start", "end"), strict=True)
    )
    if layout.lasts:
        end = (start + end).round(6)
    rows = rows.assign(start=start, end=end if headers[1] else start)
    sound = (start >= 0) & ((rows["end"] > start) | (labelled & (rows["end"] == start)))
    if not (wrong := (written != "").any(axis=1) & ~sound).any():
        return rows, []
    opens, closes = written[wrong].iloc[0]
    problem = f"{layout.table.at(rows.loc[wrong, 'line'])}: {opens!r} to {closes!r} is not a stretch of time."
    remedy = "Give both a start and an end, in seconds (75.5) or as minutes and seconds (1:15.5)."
    return rows[~wrong], [StudyError(problem, remedy)]


def snapped(rows: pd.DataFrame, rated: "pd.Series[bool]") -> tuple[pd.DataFrame, list[str]]:
    """Coders' `rated` stretches that differ by a frame or so take the times of the earliest; and a note if any do."""
    keys = ["recording", "speaker", "start", "end"]
    timed = rows[rated & rows["start"].notna()].sort_values(keys)
    times = timed[["start", "end"]].to_numpy(copy=True)
    head, seen = (None, None, 0.0, 0.0), dict[str, tuple[float, float]]()
    stretches = timed[[*keys, "rater"]].to_numpy().tolist()
    for index, (recording, speaker, start, end, rater) in enumerate(stretches):
        near = max(start - head[2], abs(end - head[3])) <= min(_NEAR, _NEAR_SHARE * (end - start))
        if (recording, speaker) == head[:2] and near and seen.setdefault(rater, (start, end)) == (start, end):
            times[index] = head[2:]
        else:
            head, seen = (recording, speaker, start, end), {rater: (start, end)}
    if not (shift := np.abs(times - timed[["start", "end"]].to_numpy()).max(initial=0)):
        return rows, []
    rows = rows.copy()
    rows.loc[timed.index, ["start", "end"]] = times
    return rows, [f"Coders' stretches that differ by up to {shift * 1000:.0f} ms were taken to be the same."]
