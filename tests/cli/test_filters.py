"""The options that choose and order cards, and the same arguments over MCP."""

import pytest

from tests.support.mcp import in_process
from tests.support.tickets import put_ticket


@pytest.fixture
def board(repo):
    """Today is Tuesday, 1 December."""
    put_ticket(repo, "005zd00", "Low job", Priority="low", Due="2026-12-04", assignee="bob")
    put_ticket(repo, "005zd01", "High job", Priority="high", Due="2026-11-17", Assignee="Bob")
    put_ticket(repo, "005zd02", "Urgent job", Priority="urgent", Assignee="bob, cy")
    put_ticket(repo, "005zd03", "Plain job", Due="2026-12-05", Assignee="di")
    repo.commit()
    return repo


def names(cards):
    return " ".join(card["title"].split()[0] for card in cards)


QUESTIONS = [
    ("--priority urgent --priority HIGH", {"priority": ["urgent", "HIGH"]}, "High Urgent"),
    ("--priority none,low", {"priority": "none,low"}, "Low Plain"),
    (
        "--where priority=urgent --where priority=high",
        {"where": {"priority": ["urgent", "high"]}},
        "High Urgent",
    ),
    (
        "--where assignee=cy --where Assignee=di",
        {"where": {"assignee": "cy", "Assignee": "di"}},
        "Urgent Plain",
    ),
    ("--where due= --where due=friday", {"where": {"due": [None, "friday"]}}, "Low Urgent"),
    ("--due-before friday", {"due_before": "friday"}, "Low High"),
    ("--due-after -2w --due-before today", {"due_after": "-2w", "due_before": "today"}, "High"),
    ("--due-after +4d", {"due_after": "+4d"}, "Plain"),
    ("--sort priority", {"sort": "priority"}, "Urgent High Low Plain"),
    ("--sort -due", {"sort": ["-due"]}, "Plain Low High Urgent"),
    ("--sort assignee --sort -title", {"sort": "assignee,-title"}, "Urgent Low High Plain"),
]


@pytest.mark.parametrize(("options", "arguments", "answer"), QUESTIONS)
def test_every_command_and_tool_that_filters_gives_one_answer(board, options, arguments, answer):
    options, first = options.split(), answer.split()[0]
    assert names(board.json("list", *options)) == answer
    assert names(board.json("search", "job", *options)) == answer
    assert names(board.json("board", *options)[0]["cards"]) == answer
    assert names([board.json("next", *options)]) == first
    with in_process(board) as agent:
        assert names(agent.call("ticket_list", **arguments)["cards"]) == answer
        assert names([agent.call("ticket_next", claim=False, **arguments)]) == first


def test_rename_alone_names_the_file_after_the_title_and_opens_no_editor(board):
    board.write("dibs.toml", '[tickets]\nfile_names = "keep"\n')
    assert board.json("edit", "005zd00", "--title", "One")["path"].endswith("-low-job.md")
    assert board.json("edit", "005zd00", "--rename")["path"].endswith("/005zd00-one.md")
    with in_process(board) as agent:
        assert agent.call("ticket_edit", id="005zd00", title="Two")["path"].endswith("-one.md")
        assert agent.call("ticket_edit", id="005zd00", rename=True)["path"].endswith("-two.md")
