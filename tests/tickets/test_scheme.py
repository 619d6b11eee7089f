"""Columns and kinds of a team's own."""

import pytest

import dibs

SETTINGS = """[tickets]
kinds = ["Spike"]
columns = [
  {name = "Shipped", stage = "closed"},
  {name = "In Review", stage = "active"},
  {name = "Backlog", stage = "open"},
]
"""


@pytest.fixture
def tickets(repo):
    repo.write("dibs.toml", SETTINGS)
    return dibs.open(repo)


def test_each_column_stands_after_the_built_in_one_of_its_stage(repo, tickets):
    names = [column.name for column in tickets.board()]
    assert names == ["todo", "backlog", "in-progress", "in-review", "done", "shipped"]
    card = repo.json("add", "spike", "Try it", "--status", "in review")
    assert (card["kind"], card["column"], card["stage"]) == ("spike", "in-review", "active")
    assert "**Status**: In Review\n- **Kind**: Spike\n" in repo.read(card["path"])
    assert tickets.check(strict=True).ok
    assert tickets.close(card["id"])[0].column == "done"


def test_blocking_claims_and_next_go_by_the_stage(repo, tickets):
    first = tickets.add("First")
    second = tickets.add("Second", blocked_by=first.id)
    tickets.add("Some day", status="backlog")
    assert tickets.move(first.id, "in-review").claimed_by
    assert (len(tickets.claims()), tickets.next().card) == (1, None)
    assert tickets.move(first.id, "shipped").resolution == "completed"
    assert not tickets.show(second.id).blocked
    assert [card.id for card in tickets.list(ready=True)] == [second.id]


def test_statuses_and_places_merge(repo, tickets):
    a, b, c = (tickets.add(title, status="backlog").id for title in "ABC")
    tickets.move(b, top=True)
    tickets.init()
    repo.commit()
    branch = repo.worktree("branch")
    dibs.open(branch).move(a, "shipped")
    dibs.open(branch).move(c, top=True)
    branch.commit()
    tickets.move(a, "in-review", top=True, force=True)
    repo.commit()
    repo.git("merge", "branch")
    assert [(card.id, card.column) for card in tickets.list()] == [
        (c, "backlog"),
        (b, "backlog"),
        (a, "shipped"),
    ]


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ('["In Review"]', "a list of tables"),
        ('[{name = "QA", stage = "later"}]', '"open" or "active" or "closed"'),
        ('[{name = "QA"}]', "needs a stage"),
        ('[{name = "to do", stage = "open"}]', "there is one of that name"),
    ],
)
def test_a_wrong_column_is_named(repo, columns, said):
    repo.write("dibs.toml", f"[tickets]\ncolumns = {columns}\n")
    assert said in repo.refused("list")
