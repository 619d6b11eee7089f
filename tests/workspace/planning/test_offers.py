"""Owners and priority: which card comes first."""

import pytest

import dibs


def titles(cards):
    return " ".join(card.title for card in cards)


def test_cards_are_filtered_by_parent_and_owner(board, refusal):
    epic = board.add("epic", assignees="@ada").id
    part = board.add("part", parent=epic, assignees="bo, cy").id
    board.add("detail", parent=part)
    assert titles(board.list(parent=epic)) == "part"
    assert titles(board.list(parent="none")) == "epic"
    assert titles(board.list(assignees="me")) == "epic"
    assert titles(board.search("a", assignees=["CY", "none"])) == "part detail"
    assert "T-0zzzzzz" in refusal(board.list, parent="T-0zzzzzz")
    assert [(row.card.title, row.depth) for row in board.tree(board.list(sort="title"))] == [
        ("epic", 0),
        ("part", 1),
        ("detail", 2),
    ]


def test_mine_come_first_then_nobodys_and_never_anothers(board):
    board.add("theirs", assignees="bo", priority="urgent")
    board.add("nobody's")
    board.add("mine", assignees=["bo", "me"])
    assert titles(board.next(mine=True, claim=True).card for _ in range(2)) == "mine nobody's"
    assert board.next(mine=True).card is None
    assert board.next().card.title == "theirs"


@pytest.fixture
def ids(tickets):
    levels = ("low", "none", "medium", "high", "urgent")
    return {level: tickets.add(level, priority=level).id for level in levels}


def by_priority(folder):
    folder.write("dibs.toml", '[tickets]\norder = "priority"\n')
    return dibs.open(folder)


def test_next_names_the_urgent_card_that_it_passes_over(folder, tickets, ids):
    found = tickets.next()
    assert (found.card.title, found.passed_over) == ("low", (ids["urgent"],))
    assert by_priority(folder).next().passed_over == ()


def test_sorting_next_by_priority_is_the_setting_for_one_call(folder, tickets, ids):
    tickets.move(ids["medium"], top=True)
    order = titles(by_priority(folder).list())
    assert order == "urgent medium high none low"
    assert titles(tickets.next(sort="priority", claim=True).card for _ in ids) == order


@pytest.mark.parametrize(
    ("moves", "order"),
    [
        ([], "urgent high none medium low"),
        ([("low", "before", "urgent")], "low urgent high none medium"),
        ([("low", "after", "urgent")], "urgent low high none medium"),
        ([("low", "after", "high"), ("medium", "after", "high")], "urgent high medium low none"),
        ([("urgent", "after", "none")], "high none urgent medium low"),
    ],
)
def test_a_card_goes_where_it_is_put_in_priority_order_too(folder, ids, moves, order):
    tickets = by_priority(folder)
    for card, side, other in moves:
        tickets.move(ids[card], **{side: ids[other]})
    assert titles(tickets.list()) == order
