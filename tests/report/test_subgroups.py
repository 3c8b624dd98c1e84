from dataclasses import replace

import pytest
from studies import planted

from demeanor.evaluation.breakdowns import CurvePoint, more_would_help, subgroups
from demeanor.study.predictions import Predictions


@pytest.mark.parametrize(
    ("sites", "expected"),
    [
        ("abcdefghi" * 3, dict.fromkeys("abcdefghi", 3)),
        ("aaabbbcdefghi", {"a": 3, "b": 3, "7 rarer values": 7}),
    ],
)
def test_a_column_with_many_values_is_never_dropped(sites, expected):
    made, _ = planted(len(sites), seconds=1)
    people = tuple(replace(each, attributes={"site": sites[i]}) for i, each in enumerate(made.subjects))
    rows = subgroups(Predictions(replace(made, subjects=people), made.means, made.groups))
    assert {row.subgroup: row.n for row in rows} == expected


@pytest.mark.parametrize(("last", "answer"), [(0.8, "probably"), (0.6, "little")])
def test_a_curve_that_ends_by_falling_is_not_still_rising(last, answer):
    curve = [CurvePoint("code", 10, value, 0.2, 0.9) for value in (0.5, 0.7, last)]
    assert more_would_help(curve, "code") == answer
