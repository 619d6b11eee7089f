import pytest

from tests.support.tickets import put_ticket


@pytest.mark.parametrize(
    "reopen",
    [
        lambda board, card: board.reopen(card)[0],
        lambda board, card: board.start(card)[0],
        lambda board, card: board.edit(card, fields={"Status": "todo"}),
        lambda board, card: board.move(card, "todo", top=True),
    ],
)
def test_reopening_clears_the_resolution(board, reopen):
    original, twin = board.add("Original").id, board.add("Twin").id
    assert board.close(twin, duplicate_of=original)[0].resolution == "duplicate"
    assert board.close(twin)[0].resolution == "duplicate"
    assert reopen(board, twin).extra == {}
    assert board.close(twin)[0].resolution == "completed"


def test_closing_warns_of_a_resolution_that_was_left_in_an_open_cards_file(board):
    card = board.add("Reopened by hand", fields={"resolution": "wont-fix"}).id
    assert [warning.code for warning in board.close(card)[0].warnings] == ["not-completed"]
    assert board.close(card, resolution="wont-fix")[0].warnings == ()


def test_a_resolution_can_be_corrected_and_filtered_by(board):
    original, card = board.add("Original").id, board.add("Card").id
    board.close(card, duplicate_of=original)
    assert board.close(card, resolution="Won't fix")[0].duplicate_of is None
    board.close(original)
    assert [each.id for each in board.list(where={"resolution": "wont-fix"})] == [card]
    assert [each.id for each in board.list(where={"resolution": "completed"})] == [original]
    assert board.close(card, resolution="completed")[0].extra == {}


def test_a_resolution_in_somebodys_own_words_outlives_reopening(folder, tickets):
    put_ticket(folder, "0aaaaaa", status="Done", Resolution="Mended in 1.2")
    assert tickets.show("0aaaaaa").resolution == "completed"
    assert tickets.reopen("0aaaaaa")[0].extra == {"Resolution": "Mended in 1.2"}


def test_cards_are_closed_all_or_none(folder, tickets, refusal):
    one, two = tickets.add("One").id, tickets.add("Two").id
    put_ticket(folder, "0aaaaaa", GitHub="#7")
    assert "own duplicate" in refusal(tickets.close, one, two, duplicate_of=two)
    assert "GitHub" in refusal(tickets.close, one, "0aaaaaa", comment="Enough.")
    assert "empty" in refusal(tickets.close, one, comment=" ")
    assert "too" in refusal(tickets.close, one, resolution="wont-fix", duplicate_of=two)
    closed = tickets.close(one, two, one[2:], resolution="wont-fix", comment="Enough.")
    assert [(c.resolution, [each.body for each in c.comments]) for c in closed] == [
        ("wont-fix", ["Enough."])
    ] * 2


def test_closing_or_deleting_a_parent_names_its_open_children(board):
    epic = board.add("Epic").id
    part = board.add("Part", parent=epic).id
    board.add("Finished", parent=epic, status="done")
    assert board.close(epic)[0].warnings[0].message == f"{epic} has an open child: {part}"
    board.reopen(epic)
    assert [card.warnings for card in board.close(epic, part)] == [(), ()]
    board.reopen(part)
    assert part in board.delete(epic).warnings[0].message
    assert [problem.code for problem in board.check().problems] == ["missing-parent"] * 2
