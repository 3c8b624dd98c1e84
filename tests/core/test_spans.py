import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from demeanor.core.signal import RATE, Joined
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn, Turns

pairs = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=6)


def cells(stretches):
    return {cell for start, end in stretches for cell in range(int(start), int(end))}


@given(pairs, pairs)
def test_spans_behave_as_sets_of_seconds(first, second):
    a, b = Spans(first), Spans(second)
    assert cells(a | b) == cells(first) | cells(second)
    assert cells(a & b) == cells(first) & cells(second)
    assert cells(a - b) == cells(first) - cells(second)
    assert a.seconds == len(cells(first))
    assert set(np.flatnonzero(a.contains(np.arange(21.0)))) == cells(first)


def test_only_short_gaps_are_bridged():
    assert list(Spans([(0, 1), (1.2, 2), (3, 4)]).bridged(0.5)) == [(0, 2), (3, 4)]


def test_overlap_belongs_to_neither_speaker():
    turns = Turns([Turn(2, 5, "B"), Turn(0, 3, "A")])
    assert turns.speakers == ["A", "B"]
    assert (list(turns.alone("A")), list(turns.alone("B"))) == ([(0, 2)], [(3, 5)])


@given(pairs, st.integers(0, 25), st.integers(0, 25))
def test_joined_speech_reads_as_its_stretches_back_to_back(stretches, start, stop):
    joined = Joined(np.arange(20, dtype=np.float32), Spans(np.array(stretches) / RATE))
    assert joined[start:stop].tolist() == sorted(cells(stretches))[start:stop]


def test_a_second_that_ends_on_a_join_does_not_reach_across_the_pause():
    joined = Joined(np.zeros(10 * RATE, np.float32), Spans([(1, 2), (5, 7)]))
    start, end = joined.file_times(np.array([0.0, 1.0, 0.5]), np.array([1.0, 2.0, 1.5]))
    assert (start.tolist(), end.tolist()) == ([1, 5, 1.5], [2, 6, 5.5])
