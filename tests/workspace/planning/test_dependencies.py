import pytest

import dibs
from tests.support.tickets import put_ticket
from tests.support.vaults import note

A, B, C = "T-0aaaaaa", "T-0bbbbbb", "T-0cccccc"


def said(*cards):
    return [warning.code for card in cards for warning in card.warnings]


def test_one_blocker_is_added_or_removed(board, refusal):
    one, two = board.add("One").id, board.add("Two").id
    card = board.add("Waits", blocked_by=["legal review"])
    card = board.edit(card.id, block_on=[one, two, one])
    assert card.blocked_by == card.waiting_on == ("legal review", one, two)
    assert [(each.title, each.column) for each in card.blockers] == [
        ("One", "todo"),
        ("Two", "todo"),
    ]
    assert board.edit(card.id, unblock=[one, "legal review"]).blocked_by == (two,)
    assert "is not blocked by" in refusal(board.edit, card.id, unblock=one)
    assert "T-0zzzzzz" in refusal(board.edit, card.id, block_on="T-0zzzzzz")
    assert "can't block itself" in refusal(board.edit, card.id, block_on=card.id)
    assert "both" in refusal(board.edit, card.id, block_on=two, unblock=two)


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("0AAAAAA (the API)", {"block_on": B}, f"0AAAAAA (the API), {B}"),
        ("0AAAAAA (the API)", {"block_on": A}, "0AAAAAA (the API)"),
        ("legal, then sales", {"block_on": B}, f"legal, then sales\n- **Blocked by**: {B}"),
        (f"`{A}`,[{B}](b.md),  x y", {"unblock": B}, f"`{A}`,  x y"),
        (f"{A} (soon), {B}", {"unblock": "0aaaaaa"}, B),
        (f"{A} and {B} {C}", {"unblock": A}, f"{B} {C}"),
        (f"{A} and {B} {C}", {"unblock": C}, f"{A} and {B}"),
        (f"{A},\n  {B}", {"unblock": B}, A),
        (f"\n  - {A}\n  - {B} (x)", {"unblock": A, "block_on": C}, f"\n  - {B} (x)\n  - {C}"),
        (f"{A}\n- **Blocked by**: {B}", {"unblock": A}, B),
        (f"legal, then sales\n- **Blocked by**: {B}", {"unblock": "legal, then sales"}, B),
    ],
)
def test_the_other_blockers_keep_their_bytes(folder, tickets, before, change, after):
    for name in (A, B, C):
        put_ticket(folder, name[2:])
    path = put_ticket(folder, "0dddddd", Blocked_by=before)
    text = folder.read(path)
    tickets.edit("0dddddd", **change)
    assert folder.read(path) == text.replace(before, after)


def test_what_waited_on_a_duplicate_waits_on_its_original(board):
    original, twin = board.add("Original").id, board.add("Twin").id
    card = board.add("Waits", blocked_by=twin)
    board.close(twin, duplicate_of=original)
    assert board.show(card.id).waiting_on == board.search("waits")[0].waiting_on == (original,)
    assert [each.id for each in board.related(original).blocks] == [card.id]
    board.close(original)
    assert not board.show(card.id).blocked
    assert board.edit(card.id, unblock=original).blocked_by == ()


def test_a_cycle_warns_at_once_and_in_check(board):
    epic = board.add("Epic").id
    one = board.add("One", parent=epic).id
    two = board.add("Two", parent=epic, blocked_by=one)
    assert said(two) == []
    (warning,) = board.edit(one, block_on=two.id).warnings
    assert f"{one} -> {two.id} -> {one}" in warning.message
    assert [problem.code for problem in board.check().problems] == ["blocker-cycle"]
    assert said(board.edit(one, unblock=two.id)) == []
    # A parent ends after its children, and they can't start while it is blocked.
    assert said(board.edit(epic, block_on=one)) == ["blocker-cycle"]
    assert [problem.code for problem in board.check().problems] == ["blocker-cycle"]
    board.edit(epic, unblock=one)
    assert said(board.add("Three", parent=epic, blocked_by=epic)) == ["blocker-cycle"]


def test_starting_what_is_blocked_warns(board):
    first = board.add("First").id
    epic = board.add("Epic", blocked_by=first).id
    part = board.add("Part", parent=epic).id
    assert said(*board.start(first)) == []
    assert first in board.edit(epic, status="in-progress").warnings[0].message
    assert f"part of {epic}" in board.start(part)[0].warnings[0].message


def test_a_graph_has_what_a_card_needs_and_what_needs_it(board):
    epic = board.add("Epic").id
    done = board.add("Done", parent=epic, status="done").id
    card = board.add("Card", parent=epic, blocked_by=[done, "legal review"]).id
    later = board.add("Later", blocked_by=card).id
    sibling = board.add("Sibling", parent=epic).id
    board.add("History", status="done")
    graph = board.graph(card)
    assert [node.title for node in graph.nodes] == ["Epic", "Card", "Later", "Done", "legal review"]
    assert graph.nodes[0].progress == (1, 3)
    assert set(graph.edges) == {
        (card, epic, "child"),
        (done, epic, "child"),
        (done, card, "blocks"),
        ("legal review", card, "blocks"),
        (card, later, "blocks"),
    }
    assert {n.id for n in board.graph().nodes} == {sibling, *(n.id for n in graph.nodes)}
    assert board.graph(cards=board.search("later")).edges == ((card, later, "blocks"),)


def test_a_parents_blocker_may_be_in_another_project(folder):
    folder.write("home/gate.md", note("status: todo"))
    folder.write("work/epic.md", note('blocked_by: "[[home/gate]]"'))
    folder.write("work/part.md", note("parent: epic"))
    vault = dibs.open(folder, vault=".")
    work = vault.project("work")
    assert len(work.list(ready=True)) == 0
    assert [edge.kind for edge in work.graph().edges] == ["blocks", "child"]
    vault.close("gate")
    assert [card.id for card in work.list(ready=True)] == ["part"]
    assert work.graph().edges == (("part", "epic", "child"),)
