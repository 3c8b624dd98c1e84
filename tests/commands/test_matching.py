from demeanor.core.spans import Spans
from demeanor.speakers.roles import Role, roles_by_id

WIFE = [Role("wife", "speaker 1", Spans(), "roles.csv, line 2")]


def test_roles_find_their_recording_whatever_the_case_or_ending():
    roles = {"C1": WIFE, "c2.MP4": WIFE, "c3.2": WIFE}
    assert roles_by_id(roles, ["c1", "c2", "c3"]) == {"c1": WIFE, "c2": WIFE, "c3.2": WIFE}


def test_a_lost_zero_is_pointed_out_and_not_guessed(caplog):
    assert roles_by_id({"12": WIFE}, ["012"]) == {"12": WIFE}
    assert "line 2: there is no recording '12'. Write '012'" in caplog.text
