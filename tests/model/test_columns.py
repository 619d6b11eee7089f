import pytest

import dibs
from tests.support.vaults import note

OWN_NAMES = note(
    "type: project",
    "buckets:",
    "  - {name: ideas, title: Backlog}",
    "  - {name: queue, title: To Do}",
    "  - {name: now, title: In Progress}",
    "  - {name: finished, title: Done}",
)


@pytest.mark.parametrize("vault", [None, "."])
def test_a_card_has_the_stage_of_its_column(folder, vault):
    workspace = dibs.open(folder, vault=vault)
    card = workspace.add("Export stalls")
    moves = (workspace.start, workspace.close, workspace.reopen)
    stages = [move(card.id)[0].to_json()["stage"] for move in moves]
    assert [card.stage, *stages] == ["open", "active", "closed", "open"]


def test_blocking_open_and_next_go_by_stage_whatever_the_columns_are_called(folder):
    folder.write("p/index.md", OWN_NAMES)
    workspace = dibs.open(folder, vault=".")
    workspace.add("Idea", id="idea", status="ideas")
    workspace.add("Gate", id="gate")
    workspace.add("Launch", id="launch", blocked_by="gate")
    assert workspace.next(claim=True).card.column == "now"
    assert workspace.next().card is None
    assert workspace.close("gate")[0].column == "finished"
    assert [card.id for card in workspace.list(open=True)] == ["idea", "launch"]
    assert workspace.next().card.id == "launch"
    assert [column.stage for column in workspace.board()] == ["open", "open", "active", "closed"]


def test_a_status_of_its_own_is_open_but_is_not_offered(folder):
    folder.write("a.md", note("status: Waiting"))
    workspace = dibs.open(folder, vault=".")
    assert [card.stage for card in workspace.list(open=True)] == ["open"]
    assert workspace.next().card is None
