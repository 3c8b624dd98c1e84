import numpy as np
import pytest
from moods import simulate

from demeanor.core.frames import Frames
from demeanor.stats.coupling import Coupling, coupling


def alternating(first, second):
    """Turns of one 2 s row each, with this arousal."""
    return [
        Frames(shares[:, None], start, start + 2, ("arousal",))
        for offset, shares in ((0, first), (2, second))
        for start in [offset + 4.0 * np.arange(len(shares))]
    ]


def verdicts(count, **settings):
    rng = np.random.default_rng(0)
    pairs = [coupling(*simulate(rng, minutes=10, **settings)) for _ in range(count)]
    return np.array([[each.follows == "yes" for each in pair] for pair in pairs])


def test_an_echo_beats_every_mismatch_in_its_own_direction_only():
    shares = np.random.default_rng(0).uniform(size=41)
    leader, echo = coupling(*alternating(shares, shares))
    assert echo == (40, pytest.approx(1), 1 / 80)
    assert (leader.follows, echo.follows) == ("no", "yes")
    assert coupling(*alternating(shares, shares)[::-1]) == (echo, leader)


def test_planted_coupling_is_found():
    leader, follower = verdicts(30, pull=1).mean(axis=0)
    assert follower > 0.7
    assert leader < 0.15


def test_about_one_unconnected_pair_in_twenty_is_found_despite_a_shared_drift():
    # The central 99% of a binomial with 200 draws at 5%.
    assert 3 <= verdicts(200, pull=0, drift=2).any(axis=1).sum() <= 19


def test_backchannels_neither_are_turns_nor_end_them():
    shares = np.random.default_rng(0).uniform(size=30)
    first, second = alternating(shares, shares)
    halves = [Frames(first.values, first.start + i, first.start + i + 1, first.columns) for i in (0, 1)]
    murmurs = Frames(second.values[::-1], first.start + 0.5, first.start + 0.9, first.columns)
    interrupted = coupling(Frames.merged(halves), Frames.merged([second, murmurs]))
    np.testing.assert_allclose(interrupted, coupling(first, second))


@pytest.mark.parametrize(
    "shares", [np.empty(0), np.linspace(0, 1, 3), np.linspace(0, 1, 20) ** 9, np.ones(50)]
)
def test_few_exchanges_or_no_change_is_too_little_to_tell(shares):
    assert {each.follows for each in coupling(*alternating(shares, shares))} == {Coupling(0).follows}
