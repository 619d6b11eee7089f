"""Editing several cards, and filing a batch: all of it or none."""

import json

import pytest

import dibs
from dibs.core import files

PLAN = [
    {"title": "Ship", "parent": "epic", "blocked_by": ["build", "legal review"], "tag": "a, b"},
    {"title": "Release", "ref": "epic", "assignee": ["me"], "set": {"Team": "red"}},
    {"title": "Build", "ref": "build", "parent": "epic", "due": "tomorrow", "body": None},
]


def test_a_batch_is_filed_in_order_with_its_refs_as_ids(board):
    old = board.add("Earlier")
    ship, epic, build, last = board.add_all([*PLAN, {"title": "Last", "parent": old.id}])
    assert [card.title for card in board.list()] == ["Earlier", "Ship", "Release", "Build", "Last"]
    assert (ship.parent, build.parent, last.parent) == (epic.id, epic.id, old.id)
    assert (ship.blocked_by, ship.tags) == ((build.id, "legal review"), ("a", "b"))
    assert (epic.assignees, epic.extra["Team"], build.due_date) == (("Ada",), "red", "2026-12-02")
    assert board.show(ship.id) == ship
    [quick] = board.add_all([{"title": "Call #home", "quick": True}])
    assert (quick.title, quick.tags) == ("Call", ("home",))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ({"titel": "A"}, "'titel' is not a key"),
        ({"title": "A", "quick": "no"}, "quick can't be 'no'"),
        ({"ref": "a"}, "it has no title"),
        ({"title": " "}, "title"),
        ({"title": ["A"]}, "title can't be"),
        ({"title": "A", "set": "x"}, "set can't be"),
        (["title"], "not a JSON object"),
        ({"title": "A", "priority": "soon"}, "'soon' is not a priority"),
        ({"title": "A", "status": "nope"}, "there is no column 'nope'"),
        ({"title": "A", "parent": "epix"}, "the parent 'epix'"),
        ({"title": "A", "ref": "epic"}, "line 2 has the ref 'epic' too"),
        ({"title": "A", "ref": "a", "parent": "a"}, "cycle"),
        ({"title": "A", "ref": "a", "blocked_by": "a"}, "cycle"),
    ],
)
def test_a_wrong_line_is_named_and_nothing_is_filed(board, refusal, line, said):
    message = refusal(board.add_all, [*PLAN, None, line])
    assert "line 5:" in message
    assert said in message


def test_a_batch_that_cant_be_written_whole_leaves_nothing(board, monkeypatch):
    create, made = files.create, []

    def third_fails(path, data):
        if made[1:]:
            raise dibs.FileError(path, "can't be written", "free some space")
        made.append(create(path, data))

    monkeypatch.setattr(files, "create", third_fails)
    with pytest.raises(dibs.FileError):
        board.add_all(PLAN)
    assert (len(made), len(board.list())) == (2, 0)


def test_the_command_reads_lines_as_windows_saves_them_and_names_every_wrong_one(folder, tickets):
    text = "\ufeff" + "\r\n\r\n".join(map(json.dumps, PLAN))
    said = folder.refused("add", "--batch", "-", input=text + '\n{"ti\n{}')
    assert "line 6: it is not a JSON object" in said and "line 7: it has no title" in said
    said = folder.refused("add", "--batch", "-", input='{}\nnull\n{"title": "A"}\n{"kind": 1}')
    assert [f"line {n}" in said for n in (1, 2, 3, 4)] == [True, True, False, True]
    folder.write("plan.jsonl", text)
    printed = folder.dibs("add", "--batch", "plan.jsonl").stdout.splitlines()
    assert [line.split("\t")[3] for line in printed] == ["Ship", "Release", "Build"]


def test_several_cards_are_edited_all_or_none(board, refusal):
    a, b, c = (board.add(title).id for title in "ABC")
    assert "own parent" in refusal(board.edit, [a, b, c], parent=c, tags="x")
    assert "block itself" in refusal(board.edit, [a, b], block_on=b)
    assert "one card's" in refusal(board.edit, [a, b], title="Same")
    with pytest.raises(dibs.NotFoundError):
        board.edit([a, "T-0000000"], tags="x")
    assert not board.show(a).tags
    edited = board.edit([a, b, a], parent=c, priority="high")
    assert [(card.id, card.parent, card.priority) for card in edited] == [
        (a, c, "high"),
        (b, c, "high"),
    ]


def test_one_claimed_ticket_stops_the_start_of_all(repo):
    a, b = (dibs.open(repo).add(title).id for title in "AB")
    repo.commit()
    dibs.open(repo.worktree("other")).start(b)
    assert b in repo.refused("edit", a, b, "--status", "in-progress")
    assert [card["tags"] for card in repo.json("edit", a, b, "--tag", "ui")] == [["ui"], ["ui"]]


def test_tasks_move_to_a_project_all_or_none(folder):
    for path in ("a/one", "a/two", "b/two", "c/index"):
        folder.write(f"v/{path}.md", "Text.\n")
    command = ("edit", "one", "two", "--vault", "v", "-p", "a", "--to-project")
    assert "two tasks with the id two" in folder.refused(*command, "b")
    assert [card["path"] for card in folder.json(*command, "c")] == ["c/one.md", "c/two.md"]
