import pytest

from bench.team import Team
from bench.team_git import EXPECTED_CONFLICTS


@pytest.mark.parametrize("seed", [1, 2])
def test_a_team_ends_with_every_id_citation_comment_and_reply_right(tmp_path, seed):
    team = Team(tmp_path.resolve(), seed)
    assert team.work(operations=200, between_syncs=10) == []
    assert team.counts["clashes repaired"] > 10
    assert {name for name in team.counts if name.startswith("conflict")} <= {*EXPECTED_CONFLICTS}
