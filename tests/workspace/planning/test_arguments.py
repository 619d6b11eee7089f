import pytest

from tests.support.tickets import put_ticket


def test_a_card_has_its_parent_and_owners(board):
    epic = board.add("Epic")
    card = board.add("Part", parent=epic.id, assignees=["me", "bo, @ada"])
    assert (card.parent, card.assignees) == (epic.id, ("Ada", "bo"))
    assert {key.lower() for key in card.extra} == {"parent", "assignee"}
    assert board.list()[1].to_json()["assignees"] == ["Ada", "bo"]
    card = board.edit(card.id, parent="none", assignees="none")
    assert (card.parent, card.assignees, card.extra) == (None, (), {})


def test_a_parent_must_exist_and_make_no_circle(board, refusal):
    line = [board.add("Top").id]
    for _ in range(9):
        line.append(board.add("Lower", parent=line[-1]).id)
    assert "T-0zzzzzz" in refusal(board.add, "Lost", parent="T-0zzzzzz")
    assert "its own parent" in refusal(board.edit, line[0], parent=line[0])
    assert "is part of" in refusal(board.edit, line[0], parent=line[-1])


def test_keys_that_are_set_by_hand_stay_as_they_are_typed(board):
    fields = {"parent": "the 2026 plan", "Assignee": "bo", "resolution": "1080p"}
    card = board.add("Own keys", fields=fields)
    assert card.extra == fields
    assert (card.parent, card.assignees, card.resolution) == ("the 2026 plan", ("bo",), None)
    assert len(board.list(where={"resolution": "1080p"})) == 1
    assert board.edit(card.id, assignees="cy").extra == {**fields, "Assignee": "cy"}


@pytest.mark.parametrize("written", ["0aaaaaa", "`T-0AAAAAA`", "[T-0aaaaaa](0aaaaaa-epic.md)"])
def test_a_parent_is_read_however_its_id_is_written(folder, tickets, written):
    put_ticket(folder, "0bbbbbb", Parent=written)
    assert tickets.show("0bbbbbb").parent == tickets.list()[0].parent == "T-0aaaaaa"


def test_only_a_closed_card_has_a_resolution(board, refusal):
    first, second = board.add("First"), board.add("Second")
    assert "only a closed" in refusal(board.edit, second.id, resolution="wont-fix")
    assert "'later'" in refusal(board.add, "Third", status="done", resolution="later")
    card = board.edit(second.id, status="done", duplicate_of=first.id)
    assert (card.resolution, card.duplicate_of) == ("duplicate", first.id)
    assert "is a duplicate of" in refusal(board.edit, first.id, status="done", duplicate_of=card.id)
    assert (first.resolution, board.close(first.id)[0].resolution) == (None, "completed")
